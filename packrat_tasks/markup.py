"""What an Aseprite file says about its frames, apart from their pixels.

Frame numbers count the frames that are kept, from 0. Coordinates are those of the untrimmed canvas.
"""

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


class Tag(NamedTuple):
    name: str
    first: int
    last: int  # inclusive
    direction: Direction
    repeat: int  # 0 for ever
    user: UserData


class SliceKey(NamedTuple):
    """Holds from its frame until the next key. With empty bounds, it hides the slice."""

    frame: int
    bounds: Rect
    center: Rect | None  # from the corner of the bounds
    pivot: tuple[int, int] | None  # likewise


class Slice(NamedTuple):
    name: str
    keys: tuple[SliceKey, ...]
    user: UserData


class Markup(NamedTuple):
    tags: tuple[Tag, ...]
    slices: tuple[Slice, ...]
    layers: tuple[dict[str, Any], ...]  # each as Aseprite's JSON export lists it
