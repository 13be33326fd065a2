"""Which islands to join, when there are too many or they lie too close to be worth corners."""

from itertools import combinations
from typing import NamedTuple

from packrat_tasks.meshes.rings import Edge, Point, Ring, bounds


class Link(NamedTuple):
    gap: int
    line: Edge


def links_between(islands: list[Ring]) -> list[Link]:
    """The links that join all the islands into one, shortest first."""
    boxes = list(map(bounds, islands))
    pairs = combinations(range(len(islands)), 2)
    groups, links = list(range(len(islands))), []
    for gap, one, other in sorted((_gap(boxes[a], boxes[b]), a, b) for a, b in pairs):
        if (kept := groups[one]) != (joined := groups[other]):
            groups = [kept if group == joined else group for group in groups]
            left, top, right, bottom = boxes[other]
            start = _nearest(islands[one], ((left + right) // 2, (top + bottom) // 2))
            end = _nearest(islands[other], start)
            links.append(Link(gap, (_nearest(islands[one], end), end)))
    return links


def _gap(a: tuple[int, int, int, int], b: tuple[int, int, int, int]) -> int:
    """Between two boxes. It is 0 only if the first holds the second."""
    if a[0] <= b[0] and a[1] <= b[1] and a[2] >= b[2] and a[3] >= b[3]:
        return 0
    return 1 + max(0, a[0] - b[2], b[0] - a[2]) + max(0, a[1] - b[3], b[1] - a[3])


def _nearest(ring: Ring, point: Point) -> Point:
    x, y = point
    distances = [(px - x) * (px - x) + (py - y) * (py - y) for px, py in ring]
    return ring[distances.index(min(distances))]
