"""The `.tpsheet` of Unity's TexturePacker Importer, one file for each page.

Everything has y up. There is no untrimmed size or offset, so the pivot keeps a sprite in place.
"""

import re
from collections.abc import Iterator

from packrat_tasks.base.errors import Problem
from packrat_tasks.exporters.base import NOTICE, Descriptors, Exporter, Option, link, no_gpu_pages
from packrat_tasks.exporters.measures import borders
from packrat_tasks.exporters.meshes import flat
from packrat_tasks.exporters.refusals import check_atlas_name, clashes, frame_names, unwritable
from packrat_tasks.model.art import FrameSet
from packrat_tasks.model.atlas import PackedAtlas, Page, Sprite
from packrat_tasks.model.settings import FormatChoice
from packrat_tasks.outputs.paths import EditionPaths

_LINE_BREAK = re.compile(r"[\r\n]")
_HOLDER = "a Unity sheet, which allows no line break"
# The importer undoes the four escapes, and would itself turn `/` into `-`.
_SPELLING = str.maketrans({"%": "%25", "#": "%23", ":": "%3A", ";": "%3B", "/": "-"})


def export(atlas: PackedAtlas, choice: FormatChoice, paths: EditionPaths) -> Descriptors:
    check_atlas_name(atlas, _LINE_BREAK, _HOLDER)
    has_borders = any(sprite.frame.centre for sprite in atlas.sprites)
    for page in atlas.pages:
        path = paths.descriptor(choice.suffix, page.number)
        lines = [
            f"# {NOTICE}",
            ":format=40300",
            f":texture={link(path, page.image)}",
            *(f":normalmap={link(path, image)}" for name, image in page.maps if name == "normal"),
            f":size={page.width}x{page.height}",
            f":pivotpoints={'enabled' if choice.options['pivots'] else 'disabled'}",
            f":borders={'enabled' if has_borders else 'disabled'}",
            ":alphahandling="
            + ("PremultiplyAlpha" if atlas.premultiplied else "ClearTransparentPixels"),
            "",
            *("; ".join(_groups(sprite, page)) for sprite in page.sprites),
        ]
        yield path, "\n".join([*lines, ""])


def _groups(sprite: Sprite, page: Page) -> Iterator[str]:
    frame, (x, y, width, height) = sprite.frame, sprite.frame.box
    name = frame.full_name.translate(_SPELLING)
    yield f"{name};{sprite.x};{page.height - sprite.y - height};{width};{height}"
    across, down = frame.pivot or (0.5, 0.5)
    pivot = (across * frame.width - x) / width, 1 - (down * frame.height - y) / height
    yield ";".join(f"{value:z.9f}".rstrip("0").rstrip(".") for value in pivot)
    left, top, right, bottom = borders(frame)
    yield f"{left};{right};{top};{bottom}"
    if mesh := frame.mesh:
        yield f"{len(mesh.corners)};{flat(((a, height - b) for a, b in mesh.corners), ';')}"
        yield f"{len(mesh.triangles)};{flat(mesh.triangles, ';')}"


def _bad_names(frame_set: FrameSet, choice: FormatChoice) -> Iterator[Problem]:
    yield from unwritable(frame_names(frame_set), _LINE_BREAK.search, _HOLDER)
    yield from clashes(frame_names(frame_set), "Unity's sprite", lambda n: n.replace("/", "-"))


EXPORTER = Exporter(
    ".tpsheet",
    export,
    options={"pivots": Option(True)},
    limits={"rotate": (False,)},
    errors=(_bad_names,),
    gpu=no_gpu_pages,  # Unity compresses pages as it imports them.
)
