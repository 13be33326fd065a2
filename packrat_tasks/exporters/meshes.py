"""A sprite's mesh in TexturePacker's terms, which every format that has meshes follows."""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from packrat_tasks.model.atlas import PackedAtlas, Sprite


class PlacedMesh(NamedTuple):
    vertices: tuple[tuple[int, int], ...]  # upright, from the untrimmed top left
    vertices_uv: tuple[tuple[int, int], ...]  # the same corners, in the page's pixels
    triangles: tuple[tuple[int, int, int], ...]  # numbers of corners, from 0


def placed_mesh(sprite: Sprite) -> PlacedMesh | None:
    """For formats whose sprites turn clockwise."""
    mesh, (left, top, _, height) = sprite.frame.mesh, sprite.frame.box
    if mesh is None:
        return None
    lying = ((height - y, x) for x, y in mesh.corners) if sprite.turned else mesh.corners
    return PlacedMesh(
        tuple((left + x, top + y) for x, y in mesh.corners),
        tuple((sprite.x + x, sprite.y + y) for x, y in lying),
        mesh.triangles,
    )


def mesh_lists(sprite: Sprite) -> dict[str, Iterable[tuple[int, ...]]]:
    """The mesh's three lists under TexturePacker's keys, or nothing."""
    mesh = placed_mesh(sprite)
    return dict(zip(("vertices", "verticesUV", "triangles"), mesh, strict=True)) if mesh else {}


def flat(rows: Iterable[Iterable[int]], separator: str, offset: int = 0) -> str:
    """All the rows' numbers in one list, each raised by `offset`."""
    return separator.join(str(number + offset) for number in chain.from_iterable(rows))


def has_meshes(atlas: PackedAtlas) -> bool:
    return any(sprite.frame.mesh for sprite in atlas.sprites)
