"""Giving clear pixels the colour of the art beside them, so that filtering shows no fringe."""

import numpy as np
from PIL import Image

_EMPTY, _COLOURED, _OUTSIDE = 0, 1, 2


def bleed(pixels: Image.Image) -> Image.Image:
    """Give each pixel of alpha 0, ring by ring outward, the mean of its coloured neighbours.

    Alpha is untouched. Only the current ring is looked at, so the cost follows the area.
    """
    padded = np.pad(np.asarray(pixels), ((1, 1), (1, 1), (0, 0)))
    state = np.pad(padded[1:-1, 1:-1, 3] > 0, 1).astype(np.uint8)
    state[[0, -1], :] = state[:, [0, -1]] = _OUTSIDE
    stride = state.shape[1]
    around = np.array([dy * stride + dx for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dy or dx])
    states, colours = state.reshape(-1), padded.reshape(-1, 4)

    empty = np.flatnonzero(states == _EMPTY)
    touching = np.zeros(len(empty), bool)
    for step in around:
        touching |= states[empty + step] == _COLOURED
    ring = empty[touching]
    while len(ring):
        neighbours = ring[:, None] + around
        coloured = states[neighbours] == _COLOURED
        count = coloured.sum(axis=1)[:, None]
        total = (colours[neighbours, :3] * coloured[..., None]).sum(axis=1, dtype=np.int64)
        colours[ring, :3] = (total + count // 2) // count
        states[ring] = _COLOURED
        ring = np.unique(neighbours[states[neighbours] == _EMPTY])
    return Image.fromarray(padded[1:-1, 1:-1])
