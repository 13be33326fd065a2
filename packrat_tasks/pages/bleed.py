"""Giving transparent pixels the colour of the art nearby, so that filtering shows no fringe."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from packrat_tasks.pages.encode.fill_transparent import sums_around

_EMPTY, _COLOURED, _SKIPPED = 0, 1, 2  # _SKIPPED: outside the picture, or already in a ring
_AT_ONCE = 1 << 15  # pixels at a time, which keeps memory low and lets Ctrl-C interrupt


def bleed(pixels: Image.Image) -> Image.Image:
    """Give each pixel of alpha 0 the mean of its coloured neighbours, working outward in rings.

    Alpha is unchanged. Each pass visits only the current ring, so the time is linear in the area.
    """
    padded = np.pad(np.asarray(pixels), ((1, 1), (1, 1), (0, 0)))
    visible = padded[..., 3] > 0
    state = visible.astype(np.uint8)
    state[[0, -1], :] = state[:, [0, -1]] = _SKIPPED
    stride = state.shape[1]
    around = np.array([dy * stride + dx for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dy or dx])
    states, colours = state.reshape(-1), padded.reshape(-1, 4)

    def colour(part: NDArray[np.intp]) -> NDArray[np.intp]:
        """Colour part of a ring, and return the pixels that this adds to the next ring."""
        neighbours = around[:, None] + part
        found = states[neighbours]
        coloured = found == _COLOURED
        count = coloured.sum(axis=0)[:, None]
        known = colours.take(neighbours, axis=0) * coloured[..., None]
        total = known.sum(axis=0, dtype=np.uint16)
        colours[part, :3] = (total[:, :3] + count // 2) // count
        outer = np.sort(neighbours[found == _EMPTY])
        states[outer] = _SKIPPED
        # This equals `np.unique`, which is several times slower since NumPy 2.3.
        return np.concatenate([outer[:1], outer[1:][outer[1:] != outer[:-1]]])

    ring = np.flatnonzero((sums_around(visible) > 0) & (state == _EMPTY))
    states[ring] = _SKIPPED
    while len(ring):
        outer = [colour(ring[start : start + _AT_ONCE]) for start in range(0, len(ring), _AT_ONCE)]
        states[ring] = _COLOURED
        ring = np.concatenate(outer)
    return Image.fromarray(padded[1:-1, 1:-1])
