"""What an Aseprite file or a nine-patch says about its frames, apart from their pixels.

Frame numbers count the frames that are kept, from 0. Coordinates are those of the untrimmed canvas.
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
    """Which layers and tags of an Aseprite file to bake, by glob."""

    layers: tuple[str, ...] = ()
    exclude_layers: tuple[str, ...] = ()
    exclude_tags: tuple[str, ...] = ()
    split_layers: bool | tuple[str, ...] = False


class Names(NamedTuple):
    """All in a file that a `Selection` can match, whether it is selected or not. They are NFC."""

    layers: tuple[str, ...]  # each by its own name and by its path
    tags: tuple[str, ...]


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
        """One cycle in its own direction, whatever its repeats and the tags inside it."""
        frames = list(range(self.first, self.last + 1))
        if self.is_reversed:
            frames.reverse()
        return frames + frames[-2:0:-1] if self.is_pingpong else frames


def tag_paths(tags: Sequence[Tag]) -> list[str]:
    """Each tag's name in NFC. One that several share follows that of the tag around it."""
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
                around.pop()  # They lie side by side.
            paths[n] = f"{paths[around[-1]]}/{names[n]}" if around else names[n]
        around.append(n)
    return paths


class SliceKey(NamedTuple):
    """Holds from its frame until the next key. With empty bounds, it hides the slice."""

    frame: int
    bounds: Rect
    center: Rect | None  # from the corner of the bounds
    pivot: tuple[int, int] | None  # likewise


class Slice(NamedTuple):
    name: str
    keys: tuple[SliceKey, ...]  # in order of frame
    user: UserData

    def key_at(self, frame: int) -> SliceKey | None:
        """The key in force at a frame, if the slice exists there."""
        begun = bisect_right(self.keys, frame, key=attrgetter("frame"))
        key = self.keys[begun - 1] if begun else None
        return key if key and key.bounds.width and key.bounds.height else None


Margins = tuple[int, int]
"""The pixels before and after a line."""

Lines = tuple[Margins | None, Margins | None]
"""Across and down, where there is a line."""


class NinePatch(NamedTuple):
    """The lines on the border of a `.9.png`."""

    stretch: Lines
    content: Lines

    def centre(self, width: int, height: int) -> Rect | None:
        """An axis without a line stretches all along. With no line at all, nothing does."""
        if not any(self.stretch + self.content):
            return None
        (left, right), (top, bottom) = (margins or (0, 0) for margins in self.stretch)
        return between(left, top, width - right, height - bottom)


class Markup(NamedTuple):
    tags: tuple[Tag, ...]
    slices: tuple[Slice, ...]
    layers: tuple[dict[str, Any], ...]  # each as Aseprite's JSON export lists it

    @property
    def has_nine_slice(self) -> bool:
        return any(key.center for item in self.slices for key in item.keys)
