"""The two objectives of a one-page search: fit more on the page, or make the page smaller.

An objective chooses the bin (the empty rectangle) for each try, scores the result, and keeps the
best packing. Sizes are in the placer's axes: a *transposed* try swaps the page's width and height.
"""

from bisect import bisect_left
from collections import Counter
from math import isqrt
from typing import Protocol

from packrat_tasks.layout.page_size import (
    largest_extent,
    margin,
    page_cost,
    page_size,
    round_down,
    round_up,
    waste,
)
from packrat_tasks.layout.records import LayoutSettings
from packrat_tasks.layout.search.packing import Packing, SizeCounts, area_of

# The range of widths to sample, as multiples of the side of a square with the rectangles' area.
_NARROWEST, _WIDEST = 0.4, 2.3
# How far through that range the square itself is.
SQUARE = 0.4


class Objective(Protocol):
    """What `PageSearch` optimises."""

    limit: tuple[int, int]
    """The largest extent that is of any use."""
    best: Packing
    possible_gain: float
    """The share of a page that improving on `best` could gain. Zero if `best` is optimal."""

    def sample_width(self, fraction: float, transposed: bool) -> int:
        """A width worth trying, a fraction of the way through all such widths."""

    def bin_for(self, width: int, transposed: bool) -> tuple[int, int] | None:
        """The bin to fill, of about this width. None if none could beat the best."""

    def score(self, packing: Packing, bin_size: tuple[int, int], transposed: bool) -> float:
        """Score a packing, and keep it if it is the best so far. Lower is better."""


class FullestPage:
    """Put all the rectangles on a full-sized page, or else as much area as possible.

    With `favours_big`, a big rectangle counts for more than its area, as it is harder to fit later.
    """

    def __init__(self, counts: SizeCounts, rules: LayoutSettings, favours_big: bool) -> None:
        self.area, self.favours_big = area_of(counts), favours_big
        self.limit = largest_extent(rules)
        self.best, self.value, self.possible_gain = Packing([], 0), 0, 1.0

    def sample_width(self, fraction: float, transposed: bool) -> int:
        return self.limit[transposed]

    def bin_for(self, width: int, transposed: bool) -> tuple[int, int]:
        return self.limit[transposed], self.limit[not transposed]

    def score(self, packing: Packing, bin_size: tuple[int, int], transposed: bool) -> float:
        capacity = bin_size[0] * bin_size[1]
        value = packing.area * capacity
        if self.favours_big:
            value += sum((w * h) ** 2 * count for _, _, _, w, h, count in packing.runs)
        if value > self.value:
            self.best, self.value = packing.transposed() if transposed else packing, value
            if self.area > capacity:
                self.possible_gain = 1 - packing.area / capacity
            elif packing.area == self.area:  # Until all fit, a whole page could be saved.
                self.possible_gain = 0
        return -value


class SmallestPage:
    """Put the rectangles of a packing on a smaller page."""

    def __init__(self, packing: Packing, counts: SizeCounts, rules: LayoutSettings) -> None:
        self.rules, self.area = rules, packing.area
        self.limit = largest_extent(rules)
        # No page can be narrower or lower than this.
        self.least = [
            max(min(size[:2]) if size.may_turn else size[axis] for size in counts)
            for axis in (0, 1)
        ]
        self.row_widths = [_row_lengths(counts, axis, self.limit[axis]) for axis in (0, 1)]
        self._keep(packing)

    def _keep(self, packing: Packing) -> None:
        self.best, extent = packing, packing.extent()
        self.cost = page_cost(*extent, self.rules)
        self.bins: dict[tuple[int, bool], tuple[int, int] | None] = {}
        least_cost = page_cost(self.least[0], self.least[1], self.rules)
        gain = min(waste(*extent, self.area, self.rules), self.cost - least_cost)
        self.possible_gain = gain / self.cost
        if self.rules.square:
            smaller = round_down(page_size(*extent, self.rules)[0] - 1, self.rules)
            side = smaller - margin(self.rules)
            self.limit = side, side
            if side < max(self.least) or side * side < self.area:
                self.possible_gain = 0

    def sample_width(self, fraction: float, transposed: bool) -> int:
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
        return round(middle + (high - middle) * beyond * (2 + beyond) / 3)  # Favours narrow.

    def bin_for(self, width: int, transposed: bool) -> tuple[int, int] | None:
        width = min(max(width, self.least[transposed]), self.limit[transposed])
        # Narrow it to what some row fills exactly, then round up to a legal page width.
        width = (self.row_widths[transposed] & ((2 << width) - 1)).bit_length() - 1
        edge = margin(self.rules)
        width = round_up(width + edge, self.rules) - edge
        if (width, transposed) not in self.bins:
            least = max(self.least[not transposed], -(-self.area // width))
            most = int(self.cost / (width + edge)) - edge
            heights = range(least, min(most, self.limit[not transposed]) + 1)
            cheaper = bisect_left(heights, self.cost, key=lambda h: page_cost(width, h, self.rules))
            self.bins[width, transposed] = (width, heights[cheaper - 1]) if cheaper else None
        return self.bins[width, transposed]

    def score(self, packing: Packing, bin_size: tuple[int, int], transposed: bool) -> float:
        if packing.area < self.area:
            # The cost of a page that held the rest too, at the density reached.
            return page_cost(*bin_size, self.rules) * self.area / max(packing.area, 1)
        self._keep(packing.transposed() if transposed else packing)
        return self.cost


def _row_lengths(counts: SizeCounts, axis: int, limit: int) -> int:
    """A set of bits: the lengths up to a limit that rectangles in a row can add up to."""
    lengths, within = 1, (2 << limit) - 1
    sides: Counter[tuple[int, int]] = Counter()
    for size, count in counts.items():
        sides[size[axis], size[1 - axis if size.may_turn else axis]] += count
    for (side, other), count in sides.items():
        for _ in range(min(count, limit // min(side, other))):
            before, lengths = lengths, (lengths | lengths << side | lengths << other) & within
            if lengths == before:
                break
    return lengths
