"""Rings: closed outlines. An island's runs clockwise as seen, and a hole's anticlockwise."""

from collections.abc import Iterable, Iterator

Point = tuple[int, int]
Ring = list[Point]
Edge = tuple[Point, Point]


def turn(a: Point, b: Point, c: Point) -> int:
    """Twice the triangle's area, which is positive if it runs clockwise."""
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def edges(ring: Ring) -> Iterator[Edge]:
    return zip(ring, ring[1:] + ring[:1], strict=True)


def doubled_area(ring: Ring) -> int:
    """It is negative for a hole."""
    return sum([ax * by - ay * bx for (ax, ay), (bx, by) in edges(ring)])


def bounds(ring: Ring) -> tuple[int, int, int, int]:
    xs, ys = zip(*ring, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def touches(a: Point, b: Point, others: Iterable[Edge]) -> bool:
    """Whether the edge from `a` to `b` has a point in common with any of the others."""
    (ax, ay), (bx, by) = a, b
    dx, dy = bx - ax, by - ay
    level = dx * ay - dy * ax
    for c, d in others:
        if (dx * c[1] - dy * c[0] - level) * (dx * d[1] - dy * d[0] - level) <= 0:
            first, second = turn(c, d, a), turn(c, d, b)
            if first or second:
                if first * second <= 0:
                    return True
            elif max(min(a, b), min(c, d)) <= min(max(a, b), max(c, d)):
                return True
    return False


def as_shape(rings: list[Ring]) -> list[Ring] | None:
    """The rings that bound the area, or None if any touch. One may have grown over another."""
    if _touch(rings):
        return None
    if len(rings) == 1:
        return rings
    return [
        ring
        for ring in rings
        if sum(_winding(other, ring[0]) for other in rings if other is not ring)
        == (doubled_area(ring) < 0)
    ]


def _touch(rings: list[Ring]) -> bool:
    """From the top down, each edge is tried against those that reach its rows."""
    spans = []
    for ring in rings:
        for before, (a, b) in zip(ring[-1:] + ring[:-1], edges(ring), strict=True):
            if not turn(before, a, b):
                return True
            spans.append((a[1], b[1], a, b) if a[1] < b[1] else (b[1], a[1], a, b))
    reaching: list[tuple[int, int, Point, Point]] = []
    for span in sorted(spans):
        top, _, a, b = span
        reaching = [other for other in reaching if other[1] >= top]
        if touches(a, b, [(c, d) for _, _, c, d in reaching if c != b and d != a]):
            return True
        reaching.append(span)
    return False


def _winding(ring: Ring, point: Point) -> int:
    """1 within an island's ring, -1 within a hole's, and otherwise 0."""
    y, count = point[1], 0
    for a, b in edges(ring):
        if a[1] <= y < b[1]:
            count += turn(a, b, point) > 0
        elif b[1] <= y < a[1]:
            count -= turn(a, b, point) < 0
    return count
