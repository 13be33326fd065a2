"""What an Aseprite file says about its frames, apart from their pixels.

Frame numbers count the frames that are kept, from 0. Coordinates are those of the untrimmed canvas.
"""

from bisect import bisect_right
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from packrat_tasks.geometry import Rect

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

    def playing_order(self) -> list[int]:
        """The frames of one cycle. A ping-pong does not double the frames at which it turns."""
        frames = list(range(self.first, self.last + 1))
        if self.direction.endswith("reverse"):
            frames.reverse()
        return frames + frames[-2:0:-1] if self.direction.startswith("pingpong") else frames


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


class Markup(NamedTuple):
    tags: tuple[Tag, ...]
    slices: tuple[Slice, ...]
    layers: tuple[dict[str, Any], ...]  # each as Aseprite's JSON export lists it

    @property
    def has_nine_slice(self) -> bool:
        return any(key.center for item in self.slices for key in item.keys)
