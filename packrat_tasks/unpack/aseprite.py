"""Giving the frames of an Aseprite sheet the names, pivots and nine-slices that a bake would."""

import re

from packrat_tasks.descriptors.records import ParsedFrame, ParsedPage
from packrat_tasks.model.art import indexed
from packrat_tasks.model.source_info import SourceInfo
from packrat_tasks.model.tags import Markup
from packrat_tasks.outputs.paths import BEFORE_SUFFIX
from packrat_tasks.sources.frames.slices import centre_of, pivot_of

# What may follow a sheet's name in its file's name: a hash, an image type and a format.
_SUFFIXES = re.compile(rf"{BEFORE_SUFFIX}(\.(aseprite|ase|exojs))?$")


def apply_slices_and_names(page: ParsedPage) -> ParsedPage:
    """Frames take their pivots and borders from slices. A sheet's are named after its file."""
    frames = page.frames
    if page.slices:
        markup = Markup((), page.slices, ())
        frames = [_with_slices(frame, number, markup) for number, frame in enumerate(frames)]
    if page.is_sheet:
        stem = page.field.file.stem
        sheet = _SUFFIXES.sub("", stem, count=1) or stem
        names = [indexed(sheet, n) for n in range(len(frames))] if len(frames) != 1 else [sheet]
        frames = [frame._replace(name=name) for frame, name in zip(frames, names, strict=True)]
        page = page._replace(sheet=sheet)
    return page._replace(frames=frames)


def _with_slices(frame: ParsedFrame, number: int, markup: Markup) -> ParsedFrame:
    if min(frame.size) < 1:  # It is blank, or will be rejected later.
        return frame
    info = SourceInfo(*frame.size, frames=(), markup=markup)
    centre = centre_of(info, number)
    return frame._replace(
        pivot=pivot_of(info, number) or frame.pivot,
        borders=centre.margins(*frame.size) if centre else frame.borders,
    )
