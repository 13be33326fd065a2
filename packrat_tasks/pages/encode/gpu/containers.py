"""The files that hold blocks: KTX, KTX2 and DDS.

Pages are tagged as linear. Under an sRGB tag the GPU would convert their colours, and 2D engines
would draw them too dark.
"""

import struct
from collections.abc import Sequence
from typing import NamedTuple

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.pages.encode import BLOCK
from packrat_tasks.pages.encode.gpu.mark import DDS, KTX, KTX2, Mark, mark_of

Level = Sequence[bytes]  # its blocks, in parts


class _Codes(NamedTuple):
    """What the containers call an encoding."""

    gl: int
    vulkan: int
    dxgi: int | None
    colour_model: int  # in the data format descriptor of KTX2
    channels: tuple[int, ...]  # likewise; they share a block's bits equally


_CODES = {
    "astc": _Codes(0x93B0, 157, None, 162, (0,)),
    "bc7": _Codes(0x8E8C, 145, 98, 134, (0,)),
    "bc3": _Codes(0x83F3, 137, 77, 130, (15, 0)),
    "etc2": _Codes(0x9278, 151, None, 161, (15, 2)),
}
_BLOCK_BYTES = 16
_GL_RGBA, _LITTLE_ENDIAN = 0x1908, 0x04030201
_BT709 = _LINEAR = 1
_DDS_FLAGS, _DDS_HAS_LEVELS, _DDS_FOUR_CC = 0x81007, 0x20000, 4
_DDS_TEXTURE, _DDS_MIPMAPS, _DDS_2D = 0x1000, 0x400008, 3
_DDS_STRAIGHT, _DDS_PREMULTIPLIED = 1, 2


class Texture(NamedTuple):
    encoding: str
    width: int
    height: int
    levels: Sequence[Level]  # the largest first
    mark: Mark


class Header(NamedTuple):
    """What it takes to read a file's largest level."""

    encoding: str
    size: tuple[int, int]
    start: int
    bottom_up: bool


def write(container: str, texture: Texture) -> list[bytes]:
    """The parts of the file, to be joined."""
    return {"dds": _dds, "ktx": _ktx, "ktx2": _ktx2}[container](texture)


def read_header(data: bytes) -> Header:
    """Raises struct.error if the file is cut off."""
    if data.startswith(DDS):
        height, width = struct.unpack_from("<2I", data, 12)
        kind, mark = data[84:88], mark_of(data)
        (code,) = struct.unpack_from("<I", data, 128) if kind == b"DX10" else (0,)
        encoding = "bc3" if kind == b"DXT5" else _encoding("dxgi", code)
        return Header(
            encoding, (width, height), 148 if code else 128, bool(mark and mark.bottom_up)
        )
    if data.startswith(KTX):
        code, _, width, height, *_, length = struct.unpack_from("<9I", data, 28)
        return Header(
            _encoding("gl", code), (width, height), 68 + length, b"T=u" in data[64 : 64 + length]
        )
    code, _, width, height, *_, scheme, _, _, at, length = struct.unpack_from("<13I", data, 12)
    (start,) = struct.unpack_from("<Q", data, 80)
    is_up = b"KTXorientation\0ru" in data[at : at + length]
    return Header(_encoding("vulkan", 0 if scheme else code), (width, height), start, is_up)


def _encoding(field: str, code: int) -> str:
    for encoding, codes in _CODES.items():
        if getattr(codes, field) == code:
            return encoding
    cause = "its pixels are not plain, linear ASTC 4x4, BC7, BC3 or ETC2"
    raise BadArtError(cause, "Convert it to PNG")


def _dds(texture: Texture) -> list[bytes]:
    encoding, width, height, levels, mark = texture
    has_mipmaps = len(levels) > 1
    flags = _DDS_FLAGS | _DDS_HAS_LEVELS * has_mipmaps
    head = DDS + _words(124, flags, height, width, _length(levels[0]), 0, len(levels))
    head += mark.written().ljust(44, b"\0")
    # Older engines know BC3 only by its first name.
    head += _words(32, _DDS_FOUR_CC) + (b"DXT5" if encoding == "bc3" else b"DX10") + bytes(20)
    head += _words(_DDS_TEXTURE | _DDS_MIPMAPS * has_mipmaps, 0, 0, 0, 0)
    if encoding != "bc3":
        alpha = _DDS_PREMULTIPLIED if mark.premultiplied else _DDS_STRAIGHT
        head += _words(_CODES[encoding].dxgi or 0, _DDS_2D, 0, 1, alpha)
    return [head, *(part for level in levels for part in level)]


def _ktx(texture: Texture) -> list[bytes]:
    encoding, width, height, levels, mark = texture
    pairs = _key_values(b"S=r,T=u" if mark.bottom_up else b"S=r,T=d", mark)
    head = KTX + _words(_LITTLE_ENDIAN, 0, 1, 0, _CODES[encoding].gl, _GL_RGBA)
    head += _words(width, height, 0, 0, 1, len(levels), len(pairs)) + pairs
    return [head, *(part for level in levels for part in (_words(_length(level)), *level))]


def _ktx2(texture: Texture) -> list[bytes]:
    """Its index lists the largest level first, but the smallest lies first in the file."""
    encoding, width, height, levels, mark = texture
    described = _data_format(_CODES[encoding], mark.premultiplied)
    pairs = _key_values(b"ru" if mark.bottom_up else b"rd", mark)
    described_at = 80 + 24 * len(levels)
    pairs_at = described_at + len(described)
    padding = bytes(-(pairs_at + len(pairs)) % _BLOCK_BYTES)
    head = KTX2 + _words(_CODES[encoding].vulkan, 1, width, height, 0, 0, 1, len(levels), 0)
    head += _words(described_at, len(described), pairs_at, len(pairs)) + bytes(16)
    lengths = [_length(level) for level in levels]
    for number, length in enumerate(lengths):
        start = pairs_at + len(pairs) + len(padding) + sum(lengths[number + 1 :])
        head += struct.pack("<3Q", start, length, length)
    return [head + described + pairs + padding, *(part for level in levels[::-1] for part in level)]


def _data_format(codes: _Codes, premultiplied: bool) -> bytes:
    bits = 8 * _BLOCK_BYTES // len(codes.channels)
    samples = b"".join(
        struct.pack("<HBB4xII", number * bits, bits - 1, channel, 0, 0xFFFFFFFF)
        for number, channel in enumerate(codes.channels)
    )
    block = struct.pack("<IHH", 0, 2, 24 + len(samples))
    block += bytes([codes.colour_model, _BT709, _LINEAR, premultiplied])
    block += struct.pack("<BB2xB7x", BLOCK - 1, BLOCK - 1, _BLOCK_BYTES) + samples
    return _words(4 + len(block)) + block


def _key_values(orientation: bytes, mark: Mark) -> bytes:
    pairs = {b"KTXorientation": orientation, b"KTXwriter": b"Packrat", b"packrat": mark.written()}
    entries = (b"%b\0%b\0" % pair for pair in pairs.items())
    return b"".join(_words(len(entry)) + entry + bytes(-len(entry) % 4) for entry in entries)


def _length(level: Level) -> int:
    return sum(map(len, level))


def _words(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}I", *values)
