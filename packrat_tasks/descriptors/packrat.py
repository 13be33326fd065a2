"""Packrat's own JSON."""

import re

from packrat_tasks.descriptors.fields import Field
from packrat_tasks.descriptors.records import (
    ParsedAtlas,
    ParsedFrame,
    ParsedPage,
    fractions,
    json_mesh,
    scale_warnings,
)
from packrat_tasks.descriptors.syntax import parse_json
from packrat_tasks.model.geometry import Rect

SIGNATURE = re.compile(r'"format"\s*:\s*"packrat"')

_NEWEST_VERSION = 1


def read(source: Field, text: str) -> ParsedAtlas:
    root = parse_json(source, text)
    if (version := root.require("version")).integer() > _NEWEST_VERSION:
        version.fail(f"is {version.integer()}, which is newer than this Packrat", "Upgrade Packrat")
    premultiplied = root.is_set("premultiplied")
    pages = [
        ParsedPage(
            page, [page.require("image")], (page, page.pair("width", "height")), [], premultiplied
        )
        for page in root.require("pages").items()
    ]
    frames = root.require("frames").items()
    for record in frames:
        page = record.require("page")
        if not 0 <= page.integer() < len(pages):
            page.wrong_type("the number of a page")
        pages[page.integer()].frames.append(_frame(record))
    warnings = list(scale_warnings(root))
    if root.items("animations") or any(record.get("slices") for record in frames):
        cause = "lists animations or slices, which loose files cannot hold"
        warnings.append(root.problem(cause, "Keep the descriptor for those"))
    return ParsedAtlas(pages, warnings)


def _frame(record: Field) -> ParsedFrame:
    """The rectangle is as it lies on the page."""
    place, rotated = record.require("rect"), record.is_set("rotated")
    box = Rect(*record.require("offset").pair("x", "y"), *place.pair("width", "height"))
    size = record.require("size").pair("width", "height")
    pivot = borders = None
    if point := record.get("pivot"):
        pivot = fractions(point.require("x").number(), point.require("y").number(), size)
    if sides := record.get("nine_slice"):
        borders = (*sides.pair("left", "top"), *sides.pair("right", "bottom"))
    return ParsedFrame(
        record.require("name").text(),
        place,
        place.pair("x", "y"),
        90 if rotated else 0,
        box.turned(rotated),
        size,
        pivot,
        borders,
        record.require("duration").integer(),
        json_mesh(record),
    )
