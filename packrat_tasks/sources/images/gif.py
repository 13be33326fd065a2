"""GIF, played as browsers play it. Delays are kept as stored, however short."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from PIL import Image

from packrat_tasks.sources.images.animation import Disposal, Patch, play
from packrat_tasks.sources.images.checks import Reader, check_size, damaged
from packrat_tasks.sources.images.pixels import TimedImage, look_up

_EXTENSION, _IMAGE, _TRAILER = b"!", b",", b";"
_CONTROL = b"\xf9"
_NO_CONTROL = bytes(4)
# 4 is not in the standard, but old encoders wrote it for 3 and browsers accept it.
_DISPOSALS = {2: Disposal.CLEAR, 3: Disposal.RESTORE, 4: Disposal.RESTORE}


class _Frame(NamedTuple):
    left: int
    top: int
    width: int
    height: int
    interlaced: bool
    palette: bytes
    control: bytes
    code_size: int
    blocks: bytes


def decode(data: bytes) -> Iterator[TimedImage]:
    """Yield each frame, having first walked the whole file to its trailer."""
    reader = Reader("GIF", data)
    width, height, flags = struct.unpack("<6xHHB2x", reader.read(13))
    frames = list(_frames(reader, _palette(reader, flags)))
    if not frames:
        raise damaged("GIF", "it has no frames")
    # Browsers grow the canvas to hold the first frame, and clip the later ones.
    first = frames[0]
    size = max(width, first.left + first.width), max(height, first.top + first.height)
    check_size(*size, len(frames))
    for image, duration in play(size, map(_patch, frames)):
        yield image, duration if len(frames) > 1 else None


def _frames(reader: Reader, global_palette: bytes) -> Iterator[_Frame]:
    control = _NO_CONTROL
    while (introducer := reader.read(1)) != _TRAILER:
        if introducer == _EXTENSION:
            label, blocks = reader.read(1), _blocks(reader)
            if label == _CONTROL:
                control = blocks[1:5]
        elif introducer == _IMAGE:
            left, top, width, height, flags = struct.unpack("<4HB", reader.read(9))
            check_size(width, height)
            interlaced = bool(flags & 0x40)
            palette = _palette(reader, flags) or global_palette
            if not palette:
                raise damaged("GIF", "a frame has no palette")
            code_size, blocks = reader.read(1)[0], _blocks(reader)
            yield _Frame(left, top, width, height, interlaced, palette, control, code_size, blocks)
            control = _NO_CONTROL
        elif introducer != b"\0":  # some encoders end a run of sub-blocks twice
            raise damaged("GIF", f"byte {reader.at - 1} starts no known block")


def _palette(reader: Reader, flags: int) -> bytes:
    """Read the colour table, if `flags` announces one."""
    return reader.read(6 << (flags & 7)) if flags & 0x80 else b""


def _blocks(reader: Reader) -> bytes:
    """Read a run of sub-blocks, with their length bytes."""
    start = reader.at
    while length := reader.read(1)[0]:
        reader.at += length
    return reader.data[start : reader.at]


def _patch(frame: _Frame) -> Patch:
    flags, hundredths, clear_index = struct.unpack("<BHB", frame.control)
    size = frame.width, frame.height
    indices = Image.frombytes("P", size, frame.blocks, "gif", frame.code_size, frame.interlaced)
    image = look_up(indices, frame.palette, b"\xff" * clear_index + b"\0" if flags & 1 else b"")
    disposal = _DISPOSALS.get(flags >> 2 & 7, Disposal.KEEP)
    return Patch(image, frame.left, frame.top, True, disposal, 10 * hundredths or None)
