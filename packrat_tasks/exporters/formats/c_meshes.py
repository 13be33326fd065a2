"""The meshes of the `c` format. They lie beside the frames, whose type all atlases share."""

from collections.abc import Iterator
from itertools import count

from packrat_tasks.exporters.formats.c_text import array
from packrat_tasks.exporters.meshes import flat, placed_mesh
from packrat_tasks.model.atlas import PackedAtlas, Page

_TYPES = """\
#ifndef PACKRAT_MESHES_DEFINED
#define PACKRAT_MESHES_DEFINED

/* x, y: pixels from the untrimmed TOP left, upright. u, v: pixels from the page's top left. */
typedef struct PackratVertex {
    int32_t x, y;
    uint32_t u, v;
} PackratVertex;

/* triangles: three places in vertices for each. A frame with no mesh has NULL and 0. */
typedef struct PackratMesh {
    const PackratVertex *vertices;
    uint32_t vertex_count;
    const uint16_t *triangles;
    uint32_t triangle_count;
} PackratMesh;

#endif
"""
_NO_MESH = "{NULL, 0, NULL, 0}"


def of_page(page: Page, sheet: str) -> str:
    """The text for a page's header, with a mesh for each frame. `sheet` starts its symbols."""
    vertices, triangles, meshes = list[str](), list[str](), list[str]()
    first_vertex = first_index = 0
    for mesh in map(placed_mesh, page.sprites):
        if not mesh:
            meshes.append(_NO_MESH)
            continue
        corners = zip(mesh.vertices, mesh.vertices_uv, strict=True)
        vertices.append(", ".join(f"{{{flat(corner, ', ')}}}" for corner in corners))
        triangles.append(flat(mesh.triangles, ", "))
        meshes.append(
            f"{{&{sheet}_vertices[{first_vertex}], {len(mesh.vertices)}, "
            f"&{sheet}_triangles[{first_index}], {len(mesh.triangles)}}}"
        )
        first_vertex += len(mesh.vertices)
        first_index += 3 * len(mesh.triangles)
    arrays = (
        array(f"PackratVertex {sheet}_vertices", vertices, "{0, 0, 0, 0}"),
        array(f"uint16_t {sheet}_triangles", triangles, "0"),
        array(f"PackratMesh {sheet}_meshes", meshes, _NO_MESH),
    )
    return "\n".join(["", _TYPES, *arrays])


def table(atlas: PackedAtlas, prefix: str) -> str:
    """Each sprite's mesh, in the order of the table of sprites."""
    return array(f"PackratMesh *const {prefix}_sprite_meshes", _pointers(atlas, prefix), "NULL")


def _pointers(atlas: PackedAtlas, prefix: str) -> Iterator[str]:
    rows = [count() for _ in atlas.pages]
    for sprite in atlas.sprites:
        yield f"&{prefix}_sheet_{sprite.page + 1}_meshes[{next(rows[sprite.page])}]"
