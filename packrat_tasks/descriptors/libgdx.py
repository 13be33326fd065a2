"""The text atlas of libGDX and Spine, in both its older and its newer syntax."""

import re

from packrat_tasks.descriptors.fields import Field, Table, quoted
from packrat_tasks.descriptors.records import (
    Borders,
    Pair,
    ParsedAtlas,
    ParsedFrame,
    ParsedPage,
    fractions,
    scale_warnings,
)
from packrat_tasks.model.art import indexed
from packrat_tasks.model.geometry import Rect

SIGNATURE = re.compile(r"^[ \t]*(xy|bounds|size)[ \t]*:", re.MULTILINE)

_DRIVE = re.compile(r"[A-Za-z]:[/\\]")
_SUFFIX = re.compile(r"_[0-9]+\Z")
_ANTICLOCKWISE = {"false": 0, "0": 0, "true": 90, "90": 90, "180": 180, "270": 270}


def read(source: Field, text: str) -> ParsedAtlas:
    pages: list[ParsedPage] = []
    has_indexes = False
    numbered_names: list[Field] = []
    for after_blank, name, table in _blocks(source, text):
        if after_blank and not table.keys() & {"xy", "bounds"}:
            pages.append(_page(name, Field(source.file, f"pages[{quoted(name)}]", table)))
            continue
        region = Field(source.file, f"regions[{quoted(name)}]", table)
        if not pages:
            region.fail("is on no page", "Put the name of its image on a line above it")
        pages[-1].frames.append(_frame(name, region))
        if _index(region) >= 0:
            has_indexes = True
        elif _SUFFIX.search(name):
            numbered_names.append(region)
    warnings = [warning for page in pages for warning in scale_warnings(page.field)]
    if has_indexes:
        cause = 'has no index, but numbered = "suffix" would read the end of its name as one'
        fix = "Use the rules that were written, and not that setting for the whole atlas"
        warnings += [region.problem(cause, fix) for region in numbered_names]
    return ParsedAtlas(pages, warnings, has_indexes=has_indexes)


def _blocks(source: Field, text: str) -> list[tuple[bool, str, Table]]:
    """For each name: whether it follows a blank line as pages do, the name, and its fields."""
    blocks: list[tuple[bool, str, Table]] = []
    table, after_blank = Table(), False  # Properties before the first page are ignored.
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        key, colon, value = map(str.strip, line.partition(":"))
        if colon and not _DRIVE.match(line):
            if key in table:
                cause = f"repeats {quoted(key)} at line {number}"
                source.fail(
                    cause, "Remove one. If a name above it contains a colon, remove the colon"
                )
            table[key] = value
        elif line:
            blocks.append((after_blank or not blocks, line, table := Table()))
        after_blank = not line
    return blocks


def _page(name: str, page: Field) -> ParsedPage:
    size = page.get("size")
    stated = (size, size.integer_pair()) if size else None
    return ParsedPage(
        page, [page._replace(value=name)], stated, [], page.optional_flag("pma"), spine_format=True
    )


def _frame(name: str, region: Field) -> ParsedFrame:
    """Sizes are upright. The offset and the pivot count from the bottom."""
    if place := region.get("bounds"):
        x, y, width, height = place.integers(4)
    else:
        place = region.require("xy")
        (x, y), (width, height) = _pair(place), _pair(region.require("size"))
    if offsets := region.get("offsets"):
        left, bottom, full_width, full_height = offsets.integers(4)
    else:
        left, bottom = _pair(region.get("offset"))
        full_width, full_height = _pair(region.get("orig"))
    size = (full_width, full_height) if full_width or full_height else (width, height)
    if size == (width, height) or region.get("split"):  # libGDX draws just the region then.
        left, bottom, size = 0, 0, (width, height)
    if (index := _index(region)) >= 0:
        name = indexed(name, index)
    pivot, duration = region.get("pivot"), region.get("duration")
    across, up = _pair(pivot)
    return ParsedFrame(
        name,
        place,
        (x, y),
        _rotation(region.get("rotate")),
        Rect(left, size[1] - bottom - height, width, height),
        size,
        fractions(across, size[1] - up, size) if pivot else None,
        _borders(region.get("split"), size),
        duration.integer() if duration else None,
        pad=_margins(pad) if (pad := region.get("pad")) else None,
        has_index=index >= 0,
    )


def _index(region: Field) -> int:
    return index.integer() if (index := region.get("index")) else -1


def _pair(field: Field | None) -> Pair:
    return field.integer_pair() if field else (0, 0)


def _rotation(rotate: Field | None) -> int:
    if rotate is None:
        return 0
    degrees = _ANTICLOCKWISE.get(rotate.text().lower())
    return (
        rotate.wrong_type("true, false, 0, 90, 180 or 270") if degrees is None else -degrees % 360
    )


def _margins(field: Field) -> Borders:
    left, right, top, bottom = field.integers(4)
    return left, top, right, bottom


def _borders(split: Field | None, size: Pair) -> Borders | None:
    """libGDX stretches a right or bottom part that takes the whole width or height."""
    if split is None:
        return None
    left, top, right, bottom = _margins(split)
    return (
        left,
        top,
        0 if (left, right) == (0, size[0]) else right,
        0 if (top, bottom) == (0, size[1]) else bottom,
    )
