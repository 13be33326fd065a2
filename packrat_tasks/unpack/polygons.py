"""Sprites that were packed as polygons, whose rectangles hold pieces of their neighbours."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from packrat_tasks.base.raster import crop
from packrat_tasks.descriptors.fields import quoted
from packrat_tasks.descriptors.records import ParsedFrame, Triangle
from packrat_tasks.model.geometry import Rect


def mask(image: Image.Image, place: Rect, mesh: Sequence[Triangle]) -> Image.Image:
    """Keep only the pixels whose centres lie in a triangle. `image` is `place` on the page."""
    steps = np.zeros((place.height, place.width + 1), np.int32)  # +1 where a span starts
    centres = np.arange(place.height) + place.y + 0.5
    for triangle in mesh:
        (x0, y0), (x1, y1), (x2, y2) = sorted(triangle, key=lambda corner: corner[1])
        rows = np.arange(*np.searchsorted(centres, (y0, y2)))
        straight = np.interp(centres[rows], (y0, y2), (x0, x2))
        bent = np.interp(centres[rows], (y0, y1, y2), (x0, x1, x2))
        # Rounding first keeps a centre that lies exactly on an edge.
        left, right = (np.sort([straight, bent], axis=0) - place.x - 0.5).round(6)
        steps[rows, np.ceil(left).clip(0, place.width).astype(int)] += 1
        steps[rows, np.floor(right + 1).clip(0, place.width).astype(int)] -= 1
    inside = steps.cumsum(axis=1, out=steps)[:, :-1, None] > 0
    return Image.fromarray(np.asarray(image) * inside)


def check_no_overlap(image: Image.Image, frames: Sequence[ParsedFrame]) -> None:
    """Fail if two regions share visible pixels, which means that Spine packed them as polygons.

    Their outlines are in the skeleton's file, so they cannot be masked. A region that lies wholly
    inside another is allowed: that is common in atlases that were edited by hand.
    """
    by_edges = {frame.covered.edges: frame for frame in frames}
    places = np.array(sorted(by_edges))
    for number, own in enumerate(places):
        others = places[number + 1 : np.searchsorted(places[:, 0], own[2])]
        shared = np.hstack([np.maximum(others[:, :2], own[:2]), np.minimum(others[:, 2:], own[2:])])
        crosses = (shared[:, :2] < shared[:, 2:]).all(axis=1)
        crosses &= (shared != own).any(axis=1) & (shared != others).any(axis=1)
        for other, part in zip(others[crosses], shared[crosses], strict=True):
            if crop(image, tuple(part.tolist())).getbbox():
                by_edges[tuple(own)].field.fail(
                    f"overlaps the region {quoted(by_edges[tuple(other)].name)}, as when Spine "
                    "packs polygons, so sprites would hold pieces of their neighbours",
                    "Use Spine's Texture Unpacker, or pass --rectangles to cut them anyway",
                )
