"""GIF, played as browsers play it. Delays are kept as stored, however short.

Pillow decodes each frame but does not play them: it clears a disposed frame to the background
colour, where browsers make it transparent.
"""

import io
import re
import struct
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from PIL.GifImagePlugin import GifImageFile

from packrat_tasks.model import limits
from packrat_tasks.model.tags import Selection
from packrat_tasks.sources.decode.checks import SHRINK, Cursor, check_limit, check_size, damaged
from packrat_tasks.sources.decode.images.animation import Disposal, Patch, play, repeat_count
from packrat_tasks.sources.decode.images.pillow import load
from packrat_tasks.sources.decode.images.pixels import look_up
from packrat_tasks.sources.decode.parts import Part

_EXTENSION, _IMAGE, _TRAILER = b"!", b",", b";"
_CONTROL, _APPLICATION = b"\xf9", b"\xff"
_LOOP = re.compile(rb"\x0b(?:NETSCAPE2\.0|ANIMEXTS1\.0)\x03\x01(..)", re.DOTALL)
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
    compressed: bytes  # the LZW code size, and then the sub-blocks
    plays: int  # the file's loop count, if it came before this frame


def decode(data: bytes, selection: Selection) -> list[Part]:
    """Walk the whole file to its trailer first, so that one that is cut off gives no frame."""
    cursor = Cursor("GIF", data)
    width, height, flags = struct.unpack("<6xHHB2x", cursor.read(13))
    frames = list(islice(_frames(cursor, _palette(cursor, flags)), limits.MAX_FRAMES + 1))
    check_limit(len(frames), limits.MAX_FRAMES, "frames or more")
    if not frames:
        raise damaged("GIF", "it has no frames")
    # Browsers grow the canvas to hold the first frame, and clip the later ones.
    first = frames[0]
    size = max(width, first.left + first.width), max(height, first.top + first.height)
    opaque = (first.width, first.height) == size and not first.control[0] & 1
    stored = sum(frame.width * frame.height for frame in frames)  # What is clipped is decoded too.
    check_limit(stored, limits.MAX_SOURCE_PIXELS, "pixels in its frames", SHRINK)
    is_still = len(frames) == 1
    played = ((image, None if is_still else ms) for image, ms in play(size, map(_patch, frames)))
    return [Part(size, len(frames), played, opaque, repeat_count(frames[-1].plays))]


def _frames(cursor: Cursor, global_palette: bytes) -> Iterator[_Frame]:
    control, count = _NO_CONTROL, 1
    while (introducer := cursor.read(1)) != _TRAILER:
        if introducer == _EXTENSION:
            label, blocks = cursor.read(1), _blocks(cursor)
            if label == _CONTROL:
                control = blocks[1:5]
            elif label == _APPLICATION and (loop := _LOOP.match(blocks)):
                # A GIF counts the plays after the first. Without a count it plays once.
                repeats = int.from_bytes(loop[1], "little")
                count = repeats + 1 if repeats else 0
        elif introducer == _IMAGE:
            left, top, width, height, flags = struct.unpack("<4HB", cursor.read(9))
            check_size(width, height)
            interlaced = bool(flags & 0x40)
            palette = _palette(cursor, flags) or global_palette
            if not palette:
                raise damaged("GIF", "a frame has no palette")
            compressed = cursor.read(1) + _blocks(cursor)
            box = left, top, width, height
            yield _Frame(*box, interlaced, palette, control, compressed, count)
            control = _NO_CONTROL
        elif introducer != b"\0":  # some encoders end a run of sub-blocks twice
            raise damaged("GIF", f"byte {cursor.at - 1} starts no known block")


def _palette(cursor: Cursor, flags: int) -> bytes:
    """Read the colour table, if `flags` announces one."""
    return cursor.read(6 << (flags & 7)) if flags & 0x80 else b""


def _blocks(cursor: Cursor) -> bytes:
    """Read a run of sub-blocks, with their length bytes."""
    start = cursor.at
    while length := cursor.read(1)[0]:
        cursor.at += length
    return cursor.data[start : cursor.at]


def _patch(frame: _Frame) -> Patch:
    flags, hundredths, clear_index = struct.unpack("<BHB", frame.control)
    indices = GifImageFile(io.BytesIO(_as_file(frame)))
    load("GIF", indices)
    alphas = b"\xff" * clear_index + b"\0" if flags & 1 else b""
    image = look_up("GIF", indices, frame.palette, alphas)
    disposal = _DISPOSALS.get(flags >> 2 & 7, Disposal.KEEP)
    return Patch(image, frame.left, frame.top, True, disposal, 10 * hundredths or None)


def _as_file(frame: _Frame) -> bytes:
    """A GIF of one frame and no palette, for which Pillow gives the indices as they are."""
    size = struct.pack("<HH", frame.width, frame.height)
    descriptor = bytes(4) + size + (b"\x40" if frame.interlaced else b"\0")
    return b"GIF89a" + size + bytes(3) + _IMAGE + descriptor + frame.compressed + _TRAILER
