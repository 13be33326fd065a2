"""The parts of TexturePacker's JSON that its Array, Hash, Pixi and Phaser dialects share."""

from collections.abc import Callable

from packrat_tasks.exporters.base import Descriptors
from packrat_tasks.exporters.formats.json_text import (
    block,
    encode,
    fields,
    frame_fields,
    normal_map_field,
    page_fields,
    point,
    rect,
)
from packrat_tasks.exporters.meshes import mesh_lists
from packrat_tasks.model.atlas import PackedAtlas, Sprite
from packrat_tasks.model.settings import FormatChoice
from packrat_tasks.outputs.paths import EditionPaths

APP_FIELDS = fields(app="https://www.codeandweb.com/texturepacker", version="1.0")


def page_files(
    atlas: PackedAtlas,
    choice: FormatChoice,
    paths: EditionPaths,
    *,
    record: Callable[[Sprite], str],
    brackets: str,
) -> Descriptors:
    """A plain descriptor for each page, with its frames' records between a pair of brackets."""
    for page in atlas.pages:
        path = paths.descriptor(choice.suffix, page.number)
        frames = block(f'"frames": {brackets[0]}', map(record, page.sprites), brackets[1], 1)
        about = page_fields(path, page) + normal_map_field("normal_map", path, page)
        meta = block('"meta": {', APP_FIELDS + about, "}", 1)
        yield path, block("{", (frames, meta), "}\n")


def array_record(sprite: Sprite, *further: str) -> str:
    described = ", ".join([_description(sprite), *further])
    return f'{{"filename": {encode(sprite.frame.full_name)}, {described}}}'


def hash_record(sprite: Sprite) -> str:
    return f"{encode(sprite.frame.full_name)}: {{{_description(sprite)}}}"


def _description(sprite: Sprite) -> str:
    frame, parts = sprite.frame, [frame_fields(sprite)]
    if frame.pivot:
        parts += fields(pivot=point(frame.pivot))
    if frame.centre:
        parts += fields(scale9Borders=rect(frame.centre))
    return ", ".join(parts + fields(**mesh_lists(sprite)))
