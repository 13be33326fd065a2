"""PNG and APNG: the chunks, their checksums, and the frames that they describe.

Pillow's PNG plugin is no quicker, and it clips 16-bit grey, misses transparent colours at depths
other than 8, blends translucent APNG frames wrongly, and does not verify the pixels' checksum.
"""

import struct
from collections.abc import Iterator

from zlib_ng import zlib_ng

from packrat_tasks.model.tags import Selection
from packrat_tasks.sources.decode.checks import cut_off, damaged, unsupported
from packrat_tasks.sources.decode.images.exif import orientation_of, turn, turned_size
from packrat_tasks.sources.decode.images.png_raster import DEPTHS, INDEXED, Encoding, decode_raster
from packrat_tasks.sources.decode.parts import Part, TimedImage

Chunk = tuple[bytes, bytes]
"""A chunk's name and body."""

_CRITICAL = {b"IHDR", b"PLTE", b"IDAT", b"IEND"}
# These chunks never affect the pixels, so a wrong checksum on one is ignored, as in browsers. An
# unknown chunk is still verified, as it may be an important one whose name was damaged.
_IGNORED = {*b"bKGD cHRM gAMA hIST iCCP iTXt pHYs sBIT sPLT sRGB tEXt tIME zTXt".split()}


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
    upright = turned_size(*size, orientation)

    def still() -> Iterator[TimedImage]:
        stream = b"".join([body for name, body in rest if name == b"IDAT"])
        yield turn(decode_raster(stream, size, encoding), orientation), None

    if b"acTL" not in bodies:
        return [Part(upright, 1, still(), encoding.is_opaque)]
    from packrat_tasks.sources.decode.images.animation import repeat_count
    from packrat_tasks.sources.decode.images.apng import played

    count = int.from_bytes(bodies[b"acTL"][:4])
    controls = (body[4:12] for name, body in rest if name == b"fcTL")
    is_covered = next(controls, header[:8]) == header[:8]  # by the first frame

    def frames() -> Iterator[TimedImage]:
        for image, duration in played(rest, count, size, encoding):
            yield turn(image, orientation), duration if count > 1 else None

    repeat = repeat_count(int.from_bytes(bodies[b"acTL"][4:8])) if count > 1 else 0
    return [Part(upright, count, frames(), encoding.is_opaque and is_covered, repeat)]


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
