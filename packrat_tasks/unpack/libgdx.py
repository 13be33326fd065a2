"""The text atlas of libGDX and Spine, in the older spelling and the newer."""

import re

from packrat_tasks.model.art import indexed
from packrat_tasks.model.geometry import Rect
from packrat_tasks.unpack.fields import Field, Table, quoted
from packrat_tasks.unpack.records import (
    Atlas,
    Borders,
    Frame,
    Page,
    Pair,
    fractions,
    scale_warnings,
)

SIGN = re.compile(r"^[ \t]*(xy|bounds|size)[ \t]*:", re.MULTILINE)

_DRIVE = re.compile(r"[A-Za-z]:[/\\]")
_SUFFIX = re.compile(r"_[0-9]+\Z")
_ANTICLOCKWISE = {"false": 0, "0": 0, "true": 90, "90": 90, "180": 180, "270": 270}


def read(whole: Field, text: str) -> Atlas:
    pages: list[Page] = []
    has_indexes = False
    lookalikes: list[Field] = []
    for after_blank, name, table in _blocks(whole, text):
        if after_blank and not table.keys() & {"xy", "bounds"}:
            pages.append(_page(name, Field(whole.file, f"pages[{quoted(name)}]", table)))
            continue
        region = Field(whole.file, f"regions[{quoted(name)}]", table)
        if not pages:
            region.refuse("is on no page", "Put the name of its image on a line above it")
        pages[-1].frames.append(_frame(name, region))
        if _index(region) >= 0:
            has_indexes = True
        elif _SUFFIX.search(name):
            lookalikes.append(region)
    warnings = [warning for page in pages for warning in scale_warnings(page.field)]
    if has_indexes:
        cause = 'has no index, but numbered = "suffix" would take the end of its name for one'
        fix = "Rename its file, or find it by name and index in the game"
        warnings += [region.problem(cause, fix) for region in lookalikes]
    return Atlas(pages, warnings, has_indexes=has_indexes)


def _blocks(whole: Field, text: str) -> list[tuple[bool, str, Table]]:
    """Each name with the properties below it, and whether it follows a blank line as pages do."""
    blocks: list[tuple[bool, str, Table]] = []
    table, after_blank = Table(), False  # Properties before the first page are for nobody.
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        key, colon, value = map(str.strip, line.partition(":"))
        if colon and not _DRIVE.match(line):
            if key in table:
                cause = f"repeats {quoted(key)} at line {number}"
                whole.refuse(cause, "Remove one. If a name above it holds a colon, take that out")
            table[key] = value
        elif line:
            blocks.append((after_blank or not blocks, line, table := Table()))
        after_blank = not line
    return blocks


def _page(name: str, page: Field) -> Page:
    size = page.get("size")
    stated = (size, size.whole_pair()) if size else None
    return Page(page, [page._replace(value=name)], stated, [], page.stated("pma"), by_spine=True)


def _frame(name: str, region: Field) -> Frame:
    """Sizes are upright. The offset and the pivot count from the bottom."""
    if place := region.get("bounds"):
        x, y, width, height = place.wholes(4)
    else:
        place = region.need("xy")
        (x, y), (width, height) = _pair(place), _pair(region.need("size"))
    if offsets := region.get("offsets"):
        left, bottom, full_width, full_height = offsets.wholes(4)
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
    return Frame(
        name,
        place,
        (x, y),
        _turn(region.get("rotate")),
        Rect(left, size[1] - bottom - height, width, height),
        size,
        fractions(across, size[1] - up, size) if pivot else None,
        _borders(region.get("split"), size),
        duration.whole() if duration else None,
        pad=_margins(pad) if (pad := region.get("pad")) else None,
    )


def _index(region: Field) -> int:
    return index.whole() if (index := region.get("index")) else -1


def _pair(field: Field | None) -> Pair:
    return field.whole_pair() if field else (0, 0)


def _turn(rotate: Field | None) -> int:
    if rotate is None:
        return 0
    degrees = _ANTICLOCKWISE.get(rotate.text().lower())
    return rotate.expect("true, false, 0, 90, 180 or 270") if degrees is None else -degrees % 360


def _margins(field: Field) -> Borders:
    left, right, top, bottom = field.wholes(4)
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
