"""Weighted k-means in integers, so that every machine finds the same clusters.

Points have four coordinates, each within `MAX_COORDINATE` of zero. Floats are used only for
integers that they hold exactly, so neither the order of a sum nor a fused multiply matters.
"""

import heapq
from typing import Any

import numpy as np
from numpy.typing import NDArray

MAX_COORDINATE = 1020  # `nearest` sums at most 12 times its square, below float32's 2**24.
_BLOCK = 200  # points at a time: few enough for the processor's cache, and for one BLAS thread
_SAMPLES = 1 << 18

Ints = NDArray[np.integer[Any]]


def nearest(points: Ints, centres: Ints, exclude: Ints | None = None) -> Ints:
    """The index of each point's nearest centre, other than its own one in `exclude`."""
    terms = np.vstack([-2 * centres.T, (centres * centres).sum(axis=1)]).astype(np.float32)
    found = np.empty(len(points), np.uint8)
    rows = np.ones((_BLOCK, 5), np.float32)
    for start in range(0, len(points), _BLOCK):
        block = slice(start, start + _BLOCK)
        count = len(found[block])
        rows[:count, :4] = points[block]
        distances = rows[:count] @ terms  # squared, minus the point's own square
        if exclude is not None:
            distances[np.arange(count), exclude[block]] = np.inf
        found[block] = distances.argmin(axis=1)
    return found


def means(points: Ints, weights: Ints, labels: Ints) -> tuple[Ints, Ints]:
    """The rounded mean and the weight of each cluster that has points, in order of label."""
    totals = np.bincount(labels, weights).astype(np.int64)
    sums = np.stack([np.bincount(labels, weights * axis) for axis in points.T], axis=1)
    used = totals > 0
    return rounded(sums[used].astype(np.int64), totals[used, None]), totals[used]


def thinned(points: Ints, weights: Ints, most: int) -> tuple[Ints, Ints]:
    """Reduce the points to at most `most`, by merging those in the same cell of a grid."""
    if len(points) > _SAMPLES:  # Sample evenly by weight first, as the grid is slower.
        ends = weights.cumsum()
        thresholds = np.arange(0, ends[-1], ends[-1] // _SAMPLES)
        picked, weights = np.unique(ends.searchsorted(thresholds, "right"), return_counts=True)
        points, weights = points[picked], weights * (thresholds[1] - thresholds[0])
    side = 4
    while len(points) > most:
        cells = ((points + MAX_COORDINATE) // side).astype(np.uint16, order="C").view(np.uint64)
        points, weights = means(points, weights, np.unique(cells[:, 0], return_inverse=True)[1])
        side *= 2
    return points, weights


def split(points: Ints, weights: Ints, count: int) -> Ints:
    """Label up to `count` clusters, by repeating whichever split removes the most error."""
    labels = np.zeros(len(points), np.intp)
    splits: list[tuple[int, int, Ints, Ints]] = []

    def consider(members: Ints) -> None:
        if len(members) == 1:
            return
        gain, is_far = _best_split(points[members], weights[members])
        if gain:
            heapq.heappush(splits, (-gain, int(members[0]), members[~is_far], members[is_far]))

    consider(np.arange(len(points)))
    for label in range(1, count):
        if not splits:
            break
        *_, kept, moved = heapq.heappop(splits)
        labels[moved] = label
        consider(kept)
        consider(moved)
    return labels


def rounded(dividend: Ints, divisor: Ints | int) -> Ints:
    return (dividend + divisor // 2) // divisor


def _best_split(points: Ints, weights: Ints) -> tuple[int, NDArray[np.bool_]]:
    """The squared error that splitting a cluster removes, and which points form the far half."""
    offsets = points - rounded(weights @ points, int(weights.sum()))
    along = offsets[:, (weights @ (offsets * offsets)).argmax()]
    is_far = along > 0 if along.max() > 0 else along == 0
    best = 0, is_far
    for _ in range(3):  # Each round tilts the split from that axis towards the cluster's own.
        halves = weights * ~is_far, weights * is_far
        totals = [int(half.sum()) for half in halves]
        if not all(totals):
            break
        near, far = rounded(halves[0] @ points, totals[0]), rounded(halves[1] @ points, totals[1])
        best = int((far - near) @ (far - near)) * totals[0] * totals[1] // sum(totals), is_far
        is_far = points @ (2 * (far - near)) > far @ far - near @ near
        if (is_far == best[1]).all():
            break
    return best
