"""Giving sheets their rules' pivots and nine-slices as a slice."""

from collections.abc import Container

from packrat_tasks.exporters.slices import rule_slice
from packrat_tasks.model.art import FrameSet


def add_rule_slices(frame_set: FrameSet, source_names: Container[str]) -> FrameSet:
    """Add a slice to each sheet that has a frame from one of these sources."""
    sheets = []
    for sheet in frame_set.sheets:
        frames = [frame_set.frames[position] for position in sheet.frames]
        has_rule = any(frame.cel_name[0] in source_names for frame in frames)
        sheets.append(sheet._replace(rule_slice=rule_slice(frames)) if has_rule else sheet)
    return frame_set._replace(sheets=tuple(sheets))
