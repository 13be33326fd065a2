"""An atlas as its descriptors describe it, in any format. Lengths are pixels from the top left."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from packrat_tasks.base.errors import Problem
from packrat_tasks.descriptors.fields import Field
from packrat_tasks.model.geometry import Rect, union
from packrat_tasks.model.tags import Direction, Slice, Tag

Pair = tuple[int, int]
Borders = tuple[int, int, int, int]  # left, top, right, bottom
Point = tuple[float, float]
Triangle = tuple[Point, Point, Point]


class ParsedFrame(NamedTuple):
    name: str
    field: Field  # where the descriptor gives its position, for messages
    position: Pair  # of its top left corner on the page
    rotation: int  # degrees clockwise, from upright to how it lies on the page
    box: Rect  # what trimming kept of the upright original
    size: Pair  # of the original
    pivot: tuple[float, float] | None = None  # fractions of `size`
    borders: Borders | None = None  # of a nine-slice
    duration: int | None = None  # milliseconds
    mesh: Sequence[Triangle] = ()  # on the page; if there is one, nothing outside it is drawn
    pad: Borders | None = None  # libGDX's margins around a nine-slice's content
    flips: tuple[bool, bool] = (False, False)  # horizontal and vertical, of the upright pixels
    has_index: bool = False  # whether a libGDX index was appended to its name

    @property
    def covered(self) -> Rect:
        """Its rectangle on the page."""
        upright = Rect(*self.position, self.box.width, self.box.height)
        return upright.turned(self.rotation % 180 != 0)

    @property
    def upright_mesh(self) -> list[Triangle]:
        """Its mesh from the top left of its box, which is the same wherever it lies."""
        left, top, width, height = self.covered

        def upright(corner: Point) -> Point:
            x, y = corner[0] - left, corner[1] - top
            turns = {90: (y, width - x), 180: (width - x, height - y), 270: (height - y, x)}
            return turns.get(self.rotation, (x, y))

        return [(upright(a), upright(b), upright(c)) for a, b, c in self.mesh]

    @property
    def largest_size(self) -> Pair:
        """The size that holds both the original and the box, which may stick out of it."""
        return union([Rect(0, 0, *self.size), self.box])[2:]


class ParsedPage(NamedTuple):
    field: Field
    images: Sequence[Field]  # names for its file, the likeliest first
    size: tuple[Field, Pair] | None  # if the descriptor states it
    frames: list[ParsedFrame]
    premultiplied: bool | None = None  # None if the descriptor does not say
    spine_format: bool = False  # whether Spine may have written the descriptor
    slices: tuple[Slice, ...] = ()  # Aseprite's, which describe the frames by position
    is_sheet: bool = False  # whether it is an Aseprite sheet whose frames are named 0, 1, 2...
    file: Path | None = None  # its image, once found; None for an image inside the descriptor
    tags: Sequence[Tag] = ()  # Aseprite's
    sheet: str = ""  # the name of a page that `is_sheet`, once found
    scale: float = 1  # as a JSON descriptor states it


def page_of(source: Field, image: str, frames: list[ParsedFrame]) -> ParsedPage:
    """A page of which only the image's name and the frames are known."""
    return ParsedPage(source, [source._replace(value=image)], None, frames)


def frames_of(pages: Sequence[ParsedPage]) -> list[ParsedFrame]:
    return [frame for page in pages for frame in page.frames]


def with_frames(pages: Sequence[ParsedPage], frames: Sequence[ParsedFrame]) -> list[ParsedPage]:
    """The pages with their frames replaced, in the order of `frames_of`."""
    remaining = iter(frames)
    return [page._replace(frames=[next(remaining) for _ in page.frames]) for page in pages]


class ParsedAnimation(NamedTuple):
    name: str
    field: Field
    frames: tuple[str, ...]  # their names
    direction: Direction = "forward"
    repeat: int = 0  # 0 for ever
    durations: tuple[int, ...] = ()  # in milliseconds, if it gives them


class ParsedAtlas(NamedTuple):
    pages: list[ParsedPage]
    warnings: Sequence[Problem] = ()
    links: Sequence[Field] = ()  # the descriptors of further pages
    has_indexes: bool = False  # whether libGDX indexes were appended to frames' names
    animations: Sequence[ParsedAnimation] | None = None  # None if it has no such list


def fractions(x: float, y: float, size: Pair) -> tuple[float, float]:
    """Convert a pivot from pixels to fractions of a size. A side of 0 counts as 1."""
    return x / (size[0] or 1), y / (size[1] or 1)


def json_mesh(record: Field) -> list[Triangle]:
    """The mesh of a frame in JSON, if it has one."""
    if not (triangles := record.get("triangles")):
        return []
    corners = [n for corner in record.require("verticesUV").items() for n in corner.items()]
    indices = [index for three in triangles.items() for index in three.items()]
    return mesh(corners, indices, triangles)


def mesh(
    corners: Sequence[Field], indices: Sequence[Field], triangles: Field, first: int = 0
) -> list[Triangle]:
    """Triangles from two flat lists: x and y of each corner, and three indices per triangle.

    The indices count from `first`.
    """
    numbers = [field.number() for field in corners]
    points = dict(enumerate(zip(numbers[::2], numbers[1::2], strict=False), first))
    order = [field.integer() for field in indices]
    if len(numbers) % 2 or len(order) % 3 or not points.keys() >= set(order):
        triangles.fail("does not name three corners of `verticesUV` for each triangle")
    used = [points[index] for index in order]
    return list(zip(used[::3], used[1::3], used[2::3], strict=True))


def scale_warnings(page: Field) -> Iterator[Problem]:
    if (scale := page.get("scale")) and scale.number() != 1:
        factor = f"{scale.number():g}"
        yield scale.problem(
            f"is {factor}, and the sprites stay at that scale",
            f"Set source_scale = {factor} and scales = [{factor}], or unpack a larger variant",
        )
