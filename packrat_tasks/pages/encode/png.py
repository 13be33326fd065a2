"""Banded PNG: an ordinary PNG whose strips of rows can be compressed, and reused, one by one.

Each band is a run of deflate blocks that refers to nothing before it, in an IDAT chunk of its
own, and its first row is filtered without the row above. zlib-ng is used because the bytes of the
standard `zlib` vary with the build of Python.
"""

import struct
from collections.abc import Sequence
from typing import NamedTuple, cast

from PIL import Image, ImageChops
from zlib_ng import zlib_ng

from packrat_tasks.base.raster import crop
from packrat_tasks.model.atlas import PNG_MARK, PREMULTIPLIED_MARK
from packrat_tasks.model.settings import Alpha, Effort

PALETTE_SIZE = 256

_Counts = list[tuple[int, tuple[int, ...]]]

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_ZLIB_HEADER = b"\x78\x9c"
_LAST_BLOCK = b"\x03\x00"
_ADLER_MODULUS = 65521
_INDEXED, _RGBA = 3, 6
_NONE, _SUB, _UP = 0, 1, 2
_LEVELS = {"fast": 2, "normal": 6, "best": 9}
_PIECE = 2 << 20  # bytes compressed in one call, during which Ctrl-C has to wait
_TRIAL_GROUPS, _TRIAL_ROWS = 3, 2
# Unfiltered rows also match rows further up, which a short trial cannot show.
_GAIN_FROM_DISTANT_ROWS = 0.8


class Band(NamedTuple):
    chunk: bytes
    adler: int  # of the filtered rows
    length: int  # likewise
    colours: str | None = None  # its RGBA values in hex, if they were counted and fit a palette


def encode_band(pixels: Image.Image, effort: Effort, palette: bool = False, **_: object) -> Band:
    if effort == "best":
        filters = [_NONE, _SUB, _UP]
    else:
        filters = [_NONE if effort == "fast" else _likely_filter(pixels)]
    band = _smallest_band(pixels, filters, effort)
    if palette and (counted := cast("_Counts | None", pixels.getcolors(PALETTE_SIZE))):
        return band._replace(colours=b"".join(bytes(colour) for _, colour in counted).hex())
    return band


def assemble(
    width: int, height: int, bands: Sequence[Band], alpha: Alpha = "clear", **_: object
) -> list[bytes]:
    """The parts of the file, to be joined."""
    return _file(_header(width, height, 8, _RGBA, alpha), bands)


def indexed(
    width: int, rows: Image.Image, depth: int, palette: bytes, effort: Effort, alpha: Alpha
) -> bytes:
    """A file of one band, from rows of indices packed into bytes and a palette of RGBA."""
    bands = [indexed_band(rows, effort)]
    return b"".join(assemble_indexed(width, rows.height, bands, depth, palette, alpha))


def indexed_band(rows: Image.Image, effort: Effort) -> Band:
    return _smallest_band(rows, [_NONE, _SUB, _UP] if effort == "best" else [_NONE], effort)


def assemble_indexed(
    width: int, height: int, bands: Sequence[Band], depth: int, palette: bytes, alpha: Alpha
) -> list[bytes]:
    colours = b"".join(palette[start : start + 3] for start in range(0, len(palette), 4))
    head = _header(width, height, depth, _INDEXED, alpha) + _chunk(b"PLTE", colours)
    if alphas := palette[3::4].rstrip(b"\xff"):
        head += _chunk(b"tRNS", alphas)
    return _file(head, bands)


def index_depth(colours: int) -> int:
    """The fewest bits for a pixel that PNG allows."""
    return next(bits for bits in (1, 2, 4, 8) if colours <= 1 << bits)


def _header(width: int, height: int, depth: int, colour_type: int, alpha: Alpha) -> bytes:
    fields = struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, 0)
    return _chunk(b"IHDR", fields) + _chunk(PNG_MARK, PREMULTIPLIED_MARK * (alpha == "premultiply"))


def _file(head: bytes, bands: Sequence[Band]) -> list[bytes]:
    ending = _LAST_BLOCK + struct.pack(">I", _combined_adler(bands))
    return [
        _SIGNATURE + head + _chunk(b"IDAT", _ZLIB_HEADER),
        *(band.chunk for band in bands),
        _chunk(b"IDAT", ending) + _chunk(b"IEND", b""),
    ]


def _smallest_band(pixels: Image.Image, filters: Sequence[int], effort: Effort) -> Band:
    candidates = (_filtered(pixels, kind) for kind in filters)
    compressed = ((_deflate(rows, _LEVELS[effort]), rows) for rows in candidates)
    data, rows = min(compressed, key=lambda pair: len(pair[0]))
    return Band(_chunk(b"IDAT", data), zlib_ng.adler32(rows), len(rows))


def _likely_filter(pixels: Image.Image) -> int:
    """The filter that does best on a few rows, each group with the row above it."""
    group = _TRIAL_ROWS + 1
    sample = Image.new("RGBA", (pixels.width, _TRIAL_GROUPS * group))
    for number in range(_TRIAL_GROUPS):
        top = max(0, pixels.height * (2 * number + 1) // (2 * _TRIAL_GROUPS) - _TRIAL_ROWS // 2)
        sample.paste(crop(pixels, (0, top, pixels.width, top + group)), (0, number * group))

    def cost(kind: int) -> float:
        rows, stride = memoryview(_filtered(sample, kind)), 4 * pixels.width + 1
        starts = range(0, len(rows), group * stride)
        trial = b"".join(rows[start + stride : start + group * stride] for start in starts)
        return len(_deflate(trial, 2)) * (_GAIN_FROM_DISTANT_ROWS if kind == _NONE else 1)

    return min((_NONE, _SUB, _UP), key=cost)


def _filtered(pixels: Image.Image, kind: int) -> bytes:
    width, height = pixels.size
    if kind != _NONE:
        dx, dy = (1, 0) if kind == _SUB else (0, 1)
        # Cropping beyond the edge gives zeros, which is what PNG takes to lie there.
        pixels = ImageChops.subtract_modulo(
            pixels, crop(pixels, (-dx, -dy, width - dx, height - dy))
        )
    data, stride = memoryview(pixels.tobytes()), len(pixels.getbands()) * width
    rows = (data[start : start + stride] for start in range(0, len(data), stride))
    first = _NONE if kind == _UP else kind
    return bytes([first]) + bytes([kind]).join(rows)


def _deflate(rows: bytes, level: int) -> bytes:
    stream = zlib_ng.compressobj(level, zlib_ng.DEFLATED, -zlib_ng.MAX_WBITS)
    pieces = (memoryview(rows)[start : start + _PIECE] for start in range(0, len(rows), _PIECE))
    return b"".join([*map(stream.compress, pieces), stream.flush(zlib_ng.Z_FULL_FLUSH)])


def _combined_adler(bands: Sequence[Band]) -> int:
    """The Adler-32 of all the rows, from that of each band."""
    low, high = 1, 0
    for band in bands:
        high = (high + (band.adler >> 16) + band.length * (low - 1)) % _ADLER_MODULUS
        low = (low + (band.adler & 0xFFFF) - 1) % _ADLER_MODULUS
    return high << 16 | low


def _chunk(kind: bytes, data: bytes) -> bytes:
    checksum = zlib_ng.crc32(data, zlib_ng.crc32(kind))
    return b"".join((struct.pack(">I", len(data)), kind, data, struct.pack(">I", checksum)))
