"""Giving transparent pixels the colour of the art nearby, so that filtering shows no fringe.

Each pixel is a *cell* of four 16-bit channels in one 64-bit number, so one addition sums them all.
A coloured cell has `_COLOURED` added to each channel, and a cell that no ring has reached is 0.
So a channel's sum over eight neighbours holds both their total and how many of them are coloured.
"""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

_COLOURED = 2048  # more than eight channels of 255 add up to
_ALL_COLOURED = np.full(4, _COLOURED, np.uint16).view(np.uint64)[0]
# A cell outside the picture, or waiting in a ring. It is not 0, but adds to no colour.
_SKIPPED = np.array([0, 0, 0, 1], np.uint16).view(np.uint64)[0]
_AT_ONCE = 1 << 15  # pixels at a time, which keeps memory low and lets Ctrl-C interrupt


def _means() -> NDArray[np.uint16]:
    """For each sum of a channel over eight neighbours, the coloured channel with their mean."""
    count, total = np.divmod(np.arange(9 * _COLOURED, dtype=np.uint16), _COLOURED)
    means = (total + count // 2) // np.maximum(count, 1)
    # `_SKIPPED` cells can raise the mean of alpha, which is not used but must not overflow.
    return np.asarray(np.minimum(means, 255) + _COLOURED, np.uint16)


_MEANS = _means()


def bleed(pixels: Image.Image) -> Image.Image:
    """Give each pixel of alpha 0 the mean of its coloured neighbours, working outward in rings.

    Alpha is unchanged. Each pass visits only the current ring, so the time is linear in the area.
    """
    source = np.asarray(pixels)
    visible = np.zeros((pixels.height + 2, pixels.width + 2), np.bool_)
    visible[1:-1, 1:-1] = source[..., 3]
    ring = _first_ring(visible)
    if not len(ring):
        return pixels
    channels = np.zeros((*visible.shape, 4), np.uint16)
    channels[1:-1, 1:-1] = source
    cells = channels.view(np.uint64)[..., 0]
    cells |= _ALL_COLOURED
    cells *= visible
    cells[0] = cells[-1] = cells[:, 0] = cells[:, -1] = _SKIPPED
    _colour_rings(cells.reshape(-1), visible.shape[1], ring)
    result = channels[1:-1, 1:-1].astype(np.uint8)
    result[..., 3] = source[..., 3]
    return Image.fromarray(result)


def _first_ring(visible: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The transparent pixels that touch a visible one, leaving out the array's outermost."""
    across = visible[:, :-2] | visible[:, 1:-1] | visible[:, 2:]
    near = np.zeros_like(visible)
    near[1:-1, 1:-1] = across[:-2] | across[1:-1] | across[2:]
    return np.flatnonzero(near & ~visible)


def _colour_rings(cells: NDArray[np.uint64], stride: int, ring: NDArray[np.intp]) -> None:
    around = np.array([[dy * stride + dx] for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dy or dx])
    cells[ring] = _SKIPPED
    while len(ring):
        means, outer = [], []
        for start in range(0, len(ring), _AT_ONCE):
            neighbours = (around + ring[start : start + _AT_ONCE]).reshape(-1)
            found = cells.take(neighbours)
            means.append(_MEANS.take(np.add.reduce(found.reshape(8, -1)).view(np.uint16)))
            outer.append(_distinct(neighbours.compress(found == 0)))
            cells[outer[-1]] = _SKIPPED
        cells[ring] = np.concatenate(means).view(np.uint64)
        ring = np.concatenate(outer)


def _distinct(values: NDArray[np.intp]) -> NDArray[np.intp]:
    """This equals `np.unique`, which is several times slower since NumPy 2.3."""
    values.sort()
    is_first = np.empty(len(values), np.bool_)
    is_first[:1] = True
    np.not_equal(values[1:], values[:-1], out=is_first[1:])
    return values.compress(is_first)
