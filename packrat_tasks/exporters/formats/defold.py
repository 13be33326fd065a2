"""The `.tpinfo` of Defold's TexturePacker extension: protobuf text, one file for all pages.

Its fields stand in the order and the layout of the extension's own exporter, version 2.0.
"""

import re
from collections.abc import Iterator

from packrat_tasks.exporters.base import (
    NOTICE,
    STRAIGHT_ALPHA,
    Descriptors,
    Exporter,
    link,
    no_gpu_pages,
)
from packrat_tasks.exporters.measures import decimal
from packrat_tasks.exporters.meshes import flat, placed_mesh
from packrat_tasks.model.atlas import PackedAtlas, Sprite
from packrat_tasks.model.settings import FormatChoice
from packrat_tasks.outputs.paths import EditionPaths


def export(atlas: PackedAtlas, choice: FormatChoice, paths: EditionPaths) -> Descriptors:
    path = paths.descriptor(choice.suffix)
    lines = [f"# {NOTICE}", "", 'version: "2.0"', 'description: "Exported using Packrat"']
    for page in atlas.pages:
        lines += ["pages {", f"  name: {_quoted(link(path, page.image))}"]
        lines += (f"  {line}" for line in _block("size", width=page.width, height=page.height))
        for sprite in page.sprites:
            lines += ["  sprites {", *(f"    {line}" for line in _sprite(sprite)), "  }"]
        lines.append("}")
    yield path, "\n".join([*lines, ""])


def _sprite(sprite: Sprite) -> Iterator[str]:
    """Only `frame_rect` is as on the page. All else is upright, from the untrimmed top left."""
    frame, box = sprite.frame, sprite.frame.box
    yield f"name: {_quoted(frame.full_name)}"
    flags = {"trimmed": frame.trimmed, "rotated": sprite.turned, "is_solid": frame.is_solid}
    yield from (f"{key}: {str(flag).lower()}" for key, flag in flags.items())
    yield from _block("corner_offset", x=box.x, y=box.y)
    yield from _block("source_rect", **box._asdict())
    across, down = frame.pivot or (0.5, 0.5)
    yield from _block("pivot", x=across * frame.width, y=down * frame.height)
    yield from _block("frame_rect", **sprite.covered._asdict())
    yield from _block("untrimmed_size", width=frame.width, height=frame.height)
    if mesh := placed_mesh(sprite):
        corners, triangles = mesh.vertices, mesh.triangles
    else:
        left, top, right, bottom = box.edges
        corners = (right, top), (left, top), (left, bottom), (right, bottom)
        triangles = (1, 2, 3), (0, 1, 3)
    yield f"indices: [{flat(triangles, ', ')}]"
    for x, y in corners:
        yield from _block("vertices", x=x, y=y)


def _block(name: str, **numbers: float) -> list[str]:
    return [f"{name} {{", *(f"  {key}: {decimal(n)}" for key, n in numbers.items()), "}"]


def _quoted(text: str) -> str:
    text = text.replace("\\", "\\\\").replace('"', '\\"')
    return '"{}"'.format(re.sub(r"[\0-\x1f\x7f]", lambda found: f"\\{ord(found[0]):03o}", text))


EXPORTER = Exporter(
    ".tpinfo",
    export,
    limits={"alpha": STRAIGHT_ALPHA},  # Defold premultiplies and compresses pages as it builds.
    premultiplies=True,
    defaults=lambda choice: {"finds_solid": True},
    gpu=no_gpu_pages,
)
