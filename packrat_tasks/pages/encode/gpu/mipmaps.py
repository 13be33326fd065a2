"""Making each mipmap from the level above it. The sums are integers, so every machine agrees."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

_WEIGHT_OF_ALPHA = 1024  # against 1 for a clear pixel, whose colour counts only among clear ones


def halved(pixels: Image.Image, premultiplied: bool) -> Image.Image:
    """Each pixel is the mean of the area that it covers, with straight colours weighed by alpha."""
    is_even = not (pixels.width % 2 or pixels.height % 2)
    kind: Any = np.uint32 if is_even else np.uint64
    *colours, alpha = (np.asarray(band, kind) for band in pixels.split())
    area = 4 if is_even else _weight(pixels.width) * _weight(pixels.height)
    coverage = _sums(alpha)
    if premultiplied:
        planes = [_rounded(_sums(colour), area) for colour in colours]
    else:
        weights, total = alpha * _WEIGHT_OF_ALPHA + 1, coverage * _WEIGHT_OF_ALPHA + area
        planes = [_rounded(_sums(colour * weights), total) for colour in colours]
    return Image.merge("RGBA", [*planes, _rounded(coverage, area)])


def _rounded(sums: NDArray[Any], total: NDArray[Any] | int) -> Image.Image:
    return Image.fromarray(((sums + total // 2) // total).astype(np.uint8))


def _weight(side: int) -> int:
    """What the weights of one sum along this side add up to."""
    return side if side % 2 else 2


def _sums(plane: NDArray[Any]) -> NDArray[Any]:
    return _row_sums(_row_sums(plane).T).T


def _row_sums(rows: NDArray[Any]) -> NDArray[Any]:
    """A GPU stretches every level over the whole page, so an odd row is shared out, not dropped."""
    half, is_odd = divmod(len(rows), 2)
    if not half:
        return rows
    if not is_odd:
        return np.asarray(rows[::2] + rows[1::2])
    before = np.arange(half, dtype=rows.dtype)[:, None]
    return np.asarray((half - before) * rows[:-1:2] + half * rows[1::2] + (before + 1) * rows[2::2])
