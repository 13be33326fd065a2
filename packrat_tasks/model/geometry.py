"""Rectangles and meshes in whole pixels, measured from the top left, with y pointing down."""

from collections.abc import Collection
from math import floor
from typing import NamedTuple

Size = tuple[int, int]


class Rect(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @property
    def edges(self) -> tuple[int, int, int, int]:
        """Left, top, right and bottom, as Pillow takes them."""
        return self.x, self.y, self.x + self.width, self.y + self.height

    def moved(self, dx: int, dy: int) -> "Rect":
        return Rect(self.x + dx, self.y + dy, self.width, self.height)

    def turned(self, is_turned: bool) -> "Rect":
        """Swap width and height if `is_turned`, to convert between upright and as on the page."""
        return Rect(self.x, self.y, self.height, self.width) if is_turned else self

    def margins(self, width: int, height: int) -> tuple[int, int, int, int]:
        """The distances to the left, top, right and bottom edges of a picture of this size."""
        return self.x, self.y, width - self.x - self.width, height - self.y - self.height


class Mesh(NamedTuple):
    """Triangles that cover a frame's visible pixels. None overlaps another."""

    corners: tuple[tuple[int, int], ...]  # upright, from the top left of the frame's trimmed box
    triangles: tuple[tuple[int, int, int], ...]  # numbers of corners, clockwise as seen

    @staticmethod
    def rectangle(width: int, height: int) -> "Mesh":
        return Mesh(((0, 0), (width, 0), (width, height), (0, height)), ((0, 1, 2), (0, 2, 3)))

    @property
    def area(self) -> float:
        points = (map(self.corners.__getitem__, triangle) for triangle in self.triangles)
        doubled = ((c - a) * (f - b) - (d - b) * (e - a) for (a, b), (c, d), (e, f) in points)
        return sum(doubled) / 2


class Grid(NamedTuple):
    """How a sheet is cut into equal cells."""

    size: Size
    margin: int = 0  # before the first column and the first row
    spacing: int = 0  # only between cells
    is_exact: bool = True  # whether the cells must fill the sheet

    def __str__(self) -> str:
        if self.is_exact:
            return f"grid = {list(self.size)}"
        gaps = f"margin = {self.margin}, spacing = {self.spacing}"
        return f"grid = {{ size = {list(self.size)}, {gaps} }}"

    def shape(self, sheet: Size) -> Size:
        """The numbers of columns and rows, as Tiled counts them. Both are 0 if it does not fit."""
        (columns, spare_width), (rows, spare_height) = (
            divmod(whole - self.margin + self.spacing, cell + self.spacing)
            for whole, cell in zip(sheet, self.size, strict=True)
        )
        fits = min(columns, rows) > 0 and not (self.is_exact and (spare_width or spare_height))
        return (columns, rows) if fits else (0, 0)

    def cell(self, column: int, row: int) -> Rect:
        across, down = (side + self.spacing for side in self.size)
        return Rect(self.margin + column * across, self.margin + row * down, *self.size)


def between(left: int, top: int, right: int, bottom: int) -> Rect:
    return Rect(left, top, right - left, bottom - top)


def union(rects: Collection[Rect]) -> Rect:
    lefts, tops, rights, bottoms = zip(*(rect.edges for rect in rects), strict=True)
    return between(min(lefts), min(tops), max(rights), max(bottoms))


def scaled(length: int, factor: float) -> int:
    """A length times a factor, rounded. A length that was not zero stays at least 1."""
    return max(min(length, 1), floor(length * factor + 0.5))
