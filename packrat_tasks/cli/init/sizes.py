"""Reads the size of an image from its header."""

import struct
import warnings

from PIL import Image

from packrat_tasks.cli.files import read_start
from packrat_tasks.sources.decode.aseprite import FILE_MAGIC
from packrat_tasks.sources.decode.images.exif import ORIENTATION, turned_size

_PNG_START = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"


def size_of(path: str) -> tuple[int, int]:
    """The width and the height, or zeros for a file that is left for the bake to refuse."""
    head = read_start(path, 24)
    if len(head) < 24:
        return 0, 0
    if head.startswith(_PNG_START):
        return struct.unpack_from(">II", head, 16)
    if head[4:6] == FILE_MAGIC:
        return struct.unpack_from("<HH", head, 8)
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path) as image:
            is_photo = image.format in ("JPEG", "WEBP")
            return turned_size(*image.size, image.getexif().get(ORIENTATION, 1) if is_photo else 1)
    except Exception:  # Pillow has no one type for bad input.
        return 0, 0
