"""Aseprite's own JSON, one file for each sheet, pointing at the shared page that holds it.

Frames are named by position, because Phaser looks them up that way and ExoJS ignores names.
"""

import json
import re
from collections.abc import Iterator

from packrat_tasks.errors import Problem
from packrat_tasks.exporters.base import Exporter, Listed, Option
from packrat_tasks.exporters.json_text import (
    block,
    encode,
    fields,
    frame_fields,
    listed,
    page_fields,
    rect,
)
from packrat_tasks.markup import Markup, Slice, SliceKey, Tag
from packrat_tasks.model import Cast, FormatChoice, PackedAtlas, Sheet, Sprite
from packrat_tasks.names import folded

_DIALECT = fields(app="https://www.aseprite.org/", version="1.3")
_LONGEST_NAME = 255 - len(".aseprite.json")  # bytes, on common disks
_NOT_IN_A_NAME = re.compile(r"[\0-\x1f\\]")  # Windows takes a backslash for a folder's end.
_NOT_ON_WINDOWS = re.compile(
    r'[<>:"|?*]|[. ]/|(^|/)(con|prn|aux|nul|com[1-9]|lpt[1-9])([./]|$)', re.IGNORECASE
)


def export(atlas: PackedAtlas, choice: FormatChoice) -> Iterator[tuple[str, str]]:
    for sheet in atlas.sheets:
        path = f"{atlas.name}/{sheet.name}{choice.suffix}"
        sprites = [atlas.sprites[position] for position in sheet.frames]
        markup = sheet.markup or Markup((whole_tag(sheet),), (), ())
        meta = [
            *_DIALECT,
            *page_fields(path, atlas.pages[sprites[0].page]),
            block('"frameTags": [', map(_tag, markup.tags), "]", 2),
            block('"layers": [', map(encode, markup.layers), "]", 2),
            block('"slices": [', map(_slice, markup.slices), "]", 2),
        ]
        sections = (_frames(sprites, choice.options["layout"]), block('"meta": {', meta, "}", 1))
        yield path, block("{", sections, "}\n")


def read_back(name: str, text: str) -> list[Listed]:
    data = json.loads(text)
    records = data["frames"].values() if isinstance(data["frames"], dict) else data["frames"]
    return [listed(f"{name}_{n:04}", r, data["meta"]["image"]) for n, r in enumerate(records)]


def whole_tag(sheet: Sheet) -> Tag:
    """A tag that plays the whole sheet under its own name."""
    return Tag(sheet.name, 0, len(sheet.frames) - 1, "forward", 0, {})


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


def _unwritable_sheets(cast: Cast, choice: FormatChoice) -> Iterator[Problem]:
    """A sheet's name becomes a path, and a split layer can be called anything."""
    firsts: dict[str, Sheet] = {}
    for sheet in cast.sheets:
        if not all(map(_is_file_name, sheet.name.split("/"))):
            cause = f"the sheet {sheet.name!r} cannot be a file's name"
            yield Problem(sheet.source, cause, "Rename the layer or the file")
        elif (first := firsts.setdefault(folded(sheet.name), sheet)) is not sheet:
            cause = f"it and {first.source} both give a sheet named `{sheet.name}`"
            yield Problem(sheet.source, cause, "Rename or `exclude` one of them")


def _is_file_name(name: str) -> bool:
    fits = len(name.encode(errors="replace")) <= _LONGEST_NAME
    return fits and name not in ("", ".", "..") and not _NOT_IN_A_NAME.search(name)


def _unportable_sheets(cast: Cast, choice: FormatChoice) -> Iterator[Problem]:
    for sheet in cast.sheets:
        if _NOT_ON_WINDOWS.search(sheet.name):
            cause = f"the sheet {sheet.name!r} cannot be a file's name on Windows"
            yield Problem(sheet.source, cause, "Rename the layer or the file")


EXPORTER = Exporter(
    ".aseprite.json",
    export,
    read_back,
    options={"layout": Option("array", "array|hash", '"array" or "hash"')},
    limits={"rotate": (False,)},
    errors=(_unwritable_sheets,),
    warnings=(_unportable_sheets,),
    writes_below=True,
    writes_sheets=True,
)
