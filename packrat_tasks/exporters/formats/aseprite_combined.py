"""Joining sheets into one, in which frame numbers count through them all."""

from collections.abc import Iterator, Sequence
from typing import Any

from packrat_tasks.base.names import natural
from packrat_tasks.exporters.slices import rule_slice
from packrat_tasks.model.art import Frame, Sheet
from packrat_tasks.model.geometry import Rect
from packrat_tasks.model.tags import Markup, Slice, SliceKey, Tag


def with_stills(sheets: Sequence[Sheet], frames: Sequence[Frame]) -> list[Sheet]:
    """The sheets, and one for each frame that is in none."""
    listed = {frames[position].cel for sheet in sheets for position in sheet.frames}
    stills = (_still(at, frame) for at, frame in enumerate(frames) if frame.cel not in listed)
    return sorted([*sheets, *stills], key=lambda sheet: natural(sheet.name))


def _still(position: int, frame: Frame) -> Sheet:
    own = rule_slice([frame]) if frame.pivot or frame.centre else None
    return Sheet(frame.full_name, frame.source, (position,), None, rule_slice=own)


def joined(markups: Sequence[Markup], lengths: Sequence[int]) -> Markup:
    """The markup of sheets that follow each other, given how many frames each has."""
    tags: list[Tag] = []
    slices: list[Slice] = []
    layers: list[dict[str, Any]] = []
    start, total = 0, sum(lengths)
    for markup, length in zip(markups, lengths, strict=True):
        end = start + length
        tags += (t._replace(first=t.first + start, last=t.last + start) for t in markup.tags)
        slices += (s._replace(keys=tuple(_keys(s, start, end, total))) for s in markup.slices)
        layers += (_layer(layer, start) for layer in markup.layers)
        start = end
    return Markup(tuple(tags), tuple(slices), tuple(layers))


def _keys(item: Slice, start: int, end: int, total: int) -> Iterator[SliceKey]:
    """A key lasts until the next, so an empty one keeps the slice off the following sheets."""
    keys = (key._replace(frame=key.frame + start) for key in item.keys)
    yield from (key for key in keys if key.frame < end or end == total)
    if end < total:
        yield SliceKey(end, Rect(0, 0, 0, 0), None, None)


def _layer(layer: dict[str, Any], start: int) -> dict[str, Any]:
    cels = [cel | {"frame": cel["frame"] + start} for cel in layer.get("cels", ())]
    return layer | {"cels": cels} if cels else layer
