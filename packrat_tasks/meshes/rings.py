"""Rings: closed outlines. An island's runs clockwise as seen, and a hole's anticlockwise."""

from collections.abc import Iterator

Point = tuple[int, int]
Ring = list[Point]
Edge = tuple[Point, Point]


def turn(a: Point, b: Point, c: Point) -> int:
    """Twice the triangle's area, which is positive if it runs clockwise."""
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def edges(ring: Ring) -> Iterator[Edge]:
    return zip(ring, ring[1:] + ring[:1], strict=True)


def neighbours(rings: list[Ring]) -> tuple[list[int], list[int]]:
    """With all the corners numbered in turn: the one after each, and the one before it."""
    count, start = sum(map(len, rings)), 0
    after, before = list(range(1, count + 1)), list(range(-1, count - 1))
    for ring in rings:
        last = start + len(ring) - 1
        after[last], before[start], start = start, last, last + 1
    return after, before


def doubled_area(ring: Ring) -> int:
    """It is negative for a hole."""
    (ax, ay), area = ring[-1], 0
    for bx, by in ring:
        area += ax * by - ay * bx
        ax, ay = bx, by
    return area


def bounds(ring: Ring) -> tuple[int, int, int, int]:
    xs, ys = zip(*ring, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def touches(a: Point, b: Point, c: Point, d: Point) -> bool:
    """Whether the edge from `a` to `b` has a point in common with that from `c` to `d`."""
    (ax, ay), (bx, by), (cx, cy), (dx, dy) = a, b, c, d
    across, down = bx - ax, by - ay
    if (across * (cy - ay) - down * (cx - ax)) * (across * (dy - ay) - down * (dx - ax)) > 0:
        return False
    first, second = turn(c, d, a), turn(c, d, b)
    if first or second:
        return first * second <= 0
    return max(min(a, b), min(c, d)) <= min(max(a, b), max(c, d))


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
    """From the top down, each edge is tried against the later ones whose boxes meet its own."""
    boxes = []
    for ring in rings:
        (x, y), a = ring[-2:]
        for b in ring:
            (ax, ay), (bx, by) = a, b
            if (ax - x) * (by - y) == (ay - y) * (bx - x):
                return True
            top, bottom = (ay, by) if ay < by else (by, ay)
            left, right = (ax, bx) if ax < bx else (bx, ax)
            boxes.append((top, bottom, left, right, a, b))
            x, y, a = ax, ay, b
    boxes.sort(reverse=True)
    while boxes:
        _, bottom, left, right, a, b = boxes.pop()
        for top, _, start, end, c, d in reversed(boxes):
            if top > bottom:
                break
            if start <= right and end >= left and c != b and d != a and touches(a, b, c, d):
                return True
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
