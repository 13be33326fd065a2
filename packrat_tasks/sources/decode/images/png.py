"""PNG and APNG: the chunks, their checksums, and the frames that they describe.

Pillow's PNG plugin is no quicker, and it clips 16-bit grey, misses transparent colours at depths
other than 8, blends translucent APNG frames wrongly, and does not verify the pixels' checksum.
"""

import struct
from collections.abc import Iterator

from zlib_ng import zlib_ng

from packrat_tasks.model.geometry import Size
from packrat_tasks.model.tags import Selection
from packrat_tasks.sources.decode.checks import cut_off, damaged, unsupported
from packrat_tasks.sources.decode.images.animation import Disposal, Patch, play, repeat_count
from packrat_tasks.sources.decode.images.exif import orientation_of, turn, turned_size
from packrat_tasks.sources.decode.images.png_raster import DEPTHS, INDEXED, Encoding, decode_raster
from packrat_tasks.sources.decode.parts import Part, TimedImage

Chunk = tuple[bytes, bytes]
"""A chunk's name and body."""

_CRITICAL = {b"IHDR", b"PLTE", b"IDAT", b"IEND"}
# These chunks never affect the pixels, so a wrong checksum on one is ignored, as in browsers. An
# unknown chunk is still verified, as it may be an important one whose name was damaged.
_IGNORED = {*b"bKGD cHRM gAMA hIST iCCP iTXt pHYs sBIT sPLT sRGB tEXt tIME zTXt".split()}
_DISPOSALS = (Disposal.KEEP, Disposal.CLEAR, Disposal.RESTORE)


def decode(data: bytes, selection: Selection) -> list[Part]:
    """An APNG gives its animation, without a default image that is no part of it."""
    chunks = _chunks(data)
    name, header = next(chunks)
    if name != b"IHDR":
        raise damaged("PNG", "it has no header")
    width, height, depth, colour_type, method, interlace = struct.unpack(">IIBBHB", header)
    if depth not in DEPTHS.get(colour_type, ()) or method or interlace > 1:
        raise damaged("PNG", "its header is invalid")

    rest = list(chunks)
    bodies = dict(rest)
    encoding = Encoding(
        colour_type, depth, bool(interlace), bodies.get(b"PLTE", b""), bodies.get(b"tRNS", b"")
    )
    if colour_type == INDEXED and not encoding.palette:
        raise damaged("PNG", "it has no palette")

    size, orientation = (width, height), orientation_of(bodies.get(b"eXIf", b""))
    count = int.from_bytes(bodies[b"acTL"][:4]) if b"acTL" in bodies else 1
    controls = (body[4:12] for name, body in rest if name == b"fcTL")
    is_covered = next(controls, header[:8]) == header[:8]  # by the first frame

    def frames() -> Iterator[TimedImage]:
        if b"acTL" in bodies:
            patches = (_patch(*frame, size, encoding) for frame in _frames(rest, count))
            for image, duration in play(size, patches):
                yield turn(image, orientation), duration if count > 1 else None
        else:
            stream = b"".join([body for name, body in rest if name == b"IDAT"])
            yield turn(decode_raster(stream, size, encoding), orientation), None

    opaque = encoding.is_opaque and is_covered
    repeat = repeat_count(int.from_bytes(bodies[b"acTL"][4:8])) if count > 1 else 0
    return [Part(turned_size(*size, orientation), count, frames(), opaque, repeat)]


def _chunks(data: bytes) -> Iterator[Chunk]:
    """Yield verified chunks up to IEND. Any bytes after that are ignored."""
    start, name = 8, b""
    while name != b"IEND":
        end = start + 8 + int.from_bytes(data[start : start + 4])
        if end + 4 > len(data):
            raise cut_off("PNG")
        name = data[start + 4 : start + 8]
        if name not in _IGNORED:
            body = data[start + 8 : end]
            if zlib_ng.crc32(body, zlib_ng.crc32(name)) != int.from_bytes(data[end : end + 4]):
                raise damaged("PNG", f"the chunk at byte {start} fails its checksum")
            if name == b"CgBI":
                raise unsupported("PNG", "Apple's CgBI variant")
            if name not in _CRITICAL and name[:1].isupper():
                raise unsupported("PNG", f"the chunk {name.decode('ascii')!r}")
            yield name, body
        start = end + 4


def _frames(chunks: list[Chunk], count: int) -> list[tuple[bytes, list[bytes]]]:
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
