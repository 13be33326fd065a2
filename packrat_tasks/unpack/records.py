"""What every format is read into. Lengths are in pixels, from the top left."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from packrat_tasks.base.errors import Problem
from packrat_tasks.model.geometry import Rect, union
from packrat_tasks.unpack.fields import Field

Pair = tuple[int, int]
Borders = tuple[int, int, int, int]  # left, top, right, bottom
Point = tuple[float, float]
Triangle = tuple[Point, Point, Point]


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
    mesh: Sequence[Triangle] = ()  # on the page; if there is one, nothing outside it is drawn
    pad: Borders | None = None  # around a nine-slice's content
    flips: tuple[bool, bool] = (False, False)  # of the upright box's pixels: across, and down

    @property
    def covered(self) -> Rect:
        return Rect(*self.corner, self.box.width, self.box.height).turned(self.turn % 180 != 0)

    @property
    def largest_size(self) -> Pair:
        """The box may poke out of the original, and the sprite then grows."""
        return union([Rect(0, 0, *self.size), self.box])[2:]


class Page(NamedTuple):
    field: Field
    images: Sequence[Field]  # names for its file, the likeliest first
    size: tuple[Field, Pair] | None  # where the descriptor states one
    frames: list[Frame]
    premultiplied: bool | None = None  # None if the descriptor does not say
    by_spine: bool = False  # whether it is in a format that Spine writes too
    file: Path | None = None  # its image, once found, unless the descriptor holds that


def frames_of(pages: Sequence[Page]) -> list[Frame]:
    return [frame for page in pages for frame in page.frames]


def with_frames(pages: Sequence[Page], frames: Sequence[Frame]) -> list[Page]:
    """The pages, with these in place of the frames that `frames_of` gives."""
    remaining = iter(frames)
    return [page._replace(frames=[next(remaining) for _ in page.frames]) for page in pages]


class Atlas(NamedTuple):
    pages: list[Page]
    warnings: Sequence[Problem] = ()
    links: Sequence[Field] = ()  # the descriptors of further pages
    has_indexes: bool = False  # libGDX's, which have become the ends of names


def fractions(x: float, y: float, size: Pair) -> tuple[float, float]:
    """A pivot in pixels as a `sprite` rule takes it. An empty size becomes one pixel."""
    return x / (size[0] or 1), y / (size[1] or 1)


def mesh(corners: Sequence[Field], indices: Sequence[Field], triangles: Field) -> list[Triangle]:
    """From flat lists: the corners' x and y, and three of their positions for each triangle."""
    numbers = [field.number() for field in corners]
    points = dict(enumerate(zip(numbers[::2], numbers[1::2], strict=False)))
    order = [field.whole() for field in indices]
    if len(numbers) % 2 or len(order) % 3 or not points.keys() >= set(order):
        triangles.refuse("does not name three corners of `verticesUV` for each triangle")
    used = [points[index] for index in order]
    return list(zip(used[::3], used[1::3], used[2::3], strict=True))


def scale_warnings(page: Field) -> Iterator[Problem]:
    if (scale := page.get("scale")) and scale.number() != 1:
        factor = f"{scale.number():g}"
        yield scale.problem(
            f"is {factor}, and the sprites stay at that scale",
            f"Set source_scale = {factor} and scales = [{factor}], or unpack a larger variant",
        )
