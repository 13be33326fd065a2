"""Aseprite's slices frame by frame, and a rule's pivot and nine-slice as a slice."""

from collections.abc import Iterable, Iterator, Sequence
from math import floor
from typing import NamedTuple

from packrat_tasks.base.errors import Problem
from packrat_tasks.exporters.refusals import Named
from packrat_tasks.model.art import Frame, FrameSet, Sheet
from packrat_tasks.model.atlas import PackedAtlas
from packrat_tasks.model.geometry import Rect
from packrat_tasks.model.settings import FormatChoice
from packrat_tasks.model.tags import Slice, SliceKey, UserData


class FrameSlice(NamedTuple):
    """A slice on one frame. All is in the variant's pixels, from the untrimmed top left."""

    name: str
    bounds: Rect
    centre: Rect | None
    pivot: tuple[int, int] | None
    user: UserData

    @property
    def data(self) -> str:
        """The text of its user data."""
        return str(self.user.get("data", ""))


def slices_by_cel(atlas: PackedAtlas) -> dict[int, list[FrameSlice]]:
    return slices_of_cels([sprite.frame for sprite in atlas.sprites], atlas.sheets)


def slices_of_cels(frames: Sequence[Frame], sheets: Iterable[Sheet]) -> dict[int, list[FrameSlice]]:
    """The slices that each cel shows, in their file's order. Tags can give a cel several frames."""
    found: dict[int, list[FrameSlice]] = {frame.cel: [] for frame in frames}
    for sheet in sheets:
        for item in sheet.markup.slices if sheet.markup else ():
            for number, position in enumerate(sheet.frames):
                if key := item.key_at(number):
                    found[frames[position].cel].append(_on_frame(item, key))
    return found


def chosen_slices(atlas: PackedAtlas, choice: FormatChoice) -> dict[int, list[FrameSlice]]:
    """For a format with the option `slices`: those of every cel, or no cel at all."""
    return slices_by_cel(atlas) if choice.options["slices"] else {}


def slice_texts(frame_set: FrameSet, choice: FormatChoice) -> Iterator[Named]:
    """The name of each chosen slice, and the text of its user data."""
    for sheet in frame_set.sheets if choice.options["slices"] else ():
        for item in sheet.markup.slices if sheet.markup else ():
            yield item.name, sheet.source
            yield item.user.get("data", ""), sheet.source


def blaming_slices(problems: Iterable[Problem]) -> Iterator[Problem]:
    return (problem._replace(fix="Change that slice's name or user data") for problem in problems)


def rule_slice(frames: Sequence[Frame]) -> Slice:
    """The frames' pivots and nine-slices, in the only form that Aseprite's JSON has."""
    keys: list[SliceKey] = []
    for key in map(_key, range(len(frames)), frames):
        if not keys or key != keys[-1]._replace(frame=key.frame):
            keys.append(key)
    return Slice("packrat", tuple(keys), {})


def _key(number: int, frame: Frame) -> SliceKey:
    """Aseprite's pivots are whole pixels, and strictly typed loaders accept nothing else."""
    pivot = frame.pivot and (
        floor(frame.pivot[0] * frame.width + 0.5),
        floor(frame.pivot[1] * frame.height + 0.5),
    )
    return SliceKey(number, Rect(0, 0, frame.width, frame.height), frame.centre, pivot)


def _on_frame(item: Slice, key: SliceKey) -> FrameSlice:
    x, y = key.bounds[:2]
    pivot = key.pivot and (x + key.pivot[0], y + key.pivot[1])
    return FrameSlice(
        item.name, key.bounds, key.center and key.center.moved(x, y), pivot, item.user
    )
