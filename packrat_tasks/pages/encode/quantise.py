"""Choosing a palette for a page of many colours, and the entries that stand for each colour.

A colour's *look* is a point whose distance from another is how far they differ when drawn on
black and on white. So a faint pixel's hue counts for little, and few entries are spent on it.
"""

from typing import NamedTuple

import numpy as np

from packrat_tasks.model.settings import Alpha, Effort
from packrat_tasks.pages.encode.clusters import REACH, Ints, means, nearest, rounded, split, thinned

ENTRIES = 256
SHARES = 16
_CLEAR_ENTRIES = 16  # for colours under alpha 0, which show only through filtering
_ROUNDS = {"fast": 2, "normal": 10, "best": 40}
_POINTS = {"fast": 1 << 13, "normal": 1 << 15, "best": 1 << 17}
_WIDEST_MIX = 8 * 56  # entries whose looks lie further apart would dither into speckles
_ALPHA_MIDDLE = 892  # half of 7 * 255


class Quantised(NamedTuple):
    """Rows of RGBA and, for each colour of the page, how to draw it with them."""

    palette: Ints
    entry: Ints  # the nearest
    other: Ints  # the entry to dither it with
    share: Ints  # of every `SHARES` pixels, how many take `other`


def quantise(colours: Ints, counts: Ints, dither: bool, effort: Effort, alpha: Alpha) -> Quantised:
    """`colours` are distinct rows of RGBA in order of alpha. Clear and opaque ones stay so."""
    premultiplied = alpha == "premultiply"
    clear = int(np.count_nonzero(colours[:, 3] == 0))
    if not clear:
        return _reduced(colours, counts, ENTRIES, dither, effort, premultiplied)
    uncovered = colours[:clear] | np.array([0, 0, 0, 255], np.uint8)
    room = ENTRIES - (len(colours) - clear)
    if alpha != "auto" or room < 1:  # Colour that nobody asked for makes no exact page lossy.
        room = max(_CLEAR_ENTRIES, room)
    hidden = _reduced(uncovered, counts[:clear], room, False, "fast", premultiplied)
    hidden.palette[:, 3] = 0
    if clear == len(colours):
        return hidden
    taken = len(hidden.palette)
    seen = _reduced(colours[clear:], counts[clear:], ENTRIES - taken, dither, effort, premultiplied)
    seen = seen._replace(entry=seen.entry + taken, other=seen.other + taken)
    return Quantised(*map(np.concatenate, zip(hidden, seen, strict=True)))


def _reduced(
    colours: Ints, counts: Ints, room: int, dither: bool, effort: Effort, premultiplied: bool
) -> Quantised:
    """As `quantise`, for colours that are not clear and a palette of at most `room` entries."""
    unmixed = np.zeros(len(colours), np.uint8)
    if len(colours) <= room:
        own = np.arange(len(colours), dtype=np.uint8)
        return Quantised(colours.copy(), own, own, unmixed)
    looks = _looks(colours, premultiplied)
    sheer = int(np.count_nonzero(colours[:, 3] < 255))
    palette = _palette(looks, counts, sheer, room, effort, premultiplied)
    centres = _looks(palette, premultiplied)
    entry = _match(looks, sheer, centres)
    if not dither:
        return Quantised(palette, entry, entry, unmixed)
    error = looks - centres[entry]
    other = _match((looks + 2 * error).clip(-REACH, REACH), sheer, centres, but=entry)
    step = centres[other] - centres[entry]
    length = (step * step).sum(axis=1)
    share = rounded(SHARES * (error * step).sum(axis=1), np.maximum(length, 1))
    share[length > _WIDEST_MIX**2] = 0
    return Quantised(palette, entry, other, share.clip(0, SHARES).astype(np.uint8))


def _palette(
    looks: Ints, counts: Ints, sheer: int, room: int, effort: Effort, premultiplied: bool
) -> Ints:
    """The first `sheer` looks are not opaque. A cluster that holds any other is made opaque."""
    parts = [
        thinned(looks[part], counts[part], _POINTS[effort])
        for part in (slice(sheer), slice(sheer, None))
    ]
    sheer = len(parts[0][0])
    points, weights = (np.concatenate(each, dtype=np.int64) for each in zip(*parts, strict=True))

    def entries(labels: Ints) -> Ints:
        centres, _ = means(points, weights, labels)
        opaque = np.isin(np.flatnonzero(np.bincount(labels)), labels[sheer:])
        centres[opaque, 3] = 7 * 255 - _ALPHA_MIDDLE
        return _in_order(_colours(centres, premultiplied))

    palette = entries(split(points, weights, room))
    for _ in range(_ROUNDS[effort]):
        palette = entries(_match(points, sheer, _looks(palette, premultiplied)))
    return palette


def _match(looks: Ints, sheer: int, centres: Ints, but: Ints | None = None) -> Ints:
    """Each look's nearest centre; past the first `sheer` looks, its nearest opaque one."""
    found = [nearest(looks[:sheer], centres, None if but is None else but[:sheer])]
    if sheer < len(looks):
        first = int(centres[:, 3].argmax())
        spared = None if but is None else but[sheer:] - first
        found.append(nearest(looks[sheer:], centres[first:], spared) + first)
    return np.concatenate(found)


def _in_order(palette: Ints) -> Ints:
    """By alpha, then by brightness, so that like colours have like indices."""
    distinct = np.unique(palette, axis=0)
    return distinct[np.lexsort((distinct[:, :3] @ np.array([2, 5, 1]), distinct[:, 3]))]


def _looks(colours: Ints, premultiplied: bool) -> Ints:
    """Eight times: the colour as drawn on mid-grey, less that grey; and 7/8 of its alpha."""
    looks = colours.astype(np.int32)
    rgb, alpha = looks[:, :3], looks[:, 3:]
    light = 8 * np.minimum(rgb, alpha) if premultiplied else rounded(8 * rgb * alpha, 255)
    looks[:, :3], looks[:, 3:] = light - 4 * alpha, 7 * alpha - _ALPHA_MIDDLE
    return looks


def _colours(looks: Ints, premultiplied: bool) -> Ints:
    alpha = rounded(looks[:, 3:] + _ALPHA_MIDDLE, 7)
    light = (looks[:, :3] + 4 * alpha).clip(0, 8 * alpha)
    rgb = rounded(light, 8) if premultiplied else rounded(255 * light, 8 * alpha)
    return np.hstack([rgb, alpha]).astype(np.uint8)
