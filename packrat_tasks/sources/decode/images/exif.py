"""The directories of tags that TIFF and EXIF share, and the orientation that they record.

Pillow's reader reports damage through `warnings`, which threads cannot safely silence.
"""

import struct
from collections.abc import Iterator

from PIL import Image

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.model import limits
from packrat_tasks.sources.decode.images.checks import EXPORT, check_limit

ORIENTATION = 274
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
# The bytes in one value of each field type, by the type's number.
_WIDTHS = dict(enumerate((0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, 0, 0, 8, 8, 8)))


def directories(data: bytes) -> Iterator[dict[int, slice]]:
    """Yield each directory as its tags and the places of their values, which are not checked.

    Raises `struct.error` if a directory itself lies past the end. Directories may overlap, so the
    length of a file does not bound the count of their tags.
    """
    order = "<" if data.startswith(b"II") else ">"
    big = b"+" in data[2:4]
    count = struct.Struct(order + ("Q" if big else "H"))
    entry = struct.Struct(order + ("HHQQ" if big else "HHII"))
    link = struct.Struct(order + ("Q" if big else "I"))
    at, seen, total = link.size, {0}, 0
    while (start := link.unpack_from(data, at)[0]) not in seen:
        seen.add(start)
        at = start + count.size
        (tags,) = count.unpack_from(data, start)
        check_limit(total := total + max(tags, 1), limits.MAX_CHUNKS, "tags or more", EXPORT)
        fields = {}
        for _ in range(tags):
            tag, field_type, values, offset = entry.unpack_from(data, at)
            at += entry.size
            length = values * _WIDTHS.get(field_type, 0)
            if length <= link.size:  # small values lie in the entry, in place of their offset
                offset = at - link.size
            fields[tag] = slice(offset, offset + length)
        yield fields


def orientation_of(exif: bytes) -> int:
    """What an EXIF block says. Like a browser, ignore a block that is unreadable."""
    if not exif:
        return 1
    exif = exif.removeprefix(b"Exif\0\0")
    try:
        value = exif[next(directories(exif))[ORIENTATION]]
    except (struct.error, OverflowError, StopIteration, KeyError, BadArtError):
        return 1
    return int.from_bytes(value, "little" if exif.startswith(b"II") else "big")


def turned_size(width: int, height: int, orientation: int) -> tuple[int, int]:
    return (height, width) if orientation in (5, 6, 7, 8) else (width, height)


def turn(image: Image.Image, orientation: int) -> Image.Image:
    """Apply one of the eight orientations. Any other number means upright."""
    return image.transpose(_TURNS[orientation]) if orientation in _TURNS else image
