"""Cutting a shape into triangles, with no new corners."""

from packrat_tasks.meshes.rings import Point, Ring, neighbours, turn
from packrat_tasks.model.geometry import Mesh


def triangulated(rings: list[Ring]) -> Mesh:
    """Cut off one convex corner after another.

    If other corners lie in its triangle, a cut to the nearest of them first parts the ring in two,
    or opens a hole. Each end of such a cut then occurs twice.
    """
    points = [point for ring in rings for point in ring]
    corners, numbers = tuple(points), list(range(len(points)))
    after, before = neighbours(rings)

    def is_convex(at: int) -> bool:
        (ax, ay), (bx, by), (cx, cy) = points[before[at]], points[at], points[after[at]]
        return (bx - ax) * (cy - ay) > (by - ay) * (cx - ax)

    def faces(at: int, point: Point) -> bool:
        """Whether a cut from this hollow corner to the point starts inside the shape."""
        corner = points[at]
        return (
            turn(points[before[at]], corner, point) > 0
            or turn(corner, points[after[at]], point) > 0
        )

    def nearest_within(a: int, b: int, c: int) -> int | None:
        (ax, ay), (bx, by), (cx, cy) = triangle = points[a], points[b], points[c]
        if (bx - ax) * (cy - ay) - (by - ay) * (cx - ax) == 1:  # too small to hold a whole point
            return None
        top, _, bottom = sorted((ay, by, cy))
        found = []
        for at, y in hollow.items():
            if top <= y <= bottom:
                x, _ = point = points[at]
                if (
                    (depth := (ax - cx) * (y - cy) - (ay - cy) * (x - cx)) >= 0
                    and (bx - ax) * (y - ay) >= (by - ay) * (x - ax)
                    and (cx - bx) * (y - by) >= (cy - by) * (x - bx)
                    and point not in triangle
                    and faces(at, points[b])
                ):
                    found.append((depth, at))
        return max(found)[1] if found else None

    hollow = {at: points[at][1] for at in numbers if not is_convex(at)}  # each with its y
    waiting = dict.fromkeys(at for at in numbers if at not in hollow)
    triangles = []
    while waiting:
        b = next(iter(waiting))
        a, c = before[b], after[b]
        del waiting[b]
        if (other := nearest_within(a, b, c) if hollow else None) is None:
            triangles.append((numbers[a], numbers[b], numbers[c]))
            after[a], before[c] = c, a
            changed = [a, c]
            if after[c] == a:
                del waiting[a], waiting[c]
                continue
        else:
            new_b, new_other, previous = len(points), len(points) + 1, before[other]
            points += points[b], points[other]
            numbers += numbers[b], numbers[other]
            after += c, new_b
            before += new_other, previous
            after[b], before[other], before[c], after[previous] = other, b, new_b, new_other
            changed = [b, other, new_b, new_other]
        for at in changed:
            waiting.pop(at, None)  # Taking it last avoids a fan of slivers.
            if is_convex(at):
                hollow.pop(at, None)
                waiting[at] = None
            else:
                hollow[at] = points[at][1]
    return Mesh(corners, tuple(triangles))
