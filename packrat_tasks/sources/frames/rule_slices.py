"""Writing a rule's pivot or nine-slice as a slice, the only form that Aseprite's JSON has."""

from collections.abc import Container, Sequence
from math import floor

from packrat_tasks.exporters.formats.aseprite import markup_of
from packrat_tasks.model.art import Frame, FrameSet, Sheet
from packrat_tasks.model.geometry import Rect
from packrat_tasks.model.tags import Slice, SliceKey

_NAME = "packrat"


def add_rule_slices(frame_set: FrameSet, source_names: Container[str]) -> FrameSet:
    """Add a slice to each sheet that has a frame from one of these sources."""
    sheets = []
    for sheet in frame_set.sheets:
        frames = [frame_set.frames[position] for position in sheet.frames]
        has_rule = any(frame.cel_name[0] in source_names for frame in frames)
        sheets.append(_with_slice(sheet, frames) if has_rule else sheet)
    return frame_set._replace(sheets=tuple(sheets))


def _with_slice(sheet: Sheet, frames: Sequence[Frame]) -> Sheet:
    """The slice goes first, since a loader may take the first pivot or centre that it finds."""
    keys: list[SliceKey] = []
    for key in map(_key, range(len(frames)), frames):
        if not keys or key != keys[-1]._replace(frame=key.frame):
            keys.append(key)
    markup = markup_of(sheet)
    slices = (Slice(_NAME, tuple(keys), {}), *markup.slices)
    return sheet._replace(markup=markup._replace(slices=slices))


def _key(number: int, frame: Frame) -> SliceKey:
    """Aseprite's pivots are whole pixels, and strictly typed loaders accept nothing else."""
    pivot = frame.pivot and (
        floor(frame.pivot[0] * frame.width + 0.5),
        floor(frame.pivot[1] * frame.height + 0.5),
    )
    return SliceKey(number, Rect(0, 0, frame.width, frame.height), frame.centre, pivot)
