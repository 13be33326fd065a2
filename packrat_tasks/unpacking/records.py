"""What every format is read into. Lengths are in pixels, from the top left."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from packrat_tasks.errors import Problem
from packrat_tasks.geometry import Rect
from packrat_tasks.unpacking.fields import Field

Pair = tuple[int, int]
Borders = tuple[int, int, int, int]  # left, top, right, bottom


class Frame(NamedTuple):
    name: str
    place: Field  # the field that says where it lies
    corner: Pair  # on the page
    turn: int  # degrees clockwise, from upright to how it lies
    box: Rect  # what trimming kept of the upright original
    size: Pair  # of the original
    pivot: tuple[float, float] | None = None  # fractions of `size`
    borders: Borders | None = None
    duration: int | None = None  # milliseconds

    @property
    def covered(self) -> Rect:
        return Rect(*self.corner, self.box.width, self.box.height).turned(self.turn % 180 != 0)


class Page(NamedTuple):
    field: Field
    images: Sequence[Field]  # names for its file, the likeliest first
    size: tuple[Field, Pair] | None  # where the descriptor states one
    frames: list[Frame]
    premultiplied: bool = False


class Atlas(NamedTuple):
    pages: list[Page]
    warnings: Sequence[Problem] = ()
    links: Sequence[Field] = ()  # the descriptors of further pages


def fractions(x: float, y: float, size: Pair) -> tuple[float, float]:
    """A pivot in pixels as a `sprite` rule takes it. An empty size is refused later."""
    return x / (size[0] or 1), y / (size[1] or 1)


def polygon_warning(field: Field) -> Problem:
    cause = "shows that sprites were packed as polygons, but they are cut as rectangles"
    return field.problem(cause, "Look for pieces of their neighbours, and erase those")


def scale_warnings(page: Field) -> Iterator[Problem]:
    if (scale := page.get("scale")) and scale.number() != 1:
        cause = f"is {scale.number():g}, and the sprites stay at that scale"
        yield scale.problem(
            cause, "Unpack the largest variant, and set `source_scale` to its scale"
        )
