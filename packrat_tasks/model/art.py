"""What the art holds."""

from typing import NamedTuple

from packrat_tasks.model.geometry import Rect
from packrat_tasks.model.tags import Markup, Names, NinePatch

DEFAULT_DURATION = 100
STILL = -1  # the index of a frame that stands alone


class Source(NamedTuple):
    """One art file of an atlas or, once it is read, one layer that was split from it."""

    name: str
    path: str  # from the config's folder
    digest: str


class TrimmedFrame(NamedTuple):
    """What is kept of one frame of a source."""

    box: Rect
    picture: str  # a hash of the kept pixels
    duration: int | None


class SourceInfo(NamedTuple):
    """All that a bake needs to know of a source, short of its pixels."""

    width: int  # like the markup and the patch, this is before any scaling, and the cuts after
    height: int
    cuts: tuple[TrimmedFrame, ...]
    layer: str = ""  # if it was split from its file
    markup: Markup | None = None  # of an Aseprite file
    warnings: tuple[tuple[str, str], ...] = ()  # each a cause and a fix
    patch: NinePatch | None = None  # of a `.9.png`, whose size excludes its markers
    names: Names | None = None  # of an Aseprite file, with the first of its readings
    repeat: int = 0  # how often an animated image plays; 0 for ever


def indexed(name: str, number: int) -> str:
    """A frame's name with its index, if it has one: `walk_0003`."""
    return name if number == STILL else f"{name}_{number:04}"


class Frame(NamedTuple):
    """A named frame of an atlas."""

    name: str
    number: int  # its index among the frames of that name, or STILL
    source: str  # the path of its file
    cel: int  # counts the frames of all sources; shared by frames that name one cel twice
    cel_name: tuple[str, int]  # its source's name and its index there, whatever the frame is called
    width: int  # untrimmed
    height: int
    box: Rect
    picture: str
    duration: int
    extrude: int
    auto_extrude: bool  # into the padding, where the art touches its canvas
    may_turn: bool
    pivot: tuple[float, float] | None  # as fractions of the untrimmed size
    centre: Rect | None  # the part of a nine-slice that stretches
    patch: NinePatch | None = None  # of a `.9.png`, with a rule's borders in place of its own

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


class Sheet(NamedTuple):
    """The frames of an Aseprite file, another animated source or a numbered run, as stored."""

    name: str
    source: str  # the path of its first file
    frames: tuple[int, ...]
    markup: Markup | None
    repeat: int = 0  # of one without markup


class FrameSet(NamedTuple):
    """The frames of an atlas in export order, and how they belong together."""

    frames: tuple[Frame, ...]
    animations: tuple[Animation, ...]
    sheets: tuple[Sheet, ...]
