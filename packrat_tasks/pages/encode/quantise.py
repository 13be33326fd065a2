"""Choosing a palette for a page that has too many colours, and an entry for each colour.

Colours are compared as *points*. The distance between two points is how much the colours differ
when drawn on black and on white. So a faint pixel's hue matters little, and gets few entries.
"""

from typing import NamedTuple

import numpy as np

from packrat_tasks.model.settings import Alpha, Effort
from packrat_tasks.pages.encode.clusters import (
    MAX_COORDINATE,
    Ints,
    means,
    nearest,
    rounded,
    split,
    thinned,
)

ENTRIES = 256
SHARES = 16
_CLEAR_ENTRIES = 16  # for the colours of transparent pixels, which only filtering shows
_ROUNDS = {"fast": 2, "normal": 10, "best": 40}
_POINTS = {"fast": 1 << 13, "normal": 1 << 15, "best": 1 << 17}
_MAX_DITHER_DISTANCE = 8 * 56  # Dithering between entries further apart would show speckles.
_ALPHA_MIDDLE = 892  # half of 7 * 255


class Quantised(NamedTuple):
    """A palette as rows of RGBA, and how to draw each of the page's colours with it."""

    palette: Ints
    entry: Ints  # the nearest
    other: Ints  # the entry to dither it with
    share: Ints  # of every `SHARES` pixels, how many take `other`


def quantise(colours: Ints, counts: Ints, dither: bool, effort: Effort, alpha: Alpha) -> Quantised:
    """`colours` are distinct RGBA rows sorted by alpha. Alpha 0 and alpha 255 stay exact."""
    premultiplied = alpha == "premultiply"
    clear = int(np.count_nonzero(colours[:, 3] == 0))
    if not clear:
        return _reduced(colours, counts, ENTRIES, dither, effort, premultiplied)
    as_opaque = colours[:clear] | np.array([0, 0, 0, 255], np.uint8)
    size = ENTRIES - (len(colours) - clear)
    if alpha != "auto" or size < 1:  # Colour that `auto` added must not make a page lossy.
        size = max(_CLEAR_ENTRIES, size)
    hidden = _reduced(as_opaque, counts[:clear], size, False, "fast", premultiplied)
    hidden.palette[:, 3] = 0
    if clear == len(colours):
        return hidden
    taken = len(hidden.palette)
    size = ENTRIES - taken
    visible = _reduced(colours[clear:], counts[clear:], size, dither, effort, premultiplied)
    visible = visible._replace(entry=visible.entry + taken, other=visible.other + taken)
    return Quantised(*map(np.concatenate, zip(hidden, visible, strict=True)))


def _reduced(
    colours: Ints, counts: Ints, size: int, dither: bool, effort: Effort, premultiplied: bool
) -> Quantised:
    """Like `quantise`, for visible colours and a palette of at most `size` entries."""
    unmixed = np.zeros(len(colours), np.uint8)
    if len(colours) <= size:
        own = np.arange(len(colours), dtype=np.uint8)
        return Quantised(colours.copy(), own, own, unmixed)
    points = _to_points(colours, premultiplied)
    translucent = int(np.count_nonzero(colours[:, 3] < 255))
    palette = _palette(points, counts, translucent, size, effort, premultiplied)
    centres = _to_points(palette, premultiplied)
    entry = _match(points, translucent, centres)
    if not dither:
        return Quantised(palette, entry, entry, unmixed)
    error = points - centres[entry]
    overshot = (points + 2 * error).clip(-MAX_COORDINATE, MAX_COORDINATE)
    other = _match(overshot, translucent, centres, exclude=entry)
    step = centres[other] - centres[entry]
    length = (step * step).sum(axis=1)
    share = rounded(SHARES * (error * step).sum(axis=1), np.maximum(length, 1))
    share[length > _MAX_DITHER_DISTANCE**2] = 0
    return Quantised(palette, entry, other, share.clip(0, SHARES).astype(np.uint8))


def _palette(
    points: Ints, counts: Ints, translucent: int, size: int, effort: Effort, premultiplied: bool
) -> Ints:
    """The first `translucent` points are not opaque. A cluster with any other is made opaque."""
    parts = [
        thinned(points[part], counts[part], _POINTS[effort])
        for part in (slice(translucent), slice(translucent, None))
    ]
    translucent = len(parts[0][0])
    points, weights = (np.concatenate(each, dtype=np.int64) for each in zip(*parts, strict=True))

    def entries(labels: Ints) -> Ints:
        centres, _ = means(points, weights, labels)
        opaque = np.isin(np.flatnonzero(np.bincount(labels)), labels[translucent:])
        centres[opaque, 3] = 7 * 255 - _ALPHA_MIDDLE
        return _sorted(_to_colours(centres, premultiplied))

    palette = entries(split(points, weights, size))
    for _ in range(_ROUNDS[effort]):
        palette = entries(_match(points, translucent, _to_points(palette, premultiplied)))
    return palette


def _match(points: Ints, translucent: int, centres: Ints, exclude: Ints | None = None) -> Ints:
    """Each point's nearest centre. An opaque point gets the nearest opaque centre."""
    excluded = None if exclude is None else exclude[:translucent]
    found = [nearest(points[:translucent], centres, excluded)]
    if translucent < len(points):
        first = int(centres[:, 3].argmax())
        excluded = None if exclude is None else exclude[translucent:] - first
        found.append(nearest(points[translucent:], centres[first:], excluded) + first)
    return np.concatenate(found)


def _sorted(palette: Ints) -> Ints:
    """Sort by alpha and then by brightness, so that similar colours have similar indices."""
    distinct = np.unique(palette, axis=0)
    return distinct[np.lexsort((distinct[:, :3] @ np.array([2, 5, 1]), distinct[:, 3]))]


def _to_points(colours: Ints, premultiplied: bool) -> Ints:
    """A point is the colour drawn on mid-grey minus that grey, and 7/8 of alpha, all times 8."""
    points = colours.astype(np.int32)
    rgb, alpha = points[:, :3], points[:, 3:]
    light = 8 * np.minimum(rgb, alpha) if premultiplied else rounded(8 * rgb * alpha, 255)
    points[:, :3], points[:, 3:] = light - 4 * alpha, 7 * alpha - _ALPHA_MIDDLE
    return points


def _to_colours(points: Ints, premultiplied: bool) -> Ints:
    alpha = rounded(points[:, 3:] + _ALPHA_MIDDLE, 7)
    light = (points[:, :3] + 4 * alpha).clip(0, 8 * alpha)
    rgb = rounded(light, 8) if premultiplied else rounded(255 * light, 8 * alpha)
    return np.hstack([rgb, alpha]).astype(np.uint8)
