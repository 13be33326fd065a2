"""Convex outlines. They suit very few corners, and one can be found for any art."""

from collections.abc import Iterator
from itertools import combinations
from math import inf

from packrat_tasks.meshes.masks import Mask
from packrat_tasks.meshes.rings import Point, Ring, as_shape, bounds, doubled_area, turn
from packrat_tasks.meshes.simplify import simplified
from packrat_tasks.model.geometry import Size


def hull_of(mask: Mask) -> Ring:
    """Only a row that is wider than all above it, or all below it, can add a corner."""
    rows = [(y, int.from_bytes(row, "little")) for y, row in enumerate(mask.rows())]
    spans = [(y, (bits & -bits).bit_length() - 1, bits.bit_length()) for y, bits in rows if bits]
    points: list[Point] = []
    for ordered, edge in ((spans, 0), (spans[::-1], 1)):
        leftmost, rightmost = mask.width, 0
        for y, left, right in ordered:
            if left < leftmost:
                points.append((leftmost := left, y + edge))
            if right > rightmost:
                points.append((rightmost := right, y + edge))
    return hull_around(points)


def convex_shapes(hull: Ring, most: int, size: Size) -> Iterator[list[Ring]]:
    """There is always one, as `most` is at least 4.

    Merging corners can stop short at the sides of the box. So the hull is also stretched to each
    choice of its box's corners.
    """
    left, top, right, bottom = bounds(hull)
    box = [(left, top), (right, top), (right, bottom), (left, bottom)]
    least = inf
    for count in range(5):
        for corners in combinations([point for point in box if point not in hull], count):
            if doubled_area(stretched := hull_around([*hull, *corners])) < least:
                rings = simplified([stretched], most, size, is_careful=False)
                if shape := rings and as_shape(rings):
                    least = min(least, doubled_area(shape[0]))
                    yield shape
                    if not corners and most > 4:
                        return


def hull_around(points: list[Point]) -> Ring:
    ordered, ring = sorted(set(points)), []
    for side in (ordered, ordered[::-1]):
        chain: Ring = []
        for point in side:
            while len(chain) > 1 and turn(chain[-2], chain[-1], point) <= 0:
                chain.pop()
            chain.append(point)
        ring += chain[:-1]
    return ring
