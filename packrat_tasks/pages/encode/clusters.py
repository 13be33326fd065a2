"""Weighted k-means in whole numbers, so that every machine finds the same clusters.

Points have four coordinates, each within `REACH` of zero. Floats hold only integers that they can
hold exactly, so neither the order of a sum nor a fused multiply changes a result.
"""

import heapq
from typing import Any

import numpy as np
from numpy.typing import NDArray

REACH = 1020  # 3 * 4 * REACH**2, the most that `nearest` sums, is below float32's 2**24
_BLOCK = 200  # points at a time: few enough for the processor's cache, and for one BLAS thread
_SAMPLES = 1 << 18

Ints = NDArray[np.integer[Any]]


def nearest(points: Ints, centres: Ints, but: Ints | None = None) -> Ints:
    """The first of each point's nearest centres, leaving out the one that `but` gives it."""
    terms = np.vstack([-2 * centres.T, (centres * centres).sum(axis=1)]).astype(np.float32)
    found = np.empty(len(points), np.uint8)
    rows = np.ones((_BLOCK, 5), np.float32)
    for start in range(0, len(points), _BLOCK):
        block = slice(start, start + _BLOCK)
        count = len(found[block])
        rows[:count, :4] = points[block]
        distances = rows[:count] @ terms  # squared, less the point's own square
        if but is not None:
            distances[np.arange(count), but[block]] = np.inf
        found[block] = distances.argmin(axis=1)
    return found


def means(points: Ints, weights: Ints, labels: Ints) -> tuple[Ints, Ints]:
    """The rounded mean and the weight of each cluster that has points, in order of label."""
    totals = np.bincount(labels, weights).astype(np.int64)
    sums = np.stack([np.bincount(labels, weights * axis) for axis in points.T], axis=1)
    used = totals > 0
    return rounded(sums[used].astype(np.int64), totals[used, None]), totals[used]


def thinned(points: Ints, weights: Ints, most: int) -> tuple[Ints, Ints]:
    """At most so many points: those that share a cell of a fine enough grid become one."""
    if len(points) > _SAMPLES:  # Evenly spaced by weight, which is quicker than the grid.
        ends = weights.cumsum()
        marks = np.arange(0, ends[-1], ends[-1] // _SAMPLES)
        picked, weights = np.unique(ends.searchsorted(marks, "right"), return_counts=True)
        points, weights = points[picked], weights * (marks[1] - marks[0])
    side = 4
    while len(points) > most:
        cells = ((points + REACH) // side).astype(np.uint16, order="C").view(np.uint64)
        points, weights = means(points, weights, np.unique(cells[:, 0], return_inverse=True)[1])
        side *= 2
    return points, weights


def split(points: Ints, weights: Ints, count: int) -> Ints:
    """Label at most `count` clusters, each time making the cut that removes the most error."""
    labels = np.zeros(len(points), np.intp)
    cuts: list[tuple[int, int, Ints, Ints]] = []

    def consider(members: Ints) -> None:
        if len(members) == 1:
            return
        gain, beyond = _cut(points[members], weights[members])
        if gain:
            heapq.heappush(cuts, (-gain, int(members[0]), members[~beyond], members[beyond]))

    consider(np.arange(len(points)))
    for label in range(1, count):
        if not cuts:
            break
        *_, kept, moved = heapq.heappop(cuts)
        labels[moved] = label
        consider(kept)
        consider(moved)
    return labels


def rounded(dividend: Ints, divisor: Ints | int) -> Ints:
    return (dividend + divisor // 2) // divisor


def _cut(points: Ints, weights: Ints) -> tuple[int, NDArray[np.bool_]]:
    """The squared error that halving a cluster removes, and which points make the far half."""
    offsets = points - rounded(weights @ points, int(weights.sum()))
    along = offsets[:, (weights @ (offsets * offsets)).argmax()]
    beyond = along > 0 if along.max() > 0 else along == 0
    best = 0, beyond
    for _ in range(3):  # Each round turns the cut from that axis towards the cluster's own.
        halves = weights * ~beyond, weights * beyond
        stay, go = (int(half.sum()) for half in halves)
        if not stay or not go:
            break
        near, far = rounded(halves[0] @ points, stay), rounded(halves[1] @ points, go)
        best = int((far - near) @ (far - near)) * stay * go // (stay + go), beyond
        beyond = points @ (2 * (far - near)) > far @ far - near @ near
        if (beyond == best[1]).all():
            break
    return best
