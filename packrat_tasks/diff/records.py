"""What a diff finds. Pixels are loaded on demand, and only while the diff is open."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from packrat_tasks.base.errors import Problem
from packrat_tasks.exporters.slices import FrameSlice
from packrat_tasks.model.geometry import Rect

if TYPE_CHECKING:
    from PIL import Image

WORK_TREE = "the work tree"  # in place of a revision's name

Change = Literal["added", "removed", "renamed", "pixels", "size", "timing", "pivot", "slices"]
LoadPixels = Callable[[], "Image.Image"]
"""Gives an untrimmed RGBA picture, with straight alpha."""


class FrameVersion(NamedTuple):
    """A frame at one revision. Lengths are in its own pixels, from the untrimmed top left."""

    name: str
    source: str  # the path of its file
    width: int
    height: int
    duration: int  # in milliseconds
    pivot: tuple[float, float] | None  # as fractions of the size
    centre: Rect | None  # the part of a nine-slice that stretches
    slices: Sequence[FrameSlice]  # of an Aseprite file
    pixels: LoadPixels
    maps: Mapping[str, LoadPixels]  # by name. A change in one counts as `pixels`.


class SpriteChange(NamedTuple):
    atlas: str
    name: str
    was: str | None  # its former name, if it was renamed
    changes: Sequence[Change]
    before: FrameVersion | None  # None if it was added
    after: FrameVersion | None  # None if it was removed


class Step(NamedTuple):
    frame: FrameVersion
    duration: int


class Playback(NamedTuple):
    steps: Sequence[Step]  # one cycle, in playing order
    repeat: int  # 0 for ever


class AnimationChange(NamedTuple):
    """An animation that plays differently, or that holds a changed frame."""

    atlas: str
    name: str
    was: str | None
    before: Playback | None
    after: Playback | None


class Totals(NamedTuple):
    """What a `budget` limits, for an atlas's first variant in its first image type."""

    pages: int
    bytes: int
    memory: int


class AtlasChange(NamedTuple):
    """An atlas whose art or settings differ, although perhaps no sprite does."""

    name: str
    before: Totals | None  # None if it was added
    after: Totals | None  # None if it was removed


class Diff(NamedTuple):
    old: str  # for people: `HEAD`, `main` or a short hash
    new: str  # likewise, or WORK_TREE
    sprites: Sequence[SpriteChange]  # by atlas, and then by name
    animations: Sequence[AnimationChange]
    atlases: Sequence[AtlasChange]  # empty unless totals were asked for
    notes: Sequence[str]  # sentences on what could not be compared
    problems: Sequence[Problem]  # the errors behind some of those

    @property
    def notes_and_errors(self) -> list[str]:
        """For an output that is read far from the terminal."""
        return [*self.notes, *map(str, self.problems)]
