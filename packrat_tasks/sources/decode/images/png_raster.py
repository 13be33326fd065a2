"""One compressed PNG raster, of any colour type and depth, to RGBA."""

import struct
from typing import NamedTuple

from PIL import Image
from zlib_ng import zlib_ng

from packrat_tasks.model.geometry import Size
from packrat_tasks.sources.decode.checks import damaged
from packrat_tasks.sources.decode.images.pixels import look_up, to_rgba

GREY, RGB, INDEXED, GREY_ALPHA, RGBA = 0, 2, 3, 4, 6
DEPTHS = {
    GREY: (1, 2, 4, 8, 16),
    RGB: (8, 16),
    INDEXED: (1, 2, 4, 8),
    GREY_ALPHA: (8, 16),
    RGBA: (8, 16),
}
_MODES = {GREY: "L", RGB: "RGB", INDEXED: "P", GREY_ALPHA: "LA", RGBA: "RGBA"}
_MOST_INFLATED_BYTES = 8 << 20
_MARK = 251  # a value that a corner pixel rarely has
_ZLIB_HEADER = b"\x78\x01"
_LONGEST_BLOCK = 0xFFFF

# The passes of an interlaced raster: first column, first row, column step, row step.
_ADAM7 = (
    (0, 0, 8, 8),
    (4, 0, 8, 8),
    (0, 4, 4, 8),
    (2, 0, 4, 4),
    (0, 2, 2, 4),
    (1, 0, 2, 2),
    (0, 1, 1, 2),
)


class Encoding(NamedTuple):
    """What all the rasters of one file share."""

    colour_type: int
    depth: int
    interlaced: bool
    palette: bytes
    transparency: bytes

    @property
    def is_opaque(self) -> bool:
        return self.colour_type not in (GREY_ALPHA, RGBA) and not self.transparency

    def key(self) -> tuple[int, ...]:
        """The one colour that is transparent, at full depth; empty if there is none."""
        if not self.transparency or self.colour_type not in (GREY, RGB):
            return ()
        samples = struct.unpack_from(">H" if self.colour_type == GREY else ">3H", self.transparency)
        return tuple(sample % (1 << self.depth) for sample in samples)

    def length(self, size: Size) -> int:
        """The bytes in an inflated raster of this size, counting each row's filter byte."""
        bits = self.depth * len(_MODES[self.colour_type])
        if not self.interlaced:
            return size[1] * (1 + (size[0] * bits + 7) // 8)
        total = 0
        for left, top, across, down in _ADAM7:
            if columns := len(range(left, size[0], across)):
                total += len(range(top, size[1], down)) * (1 + (columns * bits + 7) // 8)
        return total


def decode_raster(stream: bytes, size: Size, encoding: Encoding) -> Image.Image:
    """Decode the zlib stream of a still or of one animation frame."""
    if encoding.depth == 16:
        return _decode_deep(stream, size, encoding)
    if encoding.colour_type in (INDEXED, GREY):
        raw_mode = "P" if encoding.depth == 8 else f"P;{encoding.depth}"
        indices = _read_rows(stream, size, encoding, "P", raw_mode)
        return look_up("PNG", indices, *_palette(encoding))
    mode = _MODES[encoding.colour_type]
    image = _read_rows(stream, size, encoding, mode, mode)
    if key := encoding.key():
        image.info["transparency"] = key
    return to_rgba(image)


def _read_rows(
    stream: bytes, size: Size, encoding: Encoding, mode: str, raw_mode: str
) -> Image.Image:
    """Inflate the rows here, as Pillow is slower at it and does not notice if some are missing.

    Most optimised art has no row filters. Only Pillow's codec can undo them, and it takes a zlib
    stream, so it gets one without compression.
    """
    image, length = Image.new(mode, size, None), encoding.length(size)
    if length > _MOST_INFLATED_BYTES:
        _read_large(image, stream, encoding, raw_mode)
        return image
    rows, stride = _inflated(stream, length), length // size[1]
    if encoding.interlaced or any(rows[::stride]):
        image.frombytes(_stored(rows), "zip", raw_mode, encoding.interlaced)
    else:
        image.frombytes(memoryview(rows)[1:], "raw", raw_mode, stride)
    return image


def _read_large(image: Image.Image, stream: bytes, encoding: Encoding, raw_mode: str) -> None:
    """Let Pillow inflate the rows, which takes no memory beyond the image.

    The last pixel is marked first. If the codec overwrites the mark, no row can be missing.
    """
    pixels, last = image.load(), (image.width - 1, image.height - 1)
    assert pixels
    pixels[last] = _MARK
    mark = pixels[last]
    image.frombytes(stream, "zip", raw_mode, encoding.interlaced)
    if encoding.interlaced or pixels[last] == mark:
        _inflated(stream, encoding.length(image.size))


def _inflated(stream: bytes, length: int) -> bytes:
    rows = zlib_ng.decompressobj().decompress(stream, length)
    if len(rows) < length:
        raise damaged("PNG", "its pixels end early")
    return rows


def _stored(rows: bytes) -> bytes:
    """The start of a zlib stream that holds these bytes as they are. Level 0 takes far longer."""
    parts: list[bytes | memoryview] = [_ZLIB_HEADER]
    for start in range(0, len(rows), _LONGEST_BLOCK):
        block = memoryview(rows)[start : start + _LONGEST_BLOCK]
        parts += struct.pack("<xHH", len(block), len(block) ^ 0xFFFF), block
    return b"".join(parts)


def _palette(encoding: Encoding) -> tuple[bytes, bytes]:
    """Return colours and alphas. Grey is a palette too, which makes its key exact at any depth."""
    if encoding.colour_type == INDEXED:
        return encoding.palette, encoding.transparency
    greys = bytes(range(0, 256, 255 // ((1 << encoding.depth) - 1)))
    colours = bytearray(3 * len(greys))
    colours[0::3] = colours[1::3] = colours[2::3] = greys
    key = encoding.key()
    return bytes(colours), b"\xff" * key[0] + b"\0" if key else b""


def _decode_deep(stream: bytes, size: Size, encoding: Encoding) -> Image.Image:
    """Round 16-bit samples to 8 bits, after comparing them with the key."""
    from packrat_tasks.sources.decode.images import samples

    def read(mode: str, raw_mode: str) -> Image.Image:
        return _read_rows(stream, size, encoding, mode, raw_mode)

    mode = _MODES[encoding.colour_type]
    if encoding.colour_type == GREY:
        deep = samples.samples_of(read("I;16", "I;16B"))
    elif encoding.colour_type == GREY_ALPHA:
        octets = samples.samples_of(read("RGBA", "RGBA"))
        deep = octets[..., 0::2] * 256 + octets[..., 1::2]
    else:  # reading with the wrong byte order gives the low bytes
        deep = samples.join_bytes(read(mode, f"{mode};16B"), read(mode, f"{mode};16L"))
    image = to_rgba(samples.to_image(deep, mode, 0xFFFF))
    if key := encoding.key():
        image.putalpha(samples.mask_out(deep, key))
    return image
