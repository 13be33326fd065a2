"""Aseprite's own JSON, a file for each sheet, or with `combined` for each page.

In a sheet's own file, frames are named by position, because Phaser looks them up that way and
ExoJS ignores names. In a page's they are named as the editor names them.
"""

from collections.abc import Callable, Iterator, Sequence

from packrat_tasks.base.errors import Problem
from packrat_tasks.exporters.base import Descriptors, Exporter, Option, link
from packrat_tasks.exporters.formats import aseprite_names
from packrat_tasks.exporters.formats.aseprite_combined import joined, with_stills
from packrat_tasks.exporters.formats.aseprite_names import has_own_names, is_combined
from packrat_tasks.exporters.formats.json_text import (
    block,
    encode,
    fields,
    frame_fields,
    page_fields,
    rect,
)
from packrat_tasks.exporters.refusals import Named, clashes, own_durations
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
    for path, page, sheets in _files(atlas, choice, paths):
        sprites = [atlas.sprites[position] for sheet in sheets for position in sheet.frames]
        names = [name for sheet in sheets for name in _frame_names(sheet, choice)]
        markup = joined([_markup(s, choice) for s in sheets], [len(s.frames) for s in sheets])
        meta = [
            *_APP_FIELDS,
            *page_fields(path, atlas.pages[page], make_link),
            block('"frameTags": [', map(_tag, markup.tags), "]", 2),
            block('"layers": [', map(encode, markup.layers), "]", 2),
            block('"slices": [', map(_slice, markup.slices), "]", 2),
        ]
        frames = _frames(names, sprites, choice.options["layout"])
        yield path, block("{", (frames, block('"meta": {', meta, "}", 1)), "}\n")


def _files(
    atlas: PackedAtlas, choice: FormatChoice, paths: EditionPaths
) -> Iterator[tuple[OutputPath, int, Sequence[Sheet]]]:
    """Each file's path, the index of its page, and its sheets."""
    if not is_combined(choice):
        for sheet in atlas.sheets:
            page = atlas.sprites[sheet.frames[0]].page
            yield paths.part(sheet.name, choice.suffix), page, [sheet]
        return
    on_page: list[list[Sheet]] = [[] for _ in atlas.pages]
    for sheet in with_stills(atlas.sheets, [sprite.frame for sprite in atlas.sprites]):
        on_page[atlas.sprites[sheet.frames[0]].page].append(sheet)
    for page, sheets in enumerate(on_page):
        yield paths.descriptor(choice.suffix, atlas.pages[page].number), page, sheets


def _markup(sheet: Sheet, choice: FormatChoice) -> Markup:
    """A rule's slice goes first, since a loader may take the first pivot or centre it finds."""
    markup = sheet.markup or Markup((), (), ())
    named = (
        t._replace(name=aseprite_names.tag_name(sheet, t, choice)) for t in _tags(sheet, choice)
    )
    first = (sheet.rule_slice,) if sheet.rule_slice else ()
    return Markup(tuple(named), (*first, *markup.slices), markup.layers)


def _tags(sheet: Sheet, choice: FormatChoice) -> Sequence[Tag]:
    """A sheet that is not from Aseprite gets one, unless it is a still among others."""
    if sheet.markup:
        return sheet.markup.tags
    return () if is_combined(choice) and len(sheet.frames) == 1 else (whole_tag(sheet),)


def _frame_names(sheet: Sheet, choice: FormatChoice) -> Iterator[str]:
    return aseprite_names.frame_names(sheet, _tags(sheet, choice), choice)


def whole_tag(sheet: Sheet) -> Tag:
    """A tag that plays the whole sheet under its own name."""
    return Tag(sheet.name, 0, len(sheet.frames) - 1, "forward", sheet.repeat, {})


def _frames(names: list[str], sprites: list[Sprite], layout: str) -> str:
    described = (f'{frame_fields(s)}, "duration": {s.frame.duration}' for s in sprites)
    records = zip(map(encode, names), described, strict=True)
    if layout == "hash":
        return block('"frames": {', (f"{name}: {{{record}}}" for name, record in records), "}", 1)
    return block('"frames": [', (f'{{"filename": {n}, {record}}}' for n, record in records), "]", 1)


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
    sheets = () if is_combined(choice) else frame_set.sheets
    return [(sheet.name + choice.suffix, sheet.source) for sheet in sheets]


def _repeated_names(frame_set: FrameSet, choice: FormatChoice) -> Iterator[Problem]:
    """Combined sheets may all come to share a page."""
    if not has_own_names(choice):
        return
    files = [[sheet] for sheet in frame_set.sheets]
    if is_combined(choice):
        files = [with_stills(frame_set.sheets, frame_set.frames)]
    fix = "Put {title} and {frame} in `filename_format`, or rename a file"
    for sheets in files:
        names = ((name, s.source) for s in sheets for name in _frame_names(s, choice))
        yield from (problem._replace(fix=fix) for problem in clashes(names, "the frame"))


EXPORTER = Exporter(
    ".aseprite.json",
    export,
    options={
        "layout": Option("array", choices=("array", "hash")),
        "combined": Option(False),
        **aseprite_names.OPTIONS,
    },
    limits={"rotate": (False,)},
    parts=_sheet_files,
    writes_sheets=True,
    errors=(_repeated_names, own_durations),
    uses_parts=lambda choice: not is_combined(choice),
    reads_extensions=has_own_names,
    # The editor trims only when asked, so many games' loaders ignore `spriteSourceSize`. It
    # writes transparent pixels as black, which some use as a colour key.
    defaults=lambda choice: {"trim": False, "alpha": "clear"} if is_combined(choice) else {},
)
