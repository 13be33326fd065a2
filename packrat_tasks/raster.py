"""Pillow operations that work the same whatever process-wide switches `dodo.py` has set."""

from PIL import Image


def crop(image: Image.Image, edges: tuple[int, int, int, int]) -> Image.Image:
    """As `Image.crop`, clear beyond the image, but without Pillow's own limit on size."""
    left, top, right, bottom = edges
    part = Image.new(image.mode, (right - left, bottom - top))
    part.paste(image, (-left, -top))
    return part
