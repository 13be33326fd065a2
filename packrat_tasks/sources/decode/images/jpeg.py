"""JPEG. Of a file with several pictures (MPO), only the first is art; the rest are its variants."""

import re
import struct
from collections.abc import Iterator

from PIL import Image

from packrat_tasks.model import limits
from packrat_tasks.model.tags import Selection
from packrat_tasks.sources.decode.images.checks import (
    EXPORT,
    check_limit,
    cut_off,
    damaged,
    take,
    unsupported,
)
from packrat_tasks.sources.decode.images.exif import orientation_of, turn, turned_size
from packrat_tasks.sources.decode.images.pixels import TimedImage
from packrat_tasks.sources.decode.parts import Part

# Within a scan, 0xFF is followed only by a stuffed zero or by a restart marker.
_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd8\xff]")
_EXIF, _SCAN, _END = 0xE1, 0xDA, 0xD9
_HUFFMAN_FRAMES = {0xC0, 0xC1, 0xC2, 0xC3}
_FRAMES = {*_HUFFMAN_FRAMES, 0xC9, 0xCA}
_RARE_FRAMES = {0xC5, 0xC6, 0xC7, 0xCB, 0xCD, 0xCE, 0xCF, 0xF7}
# Mode and raw mode, by number of channels. Photoshop stores inks inverted, and all follow it.
_MODES = {1: ("L", "L"), 3: ("RGB", "RGB"), 4: ("CMYK", "CMYK;I")}
_NOISE = bytes(range(1, 255))


def decode(data: bytes, selection: Selection) -> list[Part]:
    """Yield the first picture."""
    segments, end = _segments(data)
    marker, header = next((segment for segment in segments if segment[0] in _FRAMES), (0, b""))
    if not header:
        raise damaged("JPEG", "it has no frame header")
    depth, height, width, channels = struct.unpack_from(">BHHB", header)
    scans = sum(marker == _SCAN for marker, _ in segments)
    check_limit(scans, limits.MAX_JPEG_SCANS, "scans", EXPORT)
    blocks = (body for marker, body in segments if marker == _EXIF and body.startswith(b"Exif\0"))
    orientation = orientation_of(next(blocks, b""))

    def frames() -> Iterator[TimedImage]:
        if depth != 8 or channels not in _MODES:
            raise unsupported("JPEG", f"{channels} channels of {depth} bits")
        mode, raw_mode = _MODES[channels]

        def read(padding: bytes) -> Image.Image:
            stream = data[:end] + padding + b"\xff\xd9"
            return Image.frombytes(mode, (width, height), stream, "jpeg", raw_mode, "")

        image = read(b"")
        # libjpeg fills a scan that ends early with grey, and Pillow drops its warning. A whole scan
        # is never read past its end, so noise placed there changes only a short one's pixels.
        if marker in _HUFFMAN_FRAMES and read(_NOISE).tobytes() != image.tobytes():
            raise damaged("JPEG", "its pixels end early")
        yield turn(image.convert("RGBA"), orientation), None

    return [Part(turned_size(width, height, orientation), 1, frames(), opaque=True)]


def _segments(data: bytes) -> tuple[list[tuple[int, bytes]], int]:
    """Return the first picture's segments, as marker and body, and where its end marker lies."""
    segments: list[tuple[int, bytes]] = []
    at = 2
    while found := _MARKER.search(data, at):
        marker, at = found[0][1], found.end()
        if marker == _END:
            return segments, found.start()
        if marker in _RARE_FRAMES:
            raise unsupported("JPEG", "JPEG-LS or another rare coding")
        check_limit(len(segments) + 1, limits.MAX_CHUNKS, "segments or more", EXPORT)
        length = int.from_bytes(take("JPEG", data, at, 2))
        segments.append((marker, take("JPEG", data, at, length)[2:]))
        at += length
    raise cut_off("JPEG")
