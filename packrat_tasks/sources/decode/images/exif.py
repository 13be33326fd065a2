"""The orientation that a camera records in EXIF. As in browsers, one in XMP does not count."""

from typing import Literal

from PIL import ExifTags, Image

from packrat_tasks.model.geometry import Size

ORIENTATION = ExifTags.Base.Orientation


def orientation_of(block: bytes) -> int:
    """What an EXIF block says. One that is missing or unreadable means upright.

    Pillow would give up at the first damaged entry, where browsers and editors read on.
    """
    if not block:
        return 1
    block = block.removeprefix(b"Exif\0\0")
    order: Literal["little", "big"] = "little" if block.startswith(b"II") else "big"
    first = int.from_bytes(block[4:8], order) + 2
    for at in range(first, first + 12 * int.from_bytes(block[first - 2 : first], order), 12):
        if int.from_bytes(block[at : at + 2], order) == ORIENTATION:
            width = {1: 1, 3: 2}.get(int.from_bytes(block[at + 2 : at + 4], order), 4)
            return int.from_bytes(block[at + 8 : at + 8 + width], order)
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
