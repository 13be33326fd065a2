"""Scaling a frame. The arithmetic is in integers, so every machine gets the same pixels."""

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

_STRIP_PIXELS = 1 << 16  # scaled at a time, so that the sums stay in the processor's cache
_MAX_32_BIT_WEIGHT = (1 << 32) // (256 * 256)  # up to this, sums fit in 32 bits


class _Taps(NamedTuple):
    """A filter for one axis: new pixel `n` sums `weights[:, n]` times the old `indices[:, n]`.

    No weight is negative, and the weights of each new pixel add up to `total`.
    """

    indices: Numbers
    weights: Numbers
    total: int


def resized(
    frame: Image.Image,
    factor: float,
    scale_filter: ScaleFilter,
    parts: Sequence[tuple[Rect, Rect]] = (),
    *,
    keep_hidden_colour: bool = False,
) -> Image.Image:
    """Scale the whole canvas, so that the frames of an animation stay aligned.

    `parts` are pairs of an old and a new rectangle, which together cover the result. If they are
    given, each is scaled separately.
    """
    size = scaled(frame.width, factor), scaled(frame.height, factor)
    if not parts:
        return _to_size(frame, *size, scale_filter, keep_hidden_colour)
    result = Image.new("RGBA", size)
    for old, new in parts:
        part = _to_size(crop(frame, old.edges), *new[2:], scale_filter, keep_hidden_colour)
        result.paste(part, new[:2])
    return result


def with_unit_normals(image: Image.Image) -> Image.Image:
    """Averaging shortens normals. Each operation here is exactly rounded on every machine."""
    pixels = np.array(image)
    vectors = pixels[..., :3].astype(np.int64) - 128
    lengths = np.sqrt((vectors * vectors).sum(axis=2, keepdims=True))
    unit = np.where(lengths < 1, (0, 0, 127), vectors * 127 / np.maximum(lengths, 1))
    pixels[..., :3] = np.floor(unit + 128.5)
    return Image.fromarray(pixels)


def _to_size(
    frame: Image.Image, width: int, height: int, scale_filter: ScaleFilter, keep_hidden_colour: bool
) -> Image.Image:
    if (width, height) == frame.size:
        return frame
    pixels = np.asarray(frame)
    if scale_filter == "nearest":
        rows, columns = _centres(frame.height, height), _centres(frame.width, width)
        return Image.fromarray(pixels[rows // (2 * height)][:, columns // (2 * width)])

    down, across = _taps(frame.height, height), _taps(frame.width, width)
    result = np.empty((height, width, 4), np.uint8)
    step = max(1, _STRIP_PIXELS * height // max(width * height, frame.width * frame.height))
    for strip in (slice(top, top + step) for top in range(0, height, step)):
        indices = down.indices[:, strip]
        first, last = indices[0, 0], indices[-1, -1]
        taps = _Taps(indices - first, down.weights[:, strip], down.total)
        planes = _smoothed(pixels[first : last + 1], taps, across, keep_hidden_colour)
        for channel, plane in enumerate(planes):
            result[strip, :, channel] = plane
    return Image.fromarray(result)


def _smoothed(pixels: Numbers, down: _Taps, across: _Taps, keep_hidden_colour: bool) -> Numbers:
    """Filter rows of RGBA pixels, and return a plane for each channel."""

    def summed(planes: Numbers) -> Numbers:
        if across.weights.shape[1] > planes.shape[2]:  # Columns cost more, so filter them first.
            return _along(_along(planes, across, 2), down, 1)
        return _along(_along(planes, down, 1), across, 2)

    total = down.total * across.total
    dtype = np.uint32 if total <= _MAX_32_BIT_WEIGHT else np.uint64
    planes: Numbers = pixels.transpose(2, 0, 1).astype(dtype, order="C")
    hidden = _rounded(summed(planes[:3]), total) if keep_hidden_colour else None
    # Colours are weighted by alpha, so that transparent pixels leave no fringe.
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
    sums: Numbers = planes.take(taps.indices[0], axis) * weights[0]
    for indices, weight in zip(taps.indices[1:], weights[1:], strict=True):
        sums += planes.take(indices, axis) * weight
    return sums


@lru_cache(256)
def _taps(old: int, count: int) -> _Taps:
    """To shrink, average the area that each new pixel covers. To enlarge, interpolate linearly."""
    if count < old:
        starts = np.arange(count, dtype=np.int64) * old  # in units of 1 / count
        indices = starts // count + np.arange(-(-old // count) + 1)[:, None]
        ends = np.minimum(starts + old, (indices + 1) * count)
        weights, total = np.maximum(ends - np.maximum(starts, indices * count), 0), old
    else:
        before, part = np.divmod(_centres(old, count) - count, 2 * count)
        indices = np.stack([before, before + 1])
        weights, total = np.stack([2 * count - part, part]), 2 * count
    used, common = weights.any(axis=1), gcd(total, int(np.gcd.reduce(weights, axis=None)))
    weights = (weights[used] // common).astype(np.uint32)
    return _Taps(indices[used].clip(0, old - 1), weights, total // common)


def _centres(old: int, count: int) -> Numbers:
    """Where the new pixels' centres lie among the old, in units of 1 / (2 * count)."""
    return (2 * np.arange(count, dtype=np.int64) + 1) * old


def _rounded(total: Numbers, weight: Numbers | int) -> Numbers:
    return (total + weight // 2) // weight
