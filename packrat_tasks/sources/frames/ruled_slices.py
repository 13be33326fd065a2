"""Pivots and nine-slices for Aseprite's JSON, which holds them only as slices."""

from collections.abc import Container, Sequence
from math import floor

from packrat_tasks.exporters.formats.aseprite import markup_of
from packrat_tasks.model.art import Frame, FrameSet, Sheet
from packrat_tasks.model.geometry import Rect
from packrat_tasks.model.tags import Slice, SliceKey

_NAME = "packrat"


def with_ruled_slices(frame_set: FrameSet, ruled: Container[str]) -> FrameSet:
    """Give a slice to each sheet that has a frame of one of these sources, known by name."""
    sheets = []
    for sheet in frame_set.sheets:
        frames = [frame_set.frames[position] for position in sheet.frames]
        is_ruled = any(frame.cel_name[0] in ruled for frame in frames)
        sheets.append(_with_slice(sheet, frames) if is_ruled else sheet)
    return frame_set._replace(sheets=tuple(sheets))


def _with_slice(sheet: Sheet, frames: Sequence[Frame]) -> Sheet:
    """It comes first, so that a reader who takes the first pivot or centre finds the rule's."""
    keys: list[SliceKey] = []
    for key in map(_key, range(len(frames)), frames):
        if not keys or key != keys[-1]._replace(frame=key.frame):
            keys.append(key)
    markup = markup_of(sheet)
    slices = (Slice(_NAME, tuple(keys), {}), *markup.slices)
    return sheet._replace(markup=markup._replace(slices=slices))


def _key(number: int, frame: Frame) -> SliceKey:
    """Aseprite's pivots are whole pixels, and typed readers take nothing else."""
    pivot = frame.pivot and (
        floor(frame.pivot[0] * frame.width + 0.5),
        floor(frame.pivot[1] * frame.height + 0.5),
    )
    return SliceKey(number, Rect(0, 0, frame.width, frame.height), frame.centre, pivot)
