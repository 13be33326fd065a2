"""The parts of TexturePacker's JSON that its Array, Hash, Pixi and Phaser dialects share."""

from collections.abc import Callable, Iterable

from packrat_tasks.base.errors import Problem
from packrat_tasks.cache.keys import digest
from packrat_tasks.exporters.base import Descriptors, Option, link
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
from packrat_tasks.exporters.measures import frames_of
from packrat_tasks.exporters.meshes import mesh_lists
from packrat_tasks.exporters.refusals import repeated_animations
from packrat_tasks.model.art import Animation, FrameSet
from packrat_tasks.model.atlas import PackedAtlas, Sprite
from packrat_tasks.model.settings import FormatChoice
from packrat_tasks.outputs.paths import EditionPaths

APP_FIELDS = fields(app="https://www.codeandweb.com/texturepacker", version="1.0")
PLAIN_OPTIONS = {"animations": Option(False), "link_pages": Option(False)}


def page_files(
    atlas: PackedAtlas,
    choice: FormatChoice,
    paths: EditionPaths,
    *,
    record: Callable[[Sprite], str],
    brackets: str,
) -> Descriptors:
    """A plain descriptor for each page, with its frames' records between a pair of brackets."""
    is_linked = choice.options["link_pages"] and len(atlas.pages) > 1
    numbers, linked = list(range(len(atlas.pages))), list[str]()
    # The first page links to the others by their final, hashed names, so it is written last.
    for number in [*numbers[1:], 0] if is_linked else numbers:
        page = atlas.pages[number]
        path = paths.descriptor(choice.suffix, page.number)
        frames = block(f'"frames": {brackets[0]}', map(record, page.sprites), brackets[1], 1)
        about = page_fields(path, page) + normal_map_field("normal_map", path, page)
        if is_linked:
            about += fields(related_multi_packs=[] if number else [link(path, p) for p in linked])
        meta = block('"meta": {', APP_FIELDS + about, "}", 1)
        sections = [frames, meta]
        if choice.options["animations"]:
            own = (a for a in atlas.animations if atlas.sprites[a.frames[0]].page == number)
            lists = (animation_field(atlas, animation) for animation in own)
            sections.insert(1, block('"animations": {', lists, "}", 1))
        text = block("{", sections, "}\n")
        if is_linked:
            linked.append(path.final(digest(text.encode())))
        yield path, text


def animation_field(atlas: PackedAtlas, animation: Animation) -> str:
    names = [frame.full_name for frame in frames_of(atlas, animation)]
    return f"{encode(animation.name)}: {encode(names)}"


def listed_twice(frame_set: FrameSet, choice: FormatChoice) -> Iterable[Problem]:
    return repeated_animations(frame_set, choice) if choice.options["animations"] else ()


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
