"""The parts of TexturePacker's JSON that its Array, Hash, Pixi and Phaser dialects share."""

from collections.abc import Callable, Iterable, Sequence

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
from packrat_tasks.outputs.paths import EditionPaths, OutputPath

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

    def describe(number: int, path: OutputPath, links: list[str]) -> str:
        page = atlas.pages[number]
        frames = block(f'"frames": {brackets[0]}', map(record, page.sprites), brackets[1], 1)
        about = page_fields(path, page) + normal_map_field("normal_map", path, page)
        sections = [frames, block('"meta": {', APP_FIELDS + about + links, "}", 1)]
        if choice.options["animations"]:
            own = (a for a in atlas.animations if atlas.sprites[a.frames[0]].page == number)
            lists = (animation_field(atlas, animation) for animation in own)
            sections.insert(1, block('"animations": {', lists, "}", 1))
        return block("{", sections, "}\n")

    files = [paths.descriptor(choice.suffix, page.number) for page in atlas.pages]
    if choice.options["link_pages"]:
        return linked_files(files, describe, link)
    return ((path, describe(number, path, [])) for number, path in enumerate(files))


def linked_files(
    files: Sequence[OutputPath],
    describe: Callable[[int, OutputPath, list[str]], str],
    address: Callable[[OutputPath, str], str],
) -> Descriptors:
    """The pages' descriptors, each described with the fields of `meta` that link it to others.

    The first links to the others by their final, hashed names, so it is written last. A game may
    load all at once. Pixi then hangs if they link back, and throws if they have no list at all.
    """
    others: list[str] = []
    for number, path in enumerate(files[1:], 1):
        text = describe(number, path, fields(related_multi_packs=[]))
        others.append(address(files[0], path.final(digest(text.encode()))))
        yield path, text
    for path in files[:1]:
        yield path, describe(0, path, fields(related_multi_packs=others) if others else [])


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
