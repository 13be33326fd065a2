"""Padding a frame at its right and bottom, so that its size is whole in every variant."""

from math import ceil

from PIL import Image

from packrat_tasks.base.raster import crop
from packrat_tasks.model.geometry import Size


def padded_size(size: Size, multiple: int) -> Size:
    return size[0] + -size[0] % multiple, size[1] + -size[1] % multiple


def padded(frame: Image.Image, size: Size, factor: float) -> Image.Image:
    """The padding is transparent, except where it will share a scaled pixel with the art.

    There it repeats the art's edge, so that a tile gets no translucent seam.
    """
    (width, height), result = frame.size, crop(frame, (0, 0, *size))
    column = crop(frame, (width - 1, 0, width, height))
    for x in range(width, _covered(width, factor)):
        result.paste(column, (x, 0))
    row = crop(result, (0, height - 1, size[0], height))
    for y in range(height, _covered(height, factor)):
        result.paste(row, (0, y))
    return result


def _covered(length: int, factor: float) -> int:
    """How far the scaled pixels that hold any of the art reach, in the source's pixels."""
    return ceil(round(ceil(round(length * factor, 6)) / factor, 6))
