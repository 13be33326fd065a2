"""Aseprite's own JSON, one file for each sheet, pointing at the shared page that holds it.

Frames are named by position, because Phaser looks them up that way and ExoJS ignores names.
"""

from collections.abc import Callable

from packrat_tasks.exporters.base import Descriptors, Exporter, Option, link
from packrat_tasks.exporters.formats.json_text import (
    block,
    encode,
    fields,
    frame_fields,
    page_fields,
    rect,
)
from packrat_tasks.exporters.refusals import Named
from packrat_tasks.model.art import FrameSet, Sheet
from packrat_tasks.model.atlas import PackedAtlas, Sprite
from packrat_tasks.model.settings import FormatChoice
from packrat_tasks.model.tags import Markup, Slice, SliceKey, Tag
from packrat_tasks.outputs.paths import EditionPaths, OutputPath

_APP_FIELDS = fields(app="https://www.aseprite.org/", version="1.3")


def export(
    atlas: PackedAtlas,
    choice: FormatChoice,
    paths: EditionPaths,
    make_link: Callable[[OutputPath, str], str] = link,
) -> Descriptors:
    for sheet in atlas.sheets:
        path = paths.part(sheet.name, choice.suffix)
        sprites = [atlas.sprites[position] for position in sheet.frames]
        markup = markup_of(sheet)
        meta = [
            *_APP_FIELDS,
            *page_fields(path, atlas.pages[sprites[0].page], make_link),
            block('"frameTags": [', map(_tag, markup.tags), "]", 2),
            block('"layers": [', map(encode, markup.layers), "]", 2),
            block('"slices": [', map(_slice, markup.slices), "]", 2),
        ]
        sections = (_frames(sprites, choice.options["layout"]), block('"meta": {', meta, "}", 1))
        yield path, block("{", sections, "}\n")


def markup_of(sheet: Sheet) -> Markup:
    """The sheet's tags, slices and layers. A sheet that is not from Aseprite gets one tag.

    A rule's slice goes first, since a loader may take the first pivot or centre that it finds.
    """
    markup = sheet.markup or Markup((whole_tag(sheet),), (), ())
    if sheet.rule_slice:
        return markup._replace(slices=(sheet.rule_slice, *markup.slices))
    return markup


def whole_tag(sheet: Sheet) -> Tag:
    """A tag that plays the whole sheet under its own name."""
    return Tag(sheet.name, 0, len(sheet.frames) - 1, "forward", sheet.repeat, {})


def _frames(sprites: list[Sprite], layout: str) -> str:
    records = enumerate(f'{frame_fields(s)}, "duration": {s.frame.duration}' for s in sprites)
    if layout == "hash":
        return block('"frames": {', (f'"{n}": {{{record}}}' for n, record in records), "}", 1)
    return block(
        '"frames": [', (f'{{"filename": "{n}", {record}}}' for n, record in records), "]", 1
    )


def _tag(tag: Tag) -> str:
    span = {"name": tag.name, "from": tag.first, "to": tag.last, "direction": tag.direction}
    repeat = {"repeat": str(tag.repeat)} if tag.repeat else {}  # ExoJS throws on "0"
    return encode(span | repeat | tag.user)


def _slice(item: Slice) -> str:
    return encode({"name": item.name, **item.user, "keys": [_key(key) for key in item.keys]})


def _key(key: SliceKey) -> dict[str, object]:
    centre = {"center": rect(key.center)} if key.center else {}
    pivot = {"pivot": {"x": key.pivot[0], "y": key.pivot[1]}} if key.pivot else {}
    return {"frame": key.frame, "bounds": rect(key.bounds), **centre, **pivot}


def _sheet_files(frame_set: FrameSet, choice: FormatChoice) -> list[Named]:
    return [(sheet.name + choice.suffix, sheet.source) for sheet in frame_set.sheets]


EXPORTER = Exporter(
    ".aseprite.json",
    export,
    options={"layout": Option("array", choices=("array", "hash"))},
    limits={"rotate": (False,)},
    parts=_sheet_files,
    writes_sheets=True,
)
