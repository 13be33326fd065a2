"""Giving clear pixels the colour of the art beside them, so that filtering shows no fringe."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from packrat_tasks.pages.encode.fill_transparent import sums_around

_EMPTY, _COLOURED, _PASSED_OVER = 0, 1, 2  # _PASSED_OVER: outside the picture, or in a ring
_AT_ONCE = 1 << 15  # pixels of a ring, which keeps memory small and lets Ctrl-C in


def bleed(pixels: Image.Image) -> Image.Image:
    """Give each pixel of alpha 0, ring by ring outward, the mean of its coloured neighbours.

    Alpha is untouched. Only the current ring is looked at, so the cost follows the area.
    """
    padded = np.pad(np.asarray(pixels), ((1, 1), (1, 1), (0, 0)))
    visible = padded[..., 3] > 0
    state = visible.astype(np.uint8)
    state[[0, -1], :] = state[:, [0, -1]] = _PASSED_OVER
    stride = state.shape[1]
    around = np.array([dy * stride + dx for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dy or dx])
    states, colours = state.reshape(-1), padded.reshape(-1, 4)

    def colour(part: NDArray[np.intp]) -> NDArray[np.intp]:
        """Colour part of a ring, and give the pixels that it adds to the next."""
        neighbours = around[:, None] + part
        found = states[neighbours]
        coloured = found == _COLOURED
        count = coloured.sum(axis=0)[:, None]
        known = colours.take(neighbours, axis=0) * coloured[..., None]
        total = known.sum(axis=0, dtype=np.uint16)
        colours[part, :3] = (total[:, :3] + count // 2) // count
        beyond = np.sort(neighbours[found == _EMPTY])
        states[beyond] = _PASSED_OVER
        # As `np.unique`, which is several times slower since NumPy 2.3.
        return np.concatenate([beyond[:1], beyond[1:][beyond[1:] != beyond[:-1]]])

    ring = np.flatnonzero((sums_around(visible) > 0) & (state == _EMPTY))
    states[ring] = _PASSED_OVER
    while len(ring):
        beyond = [colour(ring[start : start + _AT_ONCE]) for start in range(0, len(ring), _AT_ONCE)]
        states[ring] = _COLOURED
        ring = np.concatenate(beyond)
    return Image.fromarray(padded[1:-1, 1:-1])
