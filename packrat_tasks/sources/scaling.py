"""A frame at another size. The arithmetic is in integers, so all machines get the same pixels."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from packrat_tasks.geometry import scaled
from packrat_tasks.model import ScaleFilter

Plane = NDArray[np.int64]


def resized(frame: Image.Image, factor: float, how: ScaleFilter) -> Image.Image:
    """Scale the whole canvas, so that the frames of an animation stay in register."""
    width, height = scaled(frame.width, factor), scaled(frame.height, factor)
    if (width, height) == frame.size:
        return frame
    pixels = np.asarray(frame)
    if how == "nearest":
        rows, columns = _centres(frame.height, height), _centres(frame.width, width)
        return Image.fromarray(pixels[rows // (2 * height)][:, columns // (2 * width)])

    def weighted(plane: Plane) -> Plane:
        return _along(_along(plane, height).T, width).T

    alpha = pixels[..., 3].astype(np.int64)
    coverage, result = weighted(alpha), np.empty((height, width, 4), np.uint8)
    result[..., 3] = _rounded(coverage, _weight(frame.height, height) * _weight(frame.width, width))
    # Colours count by their alpha, so whatever lies under clear pixels leaves no rim.
    divisor = np.maximum(coverage, 1)
    for channel in range(3):
        result[..., channel] = _rounded(weighted(alpha * pixels[..., channel]), divisor)
    return Image.fromarray(result)


def _along(plane: Plane, count: int) -> Plane:
    """New rows as sums of old ones, whose weights add up to `_weight`. No weight is negative.

    Fewer rows take the mean of the area that each covers; more are interpolated linearly.
    """
    old = len(plane)
    if count < old:
        whole, part = np.divmod(np.arange(count + 1) * old, count)
        edges = plane[np.minimum(whole, old - 1)] * part[:, None]
        sums: Plane = np.add.reduceat(plane, whole[:-1]) * count + np.diff(edges, axis=0)
        return sums
    before, part = np.divmod(_centres(old, count) - count, 2 * count)
    first, second = (plane[np.clip(before + step, 0, old - 1)] for step in (0, 1))
    mixed: Plane = first * (2 * count - part)[:, None] + second * part[:, None]
    return mixed


def _weight(old: int, count: int) -> int:
    return old if count < old else 2 * count


def _centres(old: int, count: int) -> Plane:
    """Where the new pixels' centres lie among the old, in units of 1 / (2 * count)."""
    return (2 * np.arange(count, dtype=np.int64) + 1) * old


def _rounded(total: Plane, weight: Plane | int) -> Plane:
    return (2 * total + weight) // (2 * weight)
