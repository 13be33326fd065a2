"""TexturePacker's JSON Array and Hash, with the dialects of Phaser, Pixi and Aseprite."""

from collections.abc import Iterator
from math import floor
from operator import attrgetter

from packrat_tasks.base.errors import Problem
from packrat_tasks.descriptors.animations import listed_in, tags_in
from packrat_tasks.descriptors.fields import Field, Table
from packrat_tasks.descriptors.records import (
    Borders,
    Pair,
    ParsedAtlas,
    ParsedFrame,
    ParsedPage,
    json_mesh,
    scale_warnings,
)
from packrat_tasks.descriptors.syntax import parse_json
from packrat_tasks.model.geometry import Rect
from packrat_tasks.model.tags import Slice, SliceKey


def read(source: Field, text: str) -> ParsedAtlas:
    root = parse_json(source, text)
    _reject_related_files(root)
    meta = root.table("meta")
    # A Phaser multiatlas lists `textures`, each with its frames and what others put in `meta`.
    tables = [(texture, texture) for texture in root.items("textures")] or [(root, meta)]
    apps = [app.text().lower() for app in meta.get_all("app")]
    by_aseprite = any("aseprite" in app for app in apps)
    # Aseprite never premultiplies, but Packrat's own sheets, which say version 1.3, may.
    from_editor = by_aseprite and [field.value for field in meta.get_all("version")] != ["1.3"]
    pages: list[ParsedPage] = []
    warnings: list[Problem] = []
    for table, info in tables:
        records = _records(table.require("frames"))
        scale = field.number() if (field := info.get("scale")) else 1
        if scale != 1 and any("free-tex-packer" in app for app in apps):
            records = [(name, _in_whole_pixels(record)) for name, record in records]
        frames = [_frame(name, record, scale, by_aseprite) for name, record in records]
        size = info.get("size")
        premultiplied = info.optional_flag("premultiplyAlpha", "premultipliedAlpha")
        page = ParsedPage(
            table,
            info.get_all("image"),
            (size, (size.floor("w"), size.floor("h"))) if size else None,
            frames,
            False if from_editor else premultiplied,
            tags=tags_in(info, len(frames), warnings),
            scale=scale,
        )
        if by_aseprite:
            # Slices describe the whole canvas, so they say nothing about the cells of a grid.
            is_grid = any(_is_cell(r, frame) for (_, r), frame in zip(records, frames, strict=True))
            page = page._replace(
                slices=() if is_grid else tuple(map(_slice, meta.items("slices"))),
                is_sheet=all(frame.name == str(number) for number, frame in enumerate(frames)),
            )
        pages.append(page)
        warnings += _page_warnings(info)
    if (slices := meta.get("slices")) and slices.value:
        cause = "is unpacked only as pivots and nine-slices"
        warnings.append(slices.problem(cause, "Keep the descriptor for the rest"))
    animations = listed_in(root, warnings)
    return ParsedAtlas(pages, warnings, meta.items("related_multi_packs"), animations=animations)


def _reject_related_files(root: Field) -> None:
    """Explain the JSON files that lie beside a descriptor and are easily mistaken for it."""
    if root.get_all("frames", "textures"):
        return
    if root.get("atlas") and root.get("files"):
        fix = "Name one of the descriptors among its `files`"
        root.fail("is Packrat's manifest, which holds no frames", fix)
    if root.get("anims"):
        root.fail("holds only Phaser's animations", "Name the JSON file that lists the frames")


def _records(frames: Field) -> list[tuple[str, Field]]:
    if not isinstance(frames.value, list):
        return list(frames.entries())
    return [(_name(record, number), record) for number, record in enumerate(frames.items())]


def _name(record: Field, number: int) -> str:
    """Phaser accepts a number as a name, and Pixi names the frames of a list by position."""
    if not (name := record.get("filename")):
        return str(number)
    return str(name.value) if type(name.value) is int else name.text()


def _in_whole_pixels(record: Field) -> Field:
    """free-tex-packer scales a finished page, so its frames may start and end between pixels."""

    def whole(key: str, number: float) -> int:
        return max(floor(number + 0.5), 1) if key in ("w", "h") else floor(number)

    values = {key: field.value for key, field in record.entries()}
    for name in values.keys() & {"frame", "spriteSourceSize", "sourceSize"}:
        values[name] = Table((k, whole(k, f.number())) for k, f in record.table(name).entries())
    return record.with_table(values.items())


def _frame(name: str, record: Field, scale: float, by_aseprite: bool) -> ParsedFrame:
    """Tools disagree on the size in `spriteSourceSize`, and engines do not draw by it."""
    place, rotated = record.require("frame"), record.is_set("rotated")
    x, y, width, height = place.rect()
    kept, original = record.table("spriteSourceSize"), record.table("sourceSize")
    left, top, kept_width, kept_height = map(kept.floor, "xywh")
    if rotated and (kept_width, kept_height) == (height, width):
        width, height = height, width  # The size was given as it lies on the page.
    elif by_aseprite and kept_width and width - kept_width == height - kept_height > 0:
        inset = (width - kept_width) // 2  # "inner padding"
        x, y, width, height = x + inset, y + inset, kept_width, kept_height
    size = original.floor("w") or max(left, 0) + width, original.floor("h") or max(top, 0) + height
    trimmed = record.optional_flag("trimmed")
    # Aseprite's Split Grid gives each cell its place on the canvas as an offset.
    if trimmed is False or (size == (width, height) and (by_aseprite or not trimmed)):
        left, top, size = 0, 0, (width, height)
    duration = record.get("duration")
    pivot = record.get("anchor") or record.get("pivot")
    return ParsedFrame(
        name,
        place,
        (x, y),
        90 if rotated else 0,
        Rect(left, top, width, height),
        size,
        pivot.point() if pivot else None,
        _borders(record, size, scale),
        round(duration.number()) if duration else None,
        json_mesh(record),
    )


def _is_cell(record: Field, frame: ParsedFrame) -> bool:
    """Whether its offset was a cell's place in a grid, and not a trimmed margin."""
    return tuple(map(record.table("spriteSourceSize").floor, "xy")) != frame.box[:2]


def _borders(record: Field, size: Pair, scale: float) -> Borders | None:
    """Pixi's `borders` are in screen units, unlike every other length."""
    if borders := record.get("borders"):
        sides = (borders.require(side).number() for side in ("left", "top", "right", "bottom"))
        left, top, right, bottom = (round(side * scale) for side in sides)
        return left, top, right, bottom
    centre = record.get("scale9Borders")
    return centre.rect().margins(*size) if centre else None


def _slice(item: Field) -> Slice:
    keys = sorted(map(_slice_key, item.items("keys")), key=attrgetter("frame"))
    return Slice("", tuple(keys), {})


def _slice_key(key: Field) -> SliceKey:
    centre, pivot = key.get("center"), key.get("pivot")
    return SliceKey(
        key.require("frame").integer(),
        key.require("bounds").rect(),
        centre.rect() if centre else None,
        pivot.pair("x", "y") if pivot else None,
    )


def _page_warnings(info: Field) -> Iterator[Problem]:
    yield from scale_warnings(info)
    if normals := info.get("normalMap"):
        fix = "Name it as `image`, and unpack again into another folder"
        yield normals.problem("is not unpacked", fix)
