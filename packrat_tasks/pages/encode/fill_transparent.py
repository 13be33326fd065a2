"""Choosing the colour of transparent pixels for a lossy codec.

Such a codec smears each pixel into its neighbours. Black in transparent pixels would darken the
sprites' edges, and every hard edge costs bytes. So the art's colours are extended smoothly outward.
"""

import numpy as np
from numpy.typing import NDArray
from PIL import Image


def fill_transparent(pixels: Image.Image) -> Image.Image:
    """The page with new colours under alpha 0, and nothing else changed."""
    planes = np.array([np.asarray(band) for band in pixels.split()])
    known = planes[3] > 0
    if known.all() or not known.any():
        return pixels
    planes[:3] = _filled(planes[:3] * known, known)
    return Image.merge("RGBA", [Image.fromarray(plane) for plane in planes])


def _filled(planes: NDArray[np.uint8], known: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """Fill unknown pixels, which start as zero, from known neighbours or else at half size."""
    if known.all():
        return planes
    count = sums_around(known)
    grown = np.asarray((sums_around(planes) + count // 2) // np.maximum(count, 1), np.uint8)
    np.copyto(grown, planes, where=known)
    reached = count > 0
    coarse = _filled(grown[:, ::2, ::2], reached[::2, ::2])
    height, width = known.shape
    np.copyto(grown, coarse.repeat(2, 1).repeat(2, 2)[:, :height, :width], where=~reached)
    return grown


def sums_around(values: NDArray[np.uint8] | NDArray[np.bool_]) -> NDArray[np.uint16]:
    """The sum of the 3x3 block around each pixel."""
    across = values.astype(np.uint16)
    across[..., 1:] += values[..., :-1]
    across[..., :-1] += values[..., 1:]
    total = across.copy()
    total[..., 1:, :] += across[..., :-1, :]
    total[..., :-1, :] += across[..., 1:, :]
    return total
