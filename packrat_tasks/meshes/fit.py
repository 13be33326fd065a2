"""Fitting a mesh to a mask: trace its outlines, simplify them, and cut them into triangles."""

from collections.abc import Iterator
from math import inf, isqrt

from packrat_tasks.meshes.bitmap import Bitmap
from packrat_tasks.meshes.convex import convex_shapes, hull_of
from packrat_tasks.meshes.islands import links_between
from packrat_tasks.meshes.masks import Mask
from packrat_tasks.meshes.one_triangle import least_triangle
from packrat_tasks.meshes.rings import Ring, as_shape, doubled_area
from packrat_tasks.meshes.simplify import simplified, smoothed
from packrat_tasks.meshes.triangles import triangulated
from packrat_tasks.model.geometry import Mesh

_BLANK = Mesh(((0, 0), (1, 0), (0, 1)), ((0, 1, 2),))  # Not every engine takes an empty mesh.
_FEW_CORNERS = 8  # Up to this, a convex outline is often the best.
_LOOSE = 2  # It may also be where a traced one draws this many times the visible pixels.


def fit_mesh(mask: Mask, most: int) -> Mesh:
    """A mesh of at most `most` corners, or of four if three cannot cover the art."""
    if not (visible := mask.visible_count()):
        return _BLANK
    size = mask.width, mask.height
    if most <= 4 and mask.visible_size() == size:  # Each side of the box needs an edge along it.
        return Mesh.rectangle(*size)
    if most == 3:
        triangle = least_triangle(hull_of(mask), size)
        return triangulated([triangle]) if triangle else fit_mesh(mask, 4)
    shapes = _traced_shapes(mask, most)
    least = min(map(_doubled_area, shapes), default=inf)
    if most <= _FEW_CORNERS or least > 2 * _LOOSE * visible:
        hull = hull_of(mask)
        shapes += convex_shapes(hull, most, size) if doubled_area(hull) < least else ()
    return triangulated(min(shapes, key=_doubled_area))


def _doubled_area(shape: list[Ring]) -> int:
    return sum(map(doubled_area, shape))


def _traced_shapes(mask: Mask, most: int) -> list[list[Ring]]:
    """Ever wider gaps are closed, until the outlines are few, short and clear of one another."""
    width, height = mask.visible_size()
    side = isqrt(width * height)
    widest = max(7, side // 4)
    exact = Bitmap.of(mask, widest)
    for power in range((side // (2 * most)).bit_length(), (widest + 1).bit_length()):
        bitmap = exact.closed(2**power - 1)
        if bitmap.corner_count() <= (3 + most // 12) * (width + height) + 16 * most:
            if sum(map(len, rings := bitmap.outlines())) <= most:
                return [rings]
            rings = _smoothed(bitmap, rings, most)
            if len(rings) <= 16 + most // 2 and (shapes := list(_shapes(bitmap, rings, most))):
                return shapes
    return []


def _smoothed(bitmap: Bitmap, rings: list[Ring], most: int) -> list[Ring]:
    """Without the detail that so few corners could not follow."""
    if sum(map(len, rings)) <= 2 * most:
        return rings
    detail = 2 * bitmap.bits.bit_count() // most**2
    if len(rings) > 1:
        rings = [ring for ring in rings if not -4 * detail <= doubled_area(ring) < 0]
    return [ring for ring in (smoothed(ring, detail) for ring in rings) if len(ring) > 2]


def _shapes(bitmap: Bitmap, rings: list[Ring], most: int) -> Iterator[list[Ring]]:
    """One with as many islands as the corners allow, and one with all of them joined."""
    islands = [ring for ring in rings if doubled_area(ring) > 0] if len(rings) > 1 else rings
    links = links_between(islands) if len(islands) > 1 else []
    near = isqrt(bitmap.bits.bit_count()) // most
    apart = min(sum(link.gap > near for link in links), most // 4 - 1)
    for left_open in sorted({apart, 0}):
        joined = rings
        if lines := [link.line for link in links[: len(links) - left_open]]:
            linked = bitmap.with_lines(lines)
            joined = _smoothed(linked, linked.outlines(), most)
        for is_careful in (False, True):
            result = simplified(joined, most, (bitmap.width, bitmap.height), is_careful=is_careful)
            if result is None:
                break
            if shape := as_shape(result):
                yield shape
                break
