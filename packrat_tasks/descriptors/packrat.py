"""Packrat's own JSON."""

import re

from packrat_tasks.descriptors.animations import tag
from packrat_tasks.descriptors.fields import Field
from packrat_tasks.descriptors.records import (
    ParsedAnimation,
    ParsedAtlas,
    ParsedFrame,
    ParsedPage,
    fractions,
    json_mesh,
    scale_warnings,
)
from packrat_tasks.descriptors.syntax import parse_json
from packrat_tasks.model.geometry import Rect
from packrat_tasks.model.tags import tag_paths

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
    if any(record.get("slices") for record in frames):
        cause = "lists slices, which loose files cannot hold"
        warnings.append(root.problem(cause, "Keep the descriptor for those"))
    return ParsedAtlas(pages, warnings, animations=_animations(root))


def _animations(root: Field) -> list[ParsedAnimation]:
    """Each is written out as it plays. One that a tag alone describes gets the tag's direction."""
    as_tags = {}
    for sheet in root.items("sheets"):
        names = [frame.text() for frame in sheet.items("frames")]
        tags = [tag(record, len(names)) for record in sheet.items("tags")]
        for each, path in zip(tags, tag_paths(tags), strict=True):
            played = tuple(names[number] for number in each.own_cycle())
            key = f"{sheet.require('name').text()}/{path}", played, each.repeat
            if not (each.is_pingpong and each.repeat):  # Its passes are written out, too.
                as_tags[key] = tuple(names[each.first : each.last + 1]), each.direction
    found = []
    for record in root.items("animations"):
        name, repeat = record.require("name").text(), record.floor("repeat")
        frames = tuple(frame.text() for frame in record.items("frames"))
        durations = tuple(field.integer() for field in record.items("durations"))
        animation = ParsedAnimation(name, record, frames, "forward", repeat, durations)
        if not durations and (as_tag := as_tags.get((name, frames, repeat))):
            animation = animation._replace(frames=as_tag[0], direction=as_tag[1])
        found.append(animation)
    return found


def _frame(record: Field) -> ParsedFrame:
    """The rectangle is as it lies on the page."""
    place, rotated = record.require("rect"), record.is_set("rotated")
    box = Rect(*record.require("offset").pair("x", "y"), *place.pair("width", "height"))
    size = record.require("size").pair("width", "height")
    pivot = borders = None
    if in_pixels := record.get("pivot"):
        pivot = fractions(*in_pixels.point(), size)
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
