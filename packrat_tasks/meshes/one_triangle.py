"""Covering art with a single triangle, which seldom fits the art's own box."""

from collections.abc import Iterator
from functools import cache
from itertools import islice, permutations, product

from packrat_tasks.meshes.convex import hull_around, hull_of
from packrat_tasks.meshes.masks import Mask
from packrat_tasks.meshes.rings import Point, Ring, bounds, doubled_area, edges, turn
from packrat_tasks.model.geometry import Rect, Size, between, union

_COMPASS = [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]
_MOST_HULL_EDGES = 10
_MOST_TRIED = 3  # Moving its corners to whole numbers can make the smallest triangle larger.

_Line = tuple[int, int, int]  # Its direction dx, dy, and the least `dx * y - dy * x` in the art.


def box_with_room(box: Rect, canvas: Mask) -> Rect:
    """The trimmed box, widened within the canvas if only then a triangle can cover the art."""
    size = canvas.width, canvas.height
    if not 0 < 2 * canvas.visible_count() <= size[0] * size[1]:
        return box
    hull = hull_of(canvas)
    if bounds(hull) != box.edges and any(_widest(hull, box)):
        return box
    triangle = least_triangle(hull, size)
    return union([box, between(*bounds(triangle))]) if triangle else box


def least_triangle(hull: Ring, size: Size) -> Ring | None:
    if doubled_area(hull) > size[0] * size[1]:  # No triangle fills over half a rectangle.
        return None
    along_edges = islice(_along_edges(hull, size), _MOST_TRIED)
    return min([*_widest(hull, Rect(0, 0, *size)), *along_edges], key=doubled_area, default=None)


def _widest(hull: Ring, box: Rect) -> Iterator[Ring]:
    """From a corner of the box to its far sides. Any that touches all four sides is such."""
    (left, top, right, bottom), (_, _, width, height) = box.edges, box
    for (from_x, across), (from_y, down) in product(
        ((left, 1), (right, -1)), ((top, 1), (bottom, -1))
    ):
        seen = [(abs(x - from_x), abs(y - from_y)) for x, y in hull]
        one = width, min(height, *(y * width // x for x, y in seen if x))
        other = min(width, *(x * height // y for x, y in seen if y)), height
        if all(turn(one, other, point) >= 0 for point in seen):
            yield hull_around(
                [(from_x + across * x, from_y + down * y) for x, y in ((0, 0), one, other)]
            )


def _along_edges(hull: Ring, size: Size) -> Iterator[Ring]:
    """Smallest first. Each side follows one of the hull's longest edges, an axis or a diagonal."""
    steps = [(bx - ax, by - ay) for (ax, ay), (bx, by) in edges(hull)]
    steps.sort(key=lambda step: (-(step[0] ** 2) - step[1] ** 2, step))
    steps = steps[:_MOST_HULL_EDGES] + _COMPASS
    lines = [(dx, dy, min([dx * y - dy * x for x, y in hull])) for dx, dy in steps]
    meetings: list[dict[int, Point]] = [{} for _ in lines]  # by the numbers of the two lines
    for (a, (ax, ay, one)), (b, (bx, by, other)) in permutations(enumerate(lines), 2):
        if (across := ax * by - ay * bx) > 0:  # The second turns clockwise from the first.
            x, y = (one * bx - other * ax) // across, (one * by - other * ay) // across
            if 0 <= x <= size[0] and 0 <= y <= size[1]:
                meetings[a][b] = x, y
    triples = [
        (turn(first, second, meetings[c][a]), a, b, c)
        for a, met in enumerate(meetings)
        for b, first in met.items()
        for c, second in meetings[b].items()
        if a < b and a < c and a in meetings[c]
    ]
    corner = cache(lambda a, b: _corner(lines[a], lines[b], meetings[a][b], size))
    for _, a, b, c in sorted(triples):
        if (ab := corner(a, b)) and (bc := corner(b, c)) and (ca := corner(c, a)):
            yield [ab, bc, ca]


def _corner(one: _Line, other: _Line, meeting: Point, size: Size) -> Point | None:
    """The whole-number point just outside both lines, near where they meet."""
    (ax, ay, a), (bx, by, b), (left, top) = one, other, meeting
    xs = range(max(0, left - 3), min(size[0], left + 4) + 1)
    ys = range(max(0, top - 3), min(size[1], top + 4) + 1)
    outside = [
        (first + second, (x, y))
        for x, y in product(xs, ys)
        if (first := a - ax * y + ay * x) >= 0 and (second := b - bx * y + by * x) >= 0
    ]
    return min(outside)[1] if outside else None
