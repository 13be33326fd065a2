"""Cutting a shape into triangles, with no new corners."""

from packrat_tasks.meshes.rings import Ring, turn
from packrat_tasks.model.geometry import Mesh


def triangulated(rings: list[Ring]) -> Mesh:
    """Cut off one convex corner after another.

    If other corners lie in its triangle, a cut to the nearest of them first parts the ring in two,
    or opens a hole. Each end of such a cut then occurs twice.
    """
    points = [point for ring in rings for point in ring]
    corners, numbers = tuple(points), list(range(len(points)))
    after: list[int] = []
    before: list[int] = []
    for ring in rings:
        own = numbers[len(after) : len(after) + len(ring)]
        after += own[1:] + own[:1]
        before += own[-1:] + own[:-1]

    def is_convex(at: int) -> bool:
        return turn(points[before[at]], points[at], points[after[at]]) > 0

    def nearest_within(a: int, b: int, c: int) -> int | None:
        pa, pb, pc = triangle = points[a], points[b], points[c]
        top, _, bottom = sorted((pa[1], pb[1], pc[1]))
        found = [
            (depth, at)
            for at, y in hollow.items()
            if top <= y <= bottom
            and (depth := turn(pc, pa, point := points[at])) >= 0
            and turn(pa, pb, point) >= 0
            and turn(pb, pc, point) >= 0
            and point not in triangle
            and max(turn(points[before[at]], point, pb), turn(point, points[after[at]], pb)) > 0
        ]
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
