"""Taking corners out of rings. Every change only adds area, so the art stays covered."""

from collections.abc import Iterable
from functools import reduce
from heapq import heapify, heappop, heappush
from itertools import accumulate, pairwise
from operator import or_

from packrat_tasks.meshes.rings import Point, Ring, doubled_area, neighbours, touches
from packrat_tasks.model.geometry import Size

# The kinds of change, and the order in which those of one cost are made.
_DROP, _PLACED, _MERGE, _FILL = range(4)
_REACHES = (0, 2), (-2, 4)  # of the search for a whole-number point: near, and then further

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
    shape = _Shape(rings, size, is_careful)
    return shape.rings() if shape.reduce(most) else None


class _Shape:
    """Corners go by number. A change drops a hollow corner, merges two into one, or fills a hole.

    Two corners merge where the edges on either side of them would meet. Finding a whole-number
    point there is put off until that change is the cheapest.
    """

    def __init__(self, rings: list[Ring], size: Size, is_careful: bool) -> None:
        self._size = size
        self._points = [point for ring in rings for point in ring]
        self._counts = list(map(len, rings))
        self._starts = [0, *accumulate(self._counts)]
        self._ring_of = [number for number, ring in enumerate(rings) for _ in ring]
        self._versions = [0] * len(self._points)  # -1 once a corner is gone
        self._after, self._before = neighbours(rings)
        self._changes: list[_Change] = []
        for number, ring in enumerate(rings if len(rings) > 1 else ()):
            if (area := doubled_area(ring)) < 0:
                # As a triangle it would keep about half its area, for three corners.
                self._changes.append((-area // 6, _FILL, number, 0))
        heapify(self._changes)
        self._offer(range(len(self._points)))
        self._near: _EdgeIndex | None = None
        if is_careful:
            self._near = _EdgeIndex(size)
            for corner, point in enumerate(self._points):
                self._near.add(corner, point, self._points[self._after[corner]])

    def rings(self) -> list[Ring]:
        """A change keeps the order of the corners that are left."""
        points, versions = self._points, self._versions
        rings = (
            [points[at] for at in range(*ends) if versions[at] >= 0]
            for ends in pairwise(self._starts)
        )
        return [ring for ring in rings if ring]

    def reduce(self, most: int) -> bool:
        points, after, before, versions = self._points, self._after, self._before, self._versions
        changes, counts, ring_of = self._changes, self._counts, self._ring_of
        left, places, near = len(points), dict[int, Point](), self._near
        while changes and (left > most or not changes[0][0]):
            cost, kind, b, version = heappop(changes)
            if kind == _FILL:
                for corner in range(*self._starts[b : b + 2]):
                    versions[corner] = -1
                left -= counts[b]
                continue
            if versions[b] != version or counts[ring_of[b]] == 3:
                continue
            a, c = before[b], after[b]
            if kind == _MERGE:
                if not (found := self._meeting_point(a, b, c, after[c])):
                    continue
                least, places[b] = found
                # Unless it is still the cheapest, it waits for its turn.
                if least > cost and changes and changes[0] < (least, _PLACED, b, version):
                    heappush(changes, (least, _PLACED, b, version))
                    continue
            if kind == _DROP:
                if near and self._is_blocked(near, a, points[a], points[c], c):
                    continue
                moved: tuple[int, ...] = (before[a], a, c)
            else:
                if near and (
                    self._is_blocked(near, a, points[a], places[b], after[c])
                    or self._is_blocked(near, a, places[b], points[after[c]], after[c])
                ):
                    continue
                points[c] = places[b]
                moved = (before[a], a, c, after[c])
            after[a], before[c], versions[b] = c, a, -1
            counts[ring_of[b]] -= 1
            left -= 1
            self._offer(moved)
            if near:
                near.add(a, points[a], points[c])
                if kind != _DROP:
                    near.add(c, points[c], points[after[c]])
        return left <= most

    def _offer(self, corners: Iterable[int]) -> None:
        """List the changes at these corners, in place of those listed before."""
        points, after, before, versions = self._points, self._after, self._before, self._versions
        changes = self._changes
        for b in corners:
            version = versions[b] = versions[b] + 1
            ax, ay = points[before[b]]
            bx, by = points[b]
            cx, cy = points[c := after[b]]
            dx, dy = points[after[c]]
            ux, uy = bx - ax, by - ay
            vx, vy = cx - bx, cy - by
            wx, wy = dx - cx, dy - cy
            first, second = ux * vy - uy * vx, vx * wy - vy * wx
            if first <= 0:
                heappush(changes, (-first, _DROP, b, version))
                if second > 0 > first and (whole := ux * wy - uy * wx) < first:
                    heappush(changes, (first * second // whole + 1, _MERGE, b, version))
            elif ((whole := ux * wy - uy * wx) > 0 and second > 0) or whole < second < 0:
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
        for start, stop in _REACHES:
            ys = range(top + start, top + stop)
            for x in range(left + start, left + stop):
                if 0 <= x <= width:
                    # The point lies outside all three edges, and adds a triangle to each.
                    one, two = uy * (x - bx) + ux * by, wy * (x - cx) + wx * cy
                    for y in ys:
                        if ux * y <= one and wx * y <= two and 0 <= y <= height:
                            three = vy * (x - bx) - vx * (y - by)
                            cost = one + two + three - (ux + wx) * y
                            if three >= 0 and (best is None or cost < best[0]):
                                best = cost, (x, y)
            if best:
                break
        return best

    def _is_blocked(self, near: "_EdgeIndex", first: int, a: Point, b: Point, last: int) -> bool:
        """Whether an edge of a new way from `first` to `last` would touch any that stays."""
        points, after, before = self._points, self._after, self._before
        skipped = 1 << first | 1 << after[first] | 1 << before[last]
        skipped |= (a == points[first]) << before[first] | (b == points[last]) << last
        others = near.around(a, b) & ~skipped
        while others:
            n = others.bit_length() - 1
            others ^= 1 << n
            if self._versions[n] >= 0 and touches(a, b, points[n], points[after[n]]):
                return True
        return False


class _EdgeIndex:
    """For each strip of rows, and of columns, a bit for each corner whose edge has reached it."""

    def __init__(self, size: Size) -> None:
        self._side = side = max(size) // 64 + 2
        self._columns, self._rows = ([0] * (length // side + 1) for length in size)

    def add(self, corner: int, a: Point, b: Point) -> None:
        bit, side = 1 << corner, self._side
        for strips, one, other in (self._columns, a[0], b[0]), (self._rows, a[1], b[1]):
            if one > other:
                one, other = other, one
            for at in range(one // side, other // side + 1):
                strips[at] |= bit

    def around(self, a: Point, b: Point) -> int:
        found, side = -1, self._side
        for strips, one, other in (self._columns, a[0], b[0]), (self._rows, a[1], b[1]):
            if one > other:
                one, other = other, one
            found &= reduce(or_, strips[one // side : other // side + 1])
        return found
