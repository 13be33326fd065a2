"""TGA, plain or run-length coded. Its spare bits are alpha only in some files."""

import struct
from collections.abc import Iterator

from PIL import Image

from packrat_tasks.model.tags import Selection
from packrat_tasks.sources.decode.images import samples
from packrat_tasks.sources.decode.images.checks import Cursor, damaged, take, unsupported
from packrat_tasks.sources.decode.images.exif import turn
from packrat_tasks.sources.decode.images.pixels import (
    Size,
    TimedImage,
    check_indices,
    look_up,
    unless_all_clear,
)
from packrat_tasks.sources.decode.parts import Part

_INDEXED, _COLOUR, _GREY, _RUN_LENGTH = 1, 2, 3, 8
# What the extension area of version 2 can say of the spare bits.
_ABSENT, _JUNK, _UNKNOWN, _STRAIGHT, _PREMULTIPLIED = range(5)
# The EXIF orientation that matches each corner in which the pixels can start.
_ORIENTATIONS = (4, 3, 1, 2)


def decode(data: bytes, selection: Selection) -> list[Part]:
    """Yield the picture."""
    cursor = Cursor("TGA", data)
    id_length, has_map, kind, first, entries, entry_depth = struct.unpack("<3BHHB", cursor.read(8))
    width, height, depth, flags = struct.unpack("<4xHHBB", cursor.read(10))
    size = width, height
    meaning = _spare_bits(data)
    colour_depth = entry_depth if kind & ~_RUN_LENGTH == _INDEXED else depth

    def frames() -> Iterator[TimedImage]:
        nonlocal kind
        if depth == 1:
            raise unsupported("TGA", "1-bit pixels")
        cursor.read(id_length)
        step, entry_step = (depth + 7) // 8, (entry_depth + 7) // 8
        colour_map = bytes(first * entry_step) + cursor.read(has_map * entries * entry_step)
        length = width * height * step
        pixels = _expand_runs(cursor, length, step) if kind & _RUN_LENGTH else cursor.read(length)

        kind &= ~_RUN_LENGTH
        if kind == _COLOUR:
            image = _colours(pixels, size, depth)
        elif kind == _GREY and depth in (8, 16):
            image = Image.frombytes("L" if depth == 8 else "LA", size, pixels).convert("RGBA")
        elif kind == _INDEXED and depth == 8:
            palette = _colours(colour_map, (first + entries, 1), entry_depth)
            colours, alphas = palette.tobytes("raw", "RGB"), palette.tobytes("raw", "A")
            indices = Image.frombytes("P", size, pixels)
            check_indices("TGA", indices, range(first, min(first + entries, 256)))
            image = look_up("TGA", indices, colours, alphas)
        else:
            raise unsupported("TGA", f"image type {kind} at {depth} bits")

        if meaning in (_ABSENT, _JUNK):
            image.putalpha(255)
        elif meaning == _PREMULTIPLIED:
            image = samples.to_image(
                samples.unpremultiply(samples.samples_of(image), 255), "RGBA", 255
            )
        elif meaning != _STRAIGHT and flags & 15 != 8:
            # Many writers store alpha without counting its bits in the header; others store zeros.
            image = unless_all_clear(image)
        yield turn(image, _ORIENTATIONS[flags >> 4 & 3]), None

    return [Part(size, 1, frames(), colour_depth in (8, 24) or meaning in (_ABSENT, _JUNK))]


def _expand_runs(cursor: Cursor, length: int, step: int) -> bytes:
    """Decode `length` bytes of `step`-byte pixels. Unlike in Pillow, a run may cross rows."""
    pixels = bytearray()
    while len(pixels) < length:
        repeats, more = divmod(cursor.read(1)[0], 128)
        pixels += cursor.read(step) * (more + 1) if repeats else cursor.read(step * (more + 1))
    if len(pixels) > length:
        raise damaged("TGA", "it has too many pixels")
    return bytes(pixels)


def _colours(pixels: bytes, size: Size, depth: int) -> Image.Image:
    if depth == 32:
        return Image.frombytes("RGBA", size, pixels, "raw", "BGRA")
    if depth == 24:
        return Image.frombytes("RGB", size, pixels, "raw", "BGR").convert("RGBA")
    if depth not in (15, 16):
        raise unsupported("TGA", f"{depth}-bit colours")
    masks = (0x7C00, 0x3E0, 0x1F, 0x8000 if depth == 16 else 0)
    return samples.split_words(Image.frombytes("I;16", size, pixels), masks)


def _spare_bits(data: bytes) -> int:
    """Return what the extension area says of the spare bits, if the file has one."""
    if data.endswith(b"TRUEVISION-XFILE.\0") and (area := int.from_bytes(data[-26:-22], "little")):
        return take("TGA", data, area + 494, 1)[0]
    return _UNKNOWN
