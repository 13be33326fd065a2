"""What an Aseprite file or a nine-patch says about its frames, apart from their pixels.

Frame numbers start at 0 and skip excluded frames. Coordinates are on the untrimmed canvas.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from packrat_tasks.base.names import composed
from packrat_tasks.model.geometry import Rect, between

Direction = Literal["forward", "reverse", "pingpong", "pingpong_reverse"]

UserData = dict[str, Any]
"""The keys `color`, `data` and `properties`, each only where Aseprite's JSON export writes it."""


class Selection(NamedTuple):
    """Which layers, tags and slices of a file to bake, by glob."""

    layers: tuple[str, ...] = ()
    exclude_layers: tuple[str, ...] = ()
    exclude_tags: tuple[str, ...] = ()
    split_layers: bool | tuple[str, ...] = False
    split_slices: bool | tuple[str, ...] = False


class Names(NamedTuple):
    """Every name in a file that a `Selection` could match, selected or not, in NFC."""

    layers: tuple[str, ...]  # each by its own name and by its path
    tags: tuple[str, ...]
    slices: tuple[str, ...] = ()  # only if `split_slices` is set


class Tag(NamedTuple):
    name: str
    first: int
    last: int  # inclusive
    direction: Direction
    repeat: int  # 0 for ever
    user: UserData

    @property
    def is_reversed(self) -> bool:
        return self.direction.endswith("reverse")

    @property
    def is_pingpong(self) -> bool:
        return self.direction.startswith("pingpong")

    def own_cycle(self) -> list[int]:
        """The frames of one cycle in the tag's direction, ignoring repeats and inner tags."""
        frames = list(range(self.first, self.last + 1))
        if self.is_reversed:
            frames.reverse()
        return frames + frames[-2:0:-1] if self.is_pingpong else frames


def tag_paths(tags: Sequence[Tag]) -> list[str]:
    """Each tag's name in NFC. A name that several tags share gets its outer tag's as a prefix."""
    names = [composed(tag.name) for tag in tags]
    counts, paths = Counter(names), names.copy()
    around: list[int] = []
    order = sorted((tag.first, -tag.last, counts[names[n]], n) for n, tag in enumerate(tags))
    for *_, count, n in order:
        while around and tags[around[-1]].last < tags[n].last:
            around.pop()
        if count > 1 and around:
            outer = around[-1]
            if counts[names[outer]] > 1 and tags[outer][1:3] == tags[n][1:3]:
                around.pop()  # Tags over the same frames are siblings.
            paths[n] = f"{paths[around[-1]]}/{names[n]}" if around else names[n]
        around.append(n)
    return paths


class SliceKey(NamedTuple):
    """A slice's shape from `frame` until the next key. Empty bounds hide the slice."""

    frame: int
    bounds: Rect
    center: Rect | None  # relative to the corner of the bounds
    pivot: tuple[int, int] | None  # likewise


class Slice(NamedTuple):
    name: str
    keys: tuple[SliceKey, ...]  # in order of frame
    user: UserData

    def key_at(self, frame: int) -> SliceKey | None:
        """The key that applies at a frame, or None if the slice is hidden there."""
        begun = bisect_right(self.keys, frame, key=attrgetter("frame"))
        key = self.keys[begun - 1] if begun else None
        return key if key and key.bounds.width and key.bounds.height else None


class Cut(NamedTuple):
    """Where a slice that becomes a source lies on its file's canvas."""

    name: str
    boxes: tuple[Rect | None, ...]  # in each frame, or None where it is hidden


Margins = tuple[int, int]
"""The number of pixels before and after a line on a nine-patch's border."""

Lines = tuple[Margins | None, Margins | None]
"""The horizontal and the vertical line, each None if it is not drawn."""


class NinePatch(NamedTuple):
    """The lines on the border of a `.9.png`."""

    stretch: Lines
    content: Lines

    def centre(self, width: int, height: int) -> Rect | None:
        """The part that stretches. An axis with no line stretches whole, unless there are none."""
        if not any(self.stretch + self.content):
            return None
        (left, right), (top, bottom) = (margins or (0, 0) for margins in self.stretch)
        return between(left, top, width - right, height - bottom)


class Timeline(NamedTuple):
    """A file's tags and frames as they were before `exclude_tags`, and numbered as in the file."""

    tags: tuple[Tag, ...]
    length: int
    kept: Sequence[int]  # the frames that are left, in order


class Markup(NamedTuple):
    tags: tuple[Tag, ...]
    slices: tuple[Slice, ...]
    layers: tuple[dict[str, Any], ...]  # each as Aseprite's JSON export lists it
    timeline: Timeline | None = None  # if some tag was excluded

    @property
    def has_nine_slice(self) -> bool:
        return any(key.center for item in self.slices for key in item.keys)

    @staticmethod
    def from_json(tags: list[Any], slices: list[Any], layers: list[Any], whole: Any) -> "Markup":
        def key(frame: int, bounds: Any, center: Any, pivot: Any) -> SliceKey:
            return SliceKey(frame, Rect(*bounds), center and Rect(*center), pivot and tuple(pivot))

        items = (Slice(name, tuple(key(*k) for k in keys), user) for name, keys, user in slices)
        whole = whole and Timeline(tuple(Tag(*tag) for tag in whole[0]), whole[1], tuple(whole[2]))
        return Markup(tuple(Tag(*tag) for tag in tags), tuple(items), tuple(layers), whole)
