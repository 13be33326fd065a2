"""The main placer: fill the lowest gap in the skyline with the rectangle that suits it best.

"Lowest" means least y. A set of orientations is an integer with one bit for each, and the higher
the bit, the earlier in the order. So finding the first one left that is as wide as a gap takes two
ANDs and a `bit_length`, however many sizes there are.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from operator import or_

from packrat_tasks.layout.search.packing import Packing, Run
from packrat_tasks.layout.search.placer import FillResult, Orientation


class _Index:
    """Sets of orientations, looked up by the length of one side."""

    def __init__(self, exactly: dict[int, int]) -> None:
        self.exactly = exactly
        self.lengths = sorted(exactly)
        # Item `bisect_right(lengths, n)` is the set of orientations no longer than n.
        self.at_most = [0, *accumulate(map(exactly.__getitem__, self.lengths), or_)]


class Skyline:
    """Takes the first rectangle that closes the gap exactly, or else the first that fits in it."""

    prefers_level = False

    def __init__(self, counts: Sequence[int], order: Sequence[Orientation]) -> None:
        self.counts = counts
        self.orientations = order[::-1]
        by_width: defaultdict[int, int] = defaultdict(int)
        by_height: defaultdict[int, int] = defaultdict(int)
        # A size has one orientation or two, so the sum of their positions gives each the other.
        # A set for each size would take memory that grows with the square of their number.
        self.positions = positions = [0] * len(counts)
        bit = 1
        for position, (width, height, _, number) in enumerate(self.orientations, 1):
            by_width[width] |= bit
            by_height[height] |= bit
            positions[number] += position
            bit += bit
        self.by_width, self.by_height = _Index(by_width), _Index(by_height)

    @staticmethod
    def steps_to_add(placed: int) -> int:
        return 2

    def fill(self, width: int, height: int) -> FillResult:
        # Most of a search is spent in this loop, hence the locals and the lack of calls.
        orientations, positions = self.orientations, self.positions
        prefers_level = self.prefers_level
        widths, no_wider = self.by_width.lengths, self.by_width.at_most
        heights, no_taller = self.by_height.lengths, self.by_height.at_most
        as_wide, as_tall = self.by_width.exactly.get, self.by_height.exactly.get
        left, usable = list(self.counts), no_wider[-1]
        # Segment i runs from xs[i] to xs[i + 1] at ys[i]. The first and the last are walls.
        xs, ys = [0, 0, width], [height + 1, 0, height + 1]
        runs: list[Run] = []
        area = gaps = segments = 0
        safe_y = height - heights[-1]  # Up to this row, everything is short enough.
        while usable:
            y = min(ys)
            if y > safe_y and not (usable := usable & no_taller[bisect_right(heights, height - y)]):
                break
            gaps += 1
            segments += len(ys)
            i = ys.index(y)
            x, before, after = xs[i], ys[i - 1], ys[i + 1]
            gap = xs[i + 1] - x
            choice = usable & no_wider[bisect_right(widths, gap)]
            if choice:
                choice = choice & as_wide(gap, 0) or choice
                if prefers_level:
                    level = as_tall(before - y, 0) | as_tall(after - y, 0) | as_tall(height - y, 0)
                    choice = choice & level or choice
                position = choice.bit_length()
                w, h, size, number = orientations[position - 1]
                count = gap // w
                if count >= left[number]:
                    count = left[number]
                    other = positions[number] - position  # Zero if there is none.
                    usable ^= usable & ((1 << position | 1 << other) >> 1)
                left[number] -= count
                span, top = w * count, y + h
                area += span * h
                if span < gap:
                    # Place it against a neighbour of equal height, or else the taller one.
                    if top == after or (after > before and top != before):
                        x += gap - span
                        i += 1
                        xs.insert(i, x)
                        ys.insert(i, y)
                    else:
                        xs.insert(i + 1, x + span)
                        ys.insert(i + 1, y)
                runs.append((size, x, y, w, h, count))
            else:
                top = before if before < after else after  # Nothing fits, so the gap is wasted.
            ys[i] = top
            if ys[i + 1] == top:
                del xs[i + 1], ys[i + 1]
            if ys[i - 1] == top:
                del xs[i], ys[i]
        return FillResult(Packing(runs, area), left, gaps * 3 // 2 + segments // 50)


class LevelSkyline(Skyline):
    """Also prefers a rectangle whose far edge is level with a neighbour's or with the page's."""

    prefers_level = True
