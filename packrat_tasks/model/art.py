"""Sources, and the frames, animations and sheets that they give."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from packrat_tasks.model.geometry import Mesh, Rect

if TYPE_CHECKING:  # A run with nothing to do needs none of these.
    from packrat_tasks.model.tags import Markup, NinePatch, Slice

DEFAULT_DURATION = 100
STILL = -1  # the index of a frame that is not one of several


class Source(NamedTuple):
    """One art file of an atlas or, after the read step, one layer that was split from it."""

    name: str
    path: str  # relative to the config's folder
    digest: str


class Sources:
    """An atlas's sources in order, as columns, so that one call can compare or hash thousands."""

    def __init__(self, names: list[str], paths: list[str], digests: list[str]) -> None:
        self.names, self.paths, self.digests = names, paths, digests

    @staticmethod
    def of(sources: Iterable[Source]) -> "Sources":
        names, paths, digests = list(zip(*sources, strict=True)) or ((), (), ())
        return Sources(list(names), list(paths), list(digests))

    def __len__(self) -> int:
        return len(self.names)

    def __iter__(self) -> Iterator[Source]:
        return map(Source, self.names, self.paths, self.digests)

    def __getitem__(self, number: int) -> Source:
        return Source(self.names[number], self.paths[number], self.digests[number])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sources) and self.columns == other.columns

    def with_digests(self, digests: list[str]) -> "Sources":
        edited = Sources(self.names, self.paths, digests)
        edited.folders = self.folders
        return edited

    @property
    def columns(self) -> tuple[list[str], list[str], list[str]]:
        return self.names, self.paths, self.digests

    @cached_property
    def folders(self) -> set[str]:
        """Those that hold a source, each with a final `/` unless it is the config's own."""
        return {path[: path.rfind("/") + 1] for path in self.paths}


def indexed(name: str, number: int) -> str:
    """A frame's name with its index, if it has one: `walk_0003`."""
    return name if number == STILL else f"{name}_{number:04}"


class Frame(NamedTuple):
    """A named frame of an atlas."""

    name: str
    number: int  # its index among the frames of that name, or STILL
    source: str  # the path of its file
    cel: int  # its index among all the sources' frames; shared if two tags name one frame
    cel_name: tuple[str, int]  # its source's name and its index in that source
    width: int  # untrimmed
    height: int
    box: Rect
    picture: str
    duration: int
    extrude: int
    auto_extrude: bool  # whether to extrude into the padding, where the art touches its canvas
    may_turn: bool
    pivot: tuple[float, float] | None  # as fractions of the untrimmed size
    centre: Rect | None  # the part of a nine-slice that stretches
    patch: "NinePatch | None" = None  # of a `.9.png`, with a rule's borders in place of its own
    columns: int = 0  # of the sheet that `grid` cut it from, if any
    is_timed_by_rule: bool = False  # whether a rule gave its duration
    mesh: Mesh | None = None
    is_solid: bool = False  # known only with `Settings.finds_solid`

    @property
    def full_name(self) -> str:
        """The name in formats that have no index."""
        return indexed(self.name, self.number)

    @property
    def trimmed(self) -> bool:
        return (self.box.width, self.box.height) != (self.width, self.height)


class Animation(NamedTuple):
    """One cycle of frames in playing order, as positions in the atlas's list of frames."""

    name: str
    frames: tuple[int, ...]
    repeat: int = 0  # 0 for ever
    durations: tuple[int, ...] = ()  # of each step, if they are not the frames' own


class Sheet(NamedTuple):
    """The frames of one animated source, Aseprite file or numbered sequence, in stored order."""

    name: str
    source: str  # the path of its first file
    frames: tuple[int, ...]
    markup: "Markup | None"
    repeat: int = 0  # used only if there is no markup
    rule_slice: "Slice | None" = None  # a rule's pivot and nine-slice, for Aseprite's JSON


class FrameSet(NamedTuple):
    """The frames of an atlas in export order, and how they belong together."""

    frames: tuple[Frame, ...]
    animations: tuple[Animation, ...]
    sheets: tuple[Sheet, ...]
