"""A frame at another size. The arithmetic is in integers, so all machines get the same pixels."""

from collections.abc import Sequence
from functools import lru_cache
from math import gcd
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from packrat_tasks.base.raster import crop
from packrat_tasks.model.geometry import Rect, scaled
from packrat_tasks.model.settings import ScaleFilter

Numbers = NDArray[np.integer[Any]]

_STRETCH_PIXELS = 1 << 16  # scaled at a time, so that the sums stay in the processor's cache
_MOST_NARROW_WEIGHT = (1 << 32) // (256 * 256)  # up to this, sums fit in 32 bits


class _Taps(NamedTuple):
    """Along one axis, new pixel `n` is the sum of `weights[:, n]` times the old at `places[:, n]`.

    No weight is negative, and those of each new pixel add up to `total`.
    """

    places: Numbers
    weights: Numbers
    total: int


def resized(
    frame: Image.Image,
    factor: float,
    how: ScaleFilter,
    parts: Sequence[tuple[Rect, Rect]] = (),
    *,
    keep_hidden_colour: bool = False,
) -> Image.Image:
    """Scale the whole canvas, so that the frames of an animation stay in register.

    With `parts`, which cover the result, each is scaled from one rectangle to the other instead.
    """
    size = scaled(frame.width, factor), scaled(frame.height, factor)
    if not parts:
        return _to_size(frame, *size, how, keep_hidden_colour)
    result = Image.new("RGBA", size)
    for old, new in parts:
        result.paste(_to_size(crop(frame, old.edges), *new[2:], how, keep_hidden_colour), new[:2])
    return result


def _to_size(
    frame: Image.Image, width: int, height: int, how: ScaleFilter, keep_hidden_colour: bool
) -> Image.Image:
    if (width, height) == frame.size:
        return frame
    pixels = np.asarray(frame)
    if how == "nearest":
        rows, columns = _centres(frame.height, height), _centres(frame.width, width)
        return Image.fromarray(pixels[rows // (2 * height)][:, columns // (2 * width)])

    down, across = _taps(frame.height, height), _taps(frame.width, width)
    result = np.empty((height, width, 4), np.uint8)
    step = max(1, _STRETCH_PIXELS * height // max(width * height, frame.width * frame.height))
    for stretch in (slice(top, top + step) for top in range(0, height, step)):
        places = down.places[:, stretch]
        first, last = places[0, 0], places[-1, -1]
        taps = _Taps(places - first, down.weights[:, stretch], down.total)
        planes = _smoothed(pixels[first : last + 1], taps, across, keep_hidden_colour)
        for channel, plane in enumerate(planes):
            result[stretch, :, channel] = plane
    return Image.fromarray(result)


def _smoothed(pixels: Numbers, down: _Taps, across: _Taps, keep_hidden_colour: bool) -> Numbers:
    """From rows of RGBA pixels to a plane for each channel."""

    def summed(planes: Numbers) -> Numbers:
        if across.weights.shape[1] > planes.shape[2]:  # Columns cost more, so take the fewer rows.
            return _along(_along(planes, across, 2), down, 1)
        return _along(_along(planes, down, 1), across, 2)

    total = down.total * across.total
    kind = np.uint32 if total <= _MOST_NARROW_WEIGHT else np.uint64
    planes: Numbers = pixels.transpose(2, 0, 1).astype(kind, order="C")
    hidden = _rounded(summed(planes[:3]), total) if keep_hidden_colour else None
    # Colours count by their alpha, so whatever lies under clear pixels leaves no rim.
    planes[:3] *= planes[3]
    sums = summed(planes)
    coverage = sums[3]
    sums[:3] = _rounded(sums[:3], np.maximum(coverage, 1))
    if hidden is not None:
        np.copyto(sums[:3], hidden, where=coverage == 0)
    sums[3] = _rounded(coverage, total)
    return sums


def _along(planes: Numbers, taps: _Taps, axis: int) -> Numbers:
    weights = taps.weights[..., None] if axis == 1 else taps.weights
    sums: Numbers = planes.take(taps.places[0], axis) * weights[0]
    for places, weight in zip(taps.places[1:], weights[1:], strict=True):
        sums += planes.take(places, axis) * weight
    return sums


@lru_cache(256)
def _taps(old: int, count: int) -> _Taps:
    """Fewer pixels take the mean of the area that each covers; more are interpolated linearly."""
    if count < old:
        starts = np.arange(count, dtype=np.int64) * old  # in units of 1 / count
        places = starts // count + np.arange(-(-old // count) + 1)[:, None]
        ends = np.minimum(starts + old, (places + 1) * count)
        weights, total = np.maximum(ends - np.maximum(starts, places * count), 0), old
    else:
        before, part = np.divmod(_centres(old, count) - count, 2 * count)
        places = np.stack([before, before + 1])
        weights, total = np.stack([2 * count - part, part]), 2 * count
    used, common = weights.any(axis=1), gcd(total, int(np.gcd.reduce(weights, axis=None)))
    weights = (weights[used] // common).astype(np.uint32)
    return _Taps(places[used].clip(0, old - 1), weights, total // common)


def _centres(old: int, count: int) -> Numbers:
    """Where the new pixels' centres lie among the old, in units of 1 / (2 * count)."""
    return (2 * np.arange(count, dtype=np.int64) + 1) * old


def _rounded(total: Numbers, weight: Numbers | int) -> Numbers:
    return (total + weight // 2) // weight
