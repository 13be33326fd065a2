"""The frames of an animated PNG."""

import struct
from collections.abc import Iterator

from packrat_tasks.model.geometry import Size
from packrat_tasks.sources.decode.checks import damaged
from packrat_tasks.sources.decode.images.animation import Disposal, Patch, play
from packrat_tasks.sources.decode.images.png_raster import Encoding, decode_raster
from packrat_tasks.sources.decode.parts import TimedImage

_DISPOSALS = (Disposal.KEEP, Disposal.CLEAR, Disposal.RESTORE)


def played(
    chunks: list[tuple[bytes, bytes]], count: int, size: Size, encoding: Encoding
) -> Iterator[TimedImage]:
    """The `count` frames that these chunks describe. Each chunk is a name and a body."""
    return play(size, (_patch(*frame, size, encoding) for frame in _frames(chunks, count)))


def _frames(chunks: list[tuple[bytes, bytes]], count: int) -> list[tuple[bytes, list[bytes]]]:
    """Pair each frame's control record with the pieces of its raster."""
    numbers = [int.from_bytes(body[:4]) for name, body in chunks if name in (b"fcTL", b"fdAT")]
    frames: list[tuple[bytes, list[bytes]]] = []
    for name, body in chunks:
        if name == b"fcTL":
            frames.append((body[4:], []))
        elif name == b"fdAT":
            frames[-1][1].append(body[4:])
        elif name == b"IDAT" and frames:
            frames[-1][1].append(body)
    if not frames or len(frames) != count:
        raise damaged("PNG", f"it declares {count} frames but has {len(frames)}")
    if numbers != list(range(len(numbers))):
        raise damaged("PNG", "its frames are out of sequence")
    return frames


def _patch(control: bytes, pieces: list[bytes], canvas: Size, encoding: Encoding) -> Patch:
    width, height, left, top, ticks, rate, disposal, blend = struct.unpack(">4I2H2B", control)
    if not (0 < width <= canvas[0] - left and 0 < height <= canvas[1] - top):
        raise damaged("PNG", "a frame lies outside the canvas")
    image = decode_raster(b"".join(pieces), (width, height), encoding)
    rate = rate or 100
    duration = max(1, (1000 * ticks + rate // 2) // rate) if ticks else None
    return Patch(image, left, top, bool(blend), _DISPOSALS[disposal], duration)
