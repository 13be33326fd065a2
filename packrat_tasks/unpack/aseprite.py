"""What Aseprite's JSON adds to TexturePacker's: slices, and frames named by position."""

import re
from operator import attrgetter

from packrat_tasks.model.art import SourceInfo, indexed
from packrat_tasks.model.tags import Markup, Slice, SliceKey
from packrat_tasks.outputs.paths import BEFORE_SUFFIX
from packrat_tasks.sources.frames.slices import centre_of, pivot_of
from packrat_tasks.unpack.fields import Field
from packrat_tasks.unpack.records import ParsedFrame

# What may follow a sheet's name in its descriptor's: a hash, an image type and a format.
_MARKS = re.compile(rf"{BEFORE_SUFFIX}(\.(aseprite|ase|exojs))?$")


def amended(frames: list[ParsedFrame], meta: Field, *, sliced: bool) -> list[ParsedFrame]:
    """Slices describe the canvas, so they say nothing of a grid's cells."""
    slices = tuple(map(_slice, meta.items("slices"))) if sliced else ()
    markup = Markup((), slices, ())
    frames = [_sliced(frame, number, markup) for number, frame in enumerate(frames)]
    if any(frame.name != str(number) for number, frame in enumerate(frames)):
        return frames
    sheet = _MARKS.sub("", meta.file.stem, count=1) or meta.file.stem
    if len(frames) == 1:
        return [frames[0]._replace(name=sheet)]
    return [frame._replace(name=indexed(sheet, number)) for number, frame in enumerate(frames)]


def _sliced(frame: ParsedFrame, number: int, markup: Markup) -> ParsedFrame:
    """With the pivot and the nine-slice that baking the Aseprite file would give it."""
    if min(frame.size) < 1:  # blank, or refused later
        return frame
    info = SourceInfo(*frame.size, cuts=(), markup=markup)
    centre = centre_of(info, number)
    return frame._replace(
        pivot=pivot_of(info, number) or frame.pivot,
        borders=centre.margins(*frame.size) if centre else frame.borders,
    )


def _slice(item: Field) -> Slice:
    keys = sorted(map(_key, item.items("keys")), key=attrgetter("frame"))
    return Slice("", tuple(keys), {})


def _key(key: Field) -> SliceKey:
    centre, pivot = key.get("center"), key.get("pivot")
    return SliceKey(
        key.require("frame").integer(),
        key.require("bounds").rect(),
        centre.rect() if centre else None,
        pivot.pair("x", "y") if pivot else None,
    )
