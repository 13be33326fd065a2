"""The animations in JSON descriptors: Pixi's lists, Phaser's, and Aseprite's tags.

One that is malformed is only a warning, as the frames can still be read.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast, get_args

from packrat_tasks.base.errors import PackratError, Problem
from packrat_tasks.descriptors.fields import Field
from packrat_tasks.descriptors.records import ParsedAnimation
from packrat_tasks.model.tags import Direction, Tag

_PHASERS_RATE = 24


def listed_in(root: Field, warnings: list[Problem]) -> list[ParsedAnimation] | None:
    """Pixi's `animations` or Phaser's `anims`. None if the file has neither."""
    if not root.get_all("anims", "animations"):
        return None
    found = []
    with _lenient(warnings):
        for record in root.items("anims"):
            with _lenient(warnings):
                found.append(_phaser(record))
        for name, frames in root.table("animations").entries():
            with _lenient(warnings):
                found.append(_pixi(root, name, frames))
    return found


def tags_in(meta: Field, count: int, warnings: list[Problem]) -> list[Tag]:
    """The `frameTags` of a sheet of `count` frames."""
    found = []
    with _lenient(warnings):
        for record in meta.items("frameTags"):
            with _lenient(warnings):
                found.append(tag(record, count))
    return found


def tag(record: Field, count: int) -> Tag:
    first, last = record.pair("from", "to")
    if not 0 <= first <= last < count:
        record.fail("names frames that the sheet lacks")
    direction: Direction = "forward"
    if given := record.get("direction"):
        if given.text() not in get_args(Direction):
            given.wrong_type("one of Aseprite's directions")
        direction = cast(Direction, given.text())
    return Tag(record.require("name").text(), first, last, direction, record.floor("repeat"), {})


@contextmanager
def _lenient(warnings: list[Problem]) -> Iterator[None]:
    try:
        yield
    except PackratError as error:
        for problem in error.problems:
            warnings.append(problem._replace(cause=f"{problem.cause}, so an animation is left out"))


def _pixi(root: Field, name: str, frames: Field) -> ParsedAnimation:
    """`timing` is Packrat's addition."""
    timing = root.table("timing").table(name)
    durations = tuple(field.integer() for field in timing.items("durations"))
    names = tuple(map(_frame_name, frames.items()))
    return ParsedAnimation(name, frames, names, "forward", timing.floor("repeat"), durations)


def _phaser(record: Field) -> ParsedAnimation:
    """Phaser counts the plays after the first, and a yoyo's way back belongs to its play."""
    steps = record.require("frames").items()
    rate, total = (
        field.number() if field else 0 for field in map(record.get, ("frameRate", "duration"))
    )
    usual = total / len(steps) if total and steps and not rate else 1000 / (rate or _PHASERS_RATE)
    is_yoyo, plays = record.is_set("yoyo"), max(record.floor("repeat") + 1, 0)
    return ParsedAnimation(
        record.require("key").text(),
        record,
        tuple(_frame_name(step.require("frame")) for step in steps),
        "pingpong" if is_yoyo else "forward",
        2 * plays if is_yoyo else plays,
        tuple(step.floor("duration") or round(usual) for step in steps),
    )


def _frame_name(field: Field) -> str:
    return str(field.value) if type(field.value) is int else field.text()
