"""The occupancy grid of one page: which pixels are taken, and where the holes are.

Sizes are padded (see `page_size`), and coordinates start inside the border. Each row is an integer
with a bit set for every taken pixel, so that one operation covers the page's whole width.
"""

from collections.abc import Iterator, Sequence
from copy import copy
from functools import reduce
from itertools import accumulate
from operator import or_
from typing import Self, TypeAlias

from packrat_tasks.layout.page_size import largest_extent, margin, page_size, round_up
from packrat_tasks.layout.records import LayoutSettings

Rectangle: TypeAlias = tuple[int, int, int, int]
"""x, y, width and height."""


class Occupancy:
    """A page that keeps its width, and is as high as its contents need."""

    def __init__(self, rules: LayoutSettings, rectangles: Sequence[Rectangle] = ()) -> None:
        """Fills the rows with a running sum. If rectangles overlap, `area` is less than theirs."""
        self.rules = rules
        self.limit = largest_extent(rules)
        self.width = 0
        """The widest extent that the page holds without being widened."""
        changes = [0] * (max((y + height for _, y, _, height in rectangles), default=0) + 1)
        for x, y, width, height in rectangles:
            mask = ((1 << width) - 1) << x
            changes[y] += mask
            changes[y + height] -= mask
        self._rows = list(accumulate(changes[:-1]))
        self.area = sum(map(int.bit_count, self._rows))
        # For each size looked for, the row above which it is known to have no hole.
        self._searched: dict[tuple[int, int], int] = {}

    def copy(self) -> Self:
        other = copy(self)
        other._rows, other._searched = self._rows.copy(), self._searched.copy()
        return other

    @property
    def size(self) -> tuple[int, int]:
        """The page's own size, border included."""
        return page_size(self.width, len(self._rows), self.rules)

    @property
    def height(self) -> int:
        """The highest extent that the page holds without growing."""
        return self.size[1] - margin(self.rules)

    @property
    def most_height(self) -> int:
        """The highest extent that the page can grow to hold without being widened."""
        return self.width if self.rules.square else self.limit[1]

    def widen(self, width: int) -> None:
        """Hold an extent this wide if the limit allows, and in any case the contents."""
        contents = max(self._rows, default=0).bit_length()
        if self.rules.square:
            contents = max(contents, len(self._rows))
        width = max(self.width, contents, min(width, self.limit[0]))
        self.width = round_up(width + margin(self.rules), self.rules) - margin(self.rules)
        self._searched = {}

    def is_free(self, x: int, y: int, width: int, height: int) -> bool:
        mask = ((1 << width) - 1) << x
        return not any(map(mask.__and__, self._rows[y : y + height]))

    def take(self, x: int, y: int, width: int, height: int) -> None:
        self._rows += [0] * (y + height - len(self._rows))
        self._flip(x, y, width, height)
        self.area += width * height

    def release(self, x: int, y: int, width: int, height: int) -> None:
        self._flip(x, y, width, height)
        self.area -= width * height
        while self._rows and not self._rows[-1]:
            self._rows.pop()
        self._searched = {}

    def _flip(self, x: int, y: int, width: int, height: int) -> None:
        mask = ((1 << width) - 1) << x
        self._rows[y : y + height] = map(mask.__xor__, self._rows[y : y + height])

    def holes(self, width: int, height: int, bottom: int) -> Iterator[Rectangle]:
        """Free rectangles that hold a size and end by row `bottom`, from the top down."""
        rest = self
        while corner := rest._first_corner(width, height, bottom):
            hole = rest._hole_at(*corner, width, height, bottom)
            yield hole
            if rest is self:
                rest = self.copy()
            rest.take(*hole)

    def _hole_at(self, x: int, y: int, width: int, height: int, bottom: int) -> Rectangle:
        """A free rectangle, stretched as far as it goes to the right and then downward."""
        taken = reduce(or_, self._rows[y : y + height], 1 << self.width)
        width = _lowest_bit(taken >> x)
        mask = ((1 << width) - 1) << x
        below = range(y + height, min(bottom, len(self._rows)))
        return x, y, width, next((row for row in below if self._rows[row] & mask), bottom) - y

    def _first_corner(self, width: int, height: int, bottom: int) -> tuple[int, int] | None:
        """The topmost and then leftmost free corner for a size that must end by row `bottom`."""
        top = self._searched.get((width, height), 0)
        corner = self._corner(width, height, top, bottom)
        self._searched[width, height] = corner[1] if corner else max(top, bottom - height + 1)
        return corner

    def _corner(self, width: int, height: int, top: int, bottom: int) -> tuple[int, int] | None:
        """The same, from row `top` down.

        A candidate's rows are read from its last upward. The row that rules it out also rules out
        every candidate that starts between the two, so a crowded page is skipped quickly.
        """
        if width > self.width:
            return None
        rows, whole_row, shifts = self._rows, (1 << self.width) - 1, list(_shifts(width))
        while top + height <= bottom:
            taken, starts = 0, 1
            for y in reversed(range(top, min(top + height, len(rows)))):
                if (more := taken | rows[y]) != taken:
                    taken = more
                    starts = taken ^ whole_row
                    for shift in shifts:
                        starts &= starts >> shift
                    if not starts:
                        top = y + 1
                        break
            else:
                return _lowest_bit(starts), top
        return None


def _lowest_bit(bits: int) -> int:
    return (bits & -bits).bit_length() - 1


def _shifts(width: int) -> Iterator[int]:
    """Shifts that, each ANDed with its operand, leave the bits where `width` set bits begin."""
    run = 1
    while run < width:
        shift = min(run, width - run)
        yield shift
        run += shift
