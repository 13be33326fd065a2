"""BMP: indexed, run-length coded, 24-bit, and 16- or 32-bit with any channel masks.

Pillow's BMP plugin drops the alpha of plain 32-bit and of 16-bit files, and misreads some runs.
"""

import struct
from collections.abc import Iterator

from PIL import Image

from packrat_tasks.model.geometry import Size
from packrat_tasks.model.tags import Selection
from packrat_tasks.sources.decode.checks import Cursor, damaged, take, unsupported
from packrat_tasks.sources.decode.images.pixels import look_up, unless_all_clear
from packrat_tasks.sources.decode.parts import Part, TimedImage

_PLAIN, _RLE8, _RLE4, _MASKS, _ALPHA_MASKS = 0, 1, 2, 3, 6
_END_OF_ROW, _END_OF_PICTURE, _JUMP = b"\0\0", b"\0\1", b"\0\2"
_OS2_HEADER = 12
_DEFAULT_MASKS = {16: (0x7C00, 0x3E0, 0x1F, 0), 32: (0xFF0000, 0xFF00, 0xFF, 0xFF000000)}


def decode(data: bytes, selection: Selection) -> list[Part]:
    """Alpha that is zero throughout is padding, so the picture is opaque."""
    start, header = struct.unpack("<II", take("BMP", data, 10, 8))
    if header == _OS2_HEADER:
        width, height, depth = struct.unpack("<HH2xH", take("BMP", data, 18, 8))
        method = _PLAIN
    else:
        width, height, depth, method = struct.unpack("<ii2xHI", take("BMP", data, 18, 16))
    size = width, abs(height)
    masks: tuple[int, ...] = _DEFAULT_MASKS.get(depth, (0, 0, 0, 0))
    if method in (_MASKS, _ALPHA_MASKS):
        masks = _masks(data, header, method)
    stride = (width * depth + 31) // 32 * 4

    def read(mode: str, raw_mode: str) -> Image.Image:
        rows = take("BMP", data, start, stride * size[1])
        return Image.frombytes(mode, size, rows, "raw", raw_mode, stride)

    def frames() -> Iterator[TimedImage]:
        if start < 14 + header:
            raise damaged("BMP", "its pixels overlap its header")
        if (method, depth) in ((_RLE8, 8), (_RLE4, 4)):
            image = _expand_runs(Cursor("BMP", data, start), size, depth)
        elif method == _PLAIN and depth in (1, 2, 4, 8):
            image = read("P", "P" if depth == 8 else f"P;{depth}")
        elif method == _PLAIN and depth == 24:
            image = read("RGB", "BGR").convert("RGBA")
        elif method in (_PLAIN, _MASKS, _ALPHA_MASKS) and depth in _DEFAULT_MASKS:
            from packrat_tasks.sources.decode.images import samples

            words = read("I;16", "I;16") if depth == 16 else read("I", "I;32")
            image = unless_all_clear(samples.split_words(words, masks))
        else:
            raise unsupported("BMP", f"compression {method} at {depth} bits")
        if image.mode == "P":
            image = look_up("BMP", image, _palette(data, header, start))
        yield image.transpose(Image.Transpose.FLIP_TOP_BOTTOM) if height > 0 else image, None

    return [Part(size, 1, frames(), opaque=not masks[3])]


def _masks(data: bytes, header: int, method: int) -> tuple[int, ...]:
    """Return the red, green, blue and alpha masks. Short headers have none for alpha."""
    length = 16 if header >= 56 or method == _ALPHA_MASKS else 12
    return struct.unpack("<4I", take("BMP", data, 54, length).ljust(16, b"\0"))


def _palette(data: bytes, header: int, start: int) -> bytes:
    table = data[14 + header : start]
    if not table:
        raise damaged("BMP", "it has no palette")
    step = 3 if header == _OS2_HEADER else 4
    used = int.from_bytes(data[46:50], "little") if header >= 40 else 0
    length = min(len(table), step * min(used or 256, 256))
    return b"".join(table[at : at + 3][::-1] for at in range(0, length, step))


def _expand_runs(cursor: Cursor, size: Size, depth: int) -> Image.Image:
    """Decode RLE4 or RLE8, which Pillow refuses if they end early. Skipped pixels have index 0."""

    def unpack(octets: bytes) -> bytes:
        return octets if depth == 8 else bytes(half for n in octets for half in divmod(n, 16))

    width, height = size
    indices = bytearray(width * height)
    x = y = 0
    while (pair := cursor.read(2)) != _END_OF_PICTURE:
        count, value = pair
        if pair == _END_OF_ROW:
            x, y = 0, y + 1
        elif pair == _JUMP:
            across, down = cursor.read(2)
            x, y = x + across, y + down
        elif y >= height:
            raise damaged("BMP", "it has too many rows")
        else:
            if count:
                run = unpack(pair[1:]) * count
            else:  # so many literal pixels, padded to whole 16-bit words
                count, run = value, unpack(cursor.read((value * depth + 15) // 16 * 2))
            run = run[: max(0, min(count, width - x))]
            indices[y * width + x : y * width + x + len(run)] = run
            x += count
    return Image.frombytes("P", size, bytes(indices))
