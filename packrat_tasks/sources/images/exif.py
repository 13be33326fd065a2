"""The directories of tags that TIFF and EXIF share, and the orientation that they record.

Pillow's reader reports damage through `warnings`, which threads cannot safely silence.
"""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from PIL import Image

from packrat_tasks.sources.images.checks import take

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


def orient(image: Image.Image, exif: bytes) -> Image.Image:
    return image
