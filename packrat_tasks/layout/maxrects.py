"""A placer that takes sizes strictly in order and puts each as low as it will go.

It keeps every maximal empty rectangle, so unlike a skyline it can go back to a hole. That is many
times slower, and pays where a few big pictures come with a tail of small ones.
"""

from collections.abc import Sequence
from typing import TypeAlias

from packrat_tasks.layout.placer import Outcome, Pose
from packrat_tasks.layout.sheet import Run, Sheet

_Edges: TypeAlias = tuple[int, int, int, int]
"""A rectangle's left, top, right and bottom."""


class MaxRects:
    """Of all the empty rectangles and a size's poses, takes the pair that ends at the least y."""

    def __init__(self, counts: Sequence[int], order: Sequence[Pose]) -> None:
        self.counts = counts
        self.poses: dict[int, list[Pose]] = {}
        for pose in order:
            self.poses.setdefault(pose[3], []).append(pose)
        self.least = min(pose[0] for pose in order), min(pose[1] for pose in order)

    def fill(self, width: int, height: int) -> Outcome:
        left = list(self.counts)
        empty = [(0, 0, width, height)]
        runs: list[Run] = []
        area = steps = 0
        for number, poses in self.poses.items():
            while left[number]:
                steps += 1 + len(empty) // 10
                options = [
                    (y + h, x, y, w, right, size)
                    for w, h, size, _ in poses
                    for x, y, right, bottom in empty
                    if right - x >= w and bottom - y >= h
                ]
                if not options:
                    break
                bottom, x, y, w, right, size = min(options)
                count = min(left[number], (right - x) // w)
                left[number] -= count
                area += size.area * count
                runs.append((size, x, y, w, bottom - y, count))
                steps += 7 + len(empty) // 6
                empty = _carve(empty, (x, y, x + w * count, bottom), *self.least)
        return Outcome(Sheet(runs, area), left, steps)


def _carve(empty: list[_Edges], taken: _Edges, least_width: int, least_height: int) -> list[_Edges]:
    """The maximal empty rectangles that remain, less those too thin for any pose."""
    left, top, right, bottom = taken
    apart, touching, parts = [], [], []
    for edges in empty:
        x0, y0, x1, y1 = edges
        if y1 < top or x0 > right or x1 < left or y0 > bottom:
            apart.append(edges)
        elif y1 == top or x0 == right or x1 == left or y0 == bottom:
            touching.append(edges)
        else:
            if left - x0 >= least_width:
                parts.append((x0, y0, left, y1))
            if x1 - right >= least_width:
                parts.append((right, y0, x1, y1))
            if top - y0 >= least_height:
                parts.append((x0, y0, x1, top))
            if y1 - bottom >= least_height:
                parts.append((x0, bottom, x1, y1))
    # A part touches what was taken, so only a larger rectangle that does too can contain it.
    parts.sort(key=lambda part: part[0] + part[1] - part[2] - part[3])
    for part in parts:
        x0, y0, x1, y1 = part
        for other in touching:
            if other[0] <= x0 and other[1] <= y0 and other[2] >= x1 and other[3] >= y1:
                break
        else:
            touching.append(part)
    return apart + touching
