"""The inputs and the result of packing. Units are pixels, from the top left."""

from typing import Literal, NamedTuple


class LayoutSettings(NamedTuple):
    """The settings that affect a layout. The whole record is part of its cache key."""

    max_width: int = 2048
    max_height: int = 2048
    padding: int = 2
    border: int = 0
    power_of_two: bool = False
    square: bool = False
    multiple_of: int = 1
    effort: Literal["fast", "normal", "best"] = "normal"
    packer: str = "auto"  # a name in `PACKERS`
    columns: int | None = None  # of a grid
    align: int = 1  # The border and the padded boxes are multiples of it, and every place will be.


class Box(NamedTuple):
    """The space that one frame needs: its unturned size, including extrusion.

    Boxes with one `picture` are equal in every field, and may share a rectangle.
    """

    width: int
    height: int
    may_turn: bool
    picture: int


class Place(NamedTuple):
    """Where a box's top left corner lies. A turned box covers its height by its width."""

    page: int
    x: int
    y: int
    turned: bool


class Layout(NamedTuple):
    """Each page's width and height, and a place for each box, in the order given."""

    pages: tuple[tuple[int, int], ...]
    places: tuple[Place, ...]
