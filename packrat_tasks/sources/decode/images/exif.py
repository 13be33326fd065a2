"""The orientation that a camera records in EXIF. As in browsers, one in XMP does not count."""

import struct
import warnings

from PIL import ExifTags, Image

from packrat_tasks.model.geometry import Size

ORIENTATION = ExifTags.Base.Orientation


def ignore_metadata_warnings() -> None:
    """Pillow warns of damaged tags that no pixel depends on, without naming the file.

    The filter stays in place, as `warnings.catch_warnings` is not safe among threads.
    """
    warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.TiffImagePlugin")


def orientation_of(block: bytes) -> int:
    """What an EXIF block says, from 1 to 8. One that is missing or unreadable means upright."""
    if not block:
        return 1
    ignore_metadata_warnings()
    exif = Image.Exif()
    try:
        exif.load(block)
        return int(exif.get(ORIENTATION, 1))
    except (SyntaxError, ValueError, TypeError, struct.error):
        return 1


def turned_size(width: int, height: int, orientation: int) -> Size:
    return (height, width) if orientation in (5, 6, 7, 8) else (width, height)


def turn(image: Image.Image, orientation: int) -> Image.Image:
    """Turn upright, in place, an image that has no metadata of its own."""
    if orientation != 1:
        from PIL import ImageOps  # Few files need it, and every bake imports this module.

        image.getexif()[ORIENTATION] = orientation
        ImageOps.exif_transpose(image, in_place=True)
    return image
