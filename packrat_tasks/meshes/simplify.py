"""Taking corners out of rings. Every change only adds area, so the art stays covered."""

from heapq import heapify, heappop, heappush
from itertools import product

from packrat_tasks.meshes.rings import Point, Ring, bounds, doubled_area, touches
from packrat_tasks.model.geometry import Size

# The kinds of change, and the order in which those of one cost are made.
_DROP, _PLACED, _MERGE, _FILL = range(4)
_NEAR = list(product((0, 1), repeat=2))
_FURTHER = list(product(range(-2, 4), repeat=2))

_Change = tuple[int, int, int, int]  # twice the area that it adds, its kind, corner and version


def smoothed(ring: Ring, tolerance: int) -> Ring:
    """Fill the steps between pixels, and any dent of up to half `tolerance` more, in one pass."""
    kept = [(*ring[0], 0)]  # each with twice the area filled along the edge that leads to it
    bx, by, before = kept[0]
    for cx, cy in ring[1:] + ring[:1]:
        filled = 0
        while len(kept) > 1:
            ax, ay, earlier = kept[-2]
            dx, dy = cx - ax, cy - ay
            dent = (by - ay) * dx - (bx - ax) * dy
            if dent < 0 or (dent and before + filled + dent > tolerance + abs(dx) + abs(dy)):
                break
            filled += before + dent
            del kept[-1]
            bx, by, before = ax, ay, earlier
        bx, by, before = last = cx, cy, filled
        kept.append(last)
    return [(x, y) for x, y, _ in kept[:-1]]


def simplified(rings: list[Ring], most: int, size: Size, *, is_careful: bool) -> list[Ring] | None:
    """Make the cheapest change until `most` corners are left. None if the changes run out.

    The rings may come to cross, unless it `is_careful`, which is slower.
    """
    shape = _Shape(rings, size)
    return shape.rings() if shape.reduce(most, is_careful) else None


class _Shape:
    """Corners go by number. A change drops a hollow corner, merges two into one, or fills a hole.

    Two corners merge where the edges on either side of them would meet. Finding a whole-number
    point there is put off until that change is the cheapest.
    """

    def __init__(self, rings: list[Ring], size: Size) -> None:
        self._size = size
        self._points = [point for ring in rings for point in ring]
        self._counts = list(map(len, rings))
        self._ring_of = [number for number, ring in enumerate(rings) for _ in ring]
        self._versions = [0] * len(self._points)  # -1 once a corner is gone
        self._after: list[int] = []
        self._before: list[int] = []
        self._changes: list[_Change] = []
        self._edges: dict[int, tuple[int, int, int, int]] = {}  # from each corner that is left
        for number, ring in enumerate(rings):
            own = list(range(len(self._after), len(self._after) + len(ring)))
            self._after += own[1:] + own[:1]
            self._before += own[-1:] + own[:-1]
            if len(rings) > 1 and (area := doubled_area(ring)) < 0:
                # As a triangle it would keep about half its area, for three corners.
                self._changes.append((-area // 6, _FILL, number, 0))
        heapify(self._changes)
        self._offer(range(len(self._points)))

    def rings(self) -> list[Ring]:
        rings = []
        for number, count in enumerate(self._counts):
            if count:
                at, ring = self._corners(number)[0], []
                for _ in range(count):
                    ring.append(self._points[at])
                    at = self._after[at]
                rings.append(ring)
        return rings

    def reduce(self, most: int, is_careful: bool) -> bool:
        points, after, before, versions = self._points, self._after, self._before, self._versions
        changes, counts, ring_of = self._changes, self._counts, self._ring_of
        left, places = len(points), dict[int, Point]()
        while changes and (left > most or not changes[0][0]):
            cost, kind, b, version = heappop(changes)
            if kind == _FILL:
                for corner in self._corners(b):
                    versions[corner] = -1
                    del self._edges[corner]
                left, counts[b] = left - counts[b], 0
                continue
            if versions[b] != version or counts[ring_of[b]] == 3:
                continue
            a, c = before[b], after[b]
            if kind == _MERGE:
                if not (found := self._meeting_point(a, b, c, after[c])):
                    continue
                places[b] = found[1]
                if found[0] > cost:
                    heappush(changes, (found[0], _PLACED, b, version))
                    continue
            if kind == _DROP:
                if is_careful and self._is_blocked(a, c, []):
                    continue
                moved: tuple[int, ...] = (before[a], a, c)
            else:
                if is_careful and self._is_blocked(a, after[c], [places[b]]):
                    continue
                points[c] = places[b]
                moved = (before[a], a, c, after[c])
            after[a], before[c], versions[b] = c, a, -1
            counts[ring_of[b]] -= 1
            del self._edges[b]
            left -= 1
            self._offer(moved)
        return left <= most

    def _corners(self, ring: int) -> list[int]:
        return [corner for corner in self._edges if self._ring_of[corner] == ring]

    def _offer(self, corners: range | tuple[int, ...]) -> None:
        """List the changes at these corners, in place of those listed before."""
        points, after, before, versions = self._points, self._after, self._before, self._versions
        changes, edges = self._changes, self._edges
        for b in corners:
            version = versions[b] = versions[b] + 1
            c = after[b]
            ax, ay = points[before[b]]
            bx, by = points[b]
            cx, cy = points[c]
            dx, dy = points[after[c]]
            edges[b] = bx, by, cx, cy
            ux, uy, vx, vy = bx - ax, by - ay, cx - bx, cy - by
            wx, wy = dx - cx, dy - cy
            first, second, whole = ux * vy - uy * vx, vx * wy - vy * wx, ux * wy - uy * wx
            if first <= 0:
                heappush(changes, (-first, _DROP, b, version))
                if second > 0 > first and whole < first:
                    heappush(changes, (first * second // whole + 1, _MERGE, b, version))
            elif (second > 0 and whole > 0) or whole < second < 0:
                heappush(changes, (first * second // whole + 1, _MERGE, b, version))

    def _meeting_point(self, a: int, b: int, c: int, d: int) -> tuple[int, Point] | None:
        """The cheapest point to take the place of `b` and `c`, after its cost."""
        points, (width, height) = self._points, self._size
        (ax, ay), (bx, by), (cx, cy), (dx, dy) = points[a], points[b], points[c], points[d]
        ux, uy, vx, vy, wx, wy = bx - ax, by - ay, cx - bx, cy - by, dx - cx, dy - cy
        second, whole = vx * wy - vy * wx, ux * wy - uy * wx
        left, top = bx + ux * second // whole, by + uy * second // whole
        if not (-1 <= left <= width and -1 <= top <= height):
            return None
        best = None
        for steps in (_NEAR, _FURTHER):
            for across, down in steps:
                x, y = left + across, top + down
                if (
                    (one := uy * (x - bx) - ux * (y - by)) >= 0
                    and (two := wy * (x - cx) - wx * (y - cy)) >= 0
                    and (three := vy * (x - bx) - vx * (y - by)) >= 0
                    and 0 <= x <= width
                    and 0 <= y <= height
                    and (best is None or one + two + three < best[0])
                ):
                    best = one + two + three, (x, y)
            if best:
                break
        return best

    def _is_blocked(self, first: int, last: int, between: list[Point]) -> bool:
        """Whether new edges from `first` to `last` would touch any but those they replace."""
        points, after, before = self._points, self._after, self._before
        path = [points[first], *between, points[last]]
        left, top, right, bottom = bounds(path)
        replaced = first, after[first], before[last]
        near = [
            n
            for n, (ax, ay, bx, by) in self._edges.items()
            if (ax <= right or bx <= right)
            and (ax >= left or bx >= left)
            and (ay <= bottom or by <= bottom)
            and (ay >= top or by >= top)
            and n not in replaced
        ]
        for step in range(len(path) - 1):
            joined = (before[first] if step == 0 else -1, last if step == len(between) else -1)
            others = [(points[n], points[after[n]]) for n in near if n not in joined]
            if others and touches(path[step], path[step + 1], others):
                return True
        return False
