"""The two things that a search of one page can want: more on the page, or a smaller page.

A goal says what rectangle each try gets, scores the result, and keeps the best sheet. It deals in
the placer's own axes: in a *transposed* try, the placer's rows are the page's columns.
"""

from bisect import bisect_left
from collections import Counter
from math import isqrt
from typing import Protocol

from packrat_tasks.layout.packing import Packing, Stock, area_of
from packrat_tasks.layout.page_size import (
    largest_extent,
    margin,
    page_cost,
    page_size,
    round_down,
    round_up,
    waste,
)
from packrat_tasks.layout.records import Rules

# The widths that are surveyed, as multiples of the side of a square with the stock's area.
_NARROWEST, _WIDEST = 0.4, 2.3
# The fraction of the way through them at which that square lies.
SQUARE = 0.4


class Goal(Protocol):
    """What a contest needs to know of its goal."""

    limit: tuple[int, int]
    """The largest extent that is of any use."""
    best: Packing
    promise: float
    """The share of a page that beating `best` could gain. Zero if nothing can beat it."""

    def some_width(self, fraction: float, transposed: bool) -> int:
        """A width worth trying, a fraction of the way through all such widths."""

    def frame(self, width: int, transposed: bool) -> tuple[int, int] | None:
        """The rectangle to fill, of about this width. None if none could beat the best."""

    def judge(self, packing: Packing, frame: tuple[int, int], transposed: bool) -> float:
        """Keep a sheet if it is the best so far, and score it. Less is better."""


class FullestPage:
    """Put all of a stock on a full-sized page, or else as much as possible.

    With `favours_big`, a big rectangle is worth more than its area: left over, it may cost a page.
    """

    def __init__(self, stock: Stock, rules: Rules, favours_big: bool) -> None:
        self.area, self.favours_big = area_of(stock), favours_big
        self.limit = largest_extent(rules)
        self.best, self.worth, self.promise = Packing([], 0), 0, 1.0

    def some_width(self, fraction: float, transposed: bool) -> int:
        return self.limit[transposed]

    def frame(self, width: int, transposed: bool) -> tuple[int, int]:
        return self.limit[transposed], self.limit[not transposed]

    def judge(self, packing: Packing, frame: tuple[int, int], transposed: bool) -> float:
        capacity = frame[0] * frame[1]
        worth = packing.area * capacity
        if self.favours_big:
            worth += sum((w * h) ** 2 * count for _, _, _, w, h, count in packing.runs)
        if worth > self.worth:
            self.best, self.worth = packing.transposed() if transposed else packing, worth
            if self.area > capacity:
                self.promise = 1 - packing.area / capacity
            elif packing.area == self.area:  # Until then, a whole page is at stake.
                self.promise = 0
        return -worth


class SmallestPage:
    """Put the rectangles of a sheet on a smaller page."""

    def __init__(self, packing: Packing, stock: Stock, rules: Rules) -> None:
        self.rules, self.area = rules, packing.area
        self.limit = largest_extent(rules)
        # No page can be narrower or lower than this.
        self.least = [
            max(min(size[:2]) if size.may_turn else size[axis] for size in stock) for axis in (0, 1)
        ]
        self.row_widths = [_row_lengths(stock, axis, self.limit[axis]) for axis in (0, 1)]
        self._keep(packing)

    def _keep(self, packing: Packing) -> None:
        self.best, stats = packing, packing.stats()
        self.cost = page_cost(*stats, self.rules)
        self.frames: dict[tuple[int, bool], tuple[int, int] | None] = {}
        floor = page_cost(self.least[0], self.least[1], self.rules)
        self.promise = min(waste(*stats, self.area, self.rules), self.cost - floor) / self.cost
        if self.rules.square:
            smaller = round_down(page_size(*stats, self.rules)[0] - 1, self.rules)
            side = smaller - margin(self.rules)
            self.limit = side, side
            if side < max(self.least) or side * side < self.area:
                self.promise = 0

    def some_width(self, fraction: float, transposed: bool) -> int:
        side = isqrt(self.area)
        if self.rules.square:
            return round(side * (1 + fraction * fraction / 12))
        least = max(self.least[transposed], self.area // self.limit[not transposed])
        flattest = self.area // self.least[not transposed]
        low = max(least, min(side * _NARROWEST, flattest))
        high = min(self.limit[transposed], max(side, low) * _WIDEST)
        middle = min(max(low, side), high)
        if fraction < SQUARE:
            return round(low + (middle - low) * fraction / SQUARE)
        beyond = (fraction - SQUARE) / (1 - SQUARE)
        return round(middle + (high - middle) * beyond * (2 + beyond) / 3)  # Denser when narrow.

    def frame(self, width: int, transposed: bool) -> tuple[int, int] | None:
        width = min(max(width, self.least[transposed]), self.limit[transposed])
        # Narrow it to what some row fills exactly, then take whatever that page has to spare.
        width = (self.row_widths[transposed] & ((2 << width) - 1)).bit_length() - 1
        edge = margin(self.rules)
        width = round_up(width + edge, self.rules) - edge
        if (width, transposed) not in self.frames:
            least = max(self.least[not transposed], -(-self.area // width))
            most = int(self.cost / (width + edge)) - edge
            heights = range(least, min(most, self.limit[not transposed]) + 1)
            cheaper = bisect_left(heights, self.cost, key=lambda h: page_cost(width, h, self.rules))
            self.frames[width, transposed] = (width, heights[cheaper - 1]) if cheaper else None
        return self.frames[width, transposed]

    def judge(self, packing: Packing, frame: tuple[int, int], transposed: bool) -> float:
        if packing.area < self.area:
            # The cost of a page that held the rest too, at the density reached.
            return page_cost(*frame, self.rules) * self.area / max(packing.area, 1)
        self._keep(packing.transposed() if transposed else packing)
        return self.cost


def _row_lengths(stock: Stock, axis: int, limit: int) -> int:
    """A set of bits: the lengths up to a limit that rectangles in a row can add up to."""
    lengths, within = 1, (2 << limit) - 1
    kinds: Counter[tuple[int, int]] = Counter()
    for size, count in stock.items():
        kinds[size[axis], size[1 - axis if size.may_turn else axis]] += count
    for (side, other), count in kinds.items():
        for _ in range(min(count, limit // min(side, other))):
            before, lengths = lengths, (lengths | lengths << side | lengths << other) & within
            if lengths == before:
                break
    return lengths
