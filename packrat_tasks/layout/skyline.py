"""The main placer: fill the lowest gap in the skyline with the rectangle that suits it best.

"Lowest" means least y. Each way that a size may lie is one bit of an integer, and the higher the
bit, the earlier in the order. So "the first rectangle left that is as wide as this gap" takes two
ANDs and a `bit_length`, however many sizes there are.
"""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from operator import or_

from packrat_tasks.layout.sheet import Run, Sheet, Size, Stock

_WALL = 1 << 29


class _Index:
    """Sets of bits, looked up by the length of one side."""

    def __init__(self, lengths: list[int]) -> None:
        self.exactly: dict[int, int] = {}
        for bit, length in enumerate(lengths):
            self.exactly[length] = self.exactly.get(length, 0) | 1 << bit
        self.lengths = sorted(self.exactly)
        self.at_most = [0, *accumulate((self.exactly[n] for n in self.lengths), or_)]


class Skyline:
    def __init__(self, stock: Stock, order: Sequence[tuple[int, int, Size]], snug: int) -> None:
        self.snug = snug
        numbers = {size: n for n, size in enumerate(stock)}
        self.counts = list(stock.values())
        self.poses = [(w, h, size, numbers[size]) for w, h, size in reversed(order)]
        self.bits = [0] * len(stock)
        for bit, pose in enumerate(self.poses):
            self.bits[pose[3]] |= 1 << bit
        self.by_width = _Index([pose[0] for pose in self.poses])
        self.by_height = _Index([pose[1] for pose in self.poses])
        self.steps = 0

    def fill(self, width: int, height: int, spare: int) -> Sheet:
        poses, bits, counts, snug = self.poses, self.bits, self.counts.copy(), self.snug
        widths, narrow, as_wide = (
            self.by_width.lengths,
            self.by_width.at_most,
            self.by_width.exactly.get,
        )
        heights, short, as_tall = (
            self.by_height.lengths,
            self.by_height.at_most,
            self.by_height.exactly.get,
        )
        left = narrow[-1]
        xs, ys = [0, 0, width], [_WALL, 0, _WALL]
        runs: list[Run] = []
        area = steps = 0
        while True:
            steps += 1
            y = min(ys)
            i = ys.index(y)
            left &= short[bisect_right(heights, height - y)]
            if not left:
                break
            x, before, after = xs[i], ys[i - 1], ys[i + 1]
            gap = xs[i + 1] - x
            choice = left & narrow[bisect_right(widths, gap)]
            if choice:
                if snug:
                    choice = choice & as_wide(gap, 0) or choice
                    if snug > 1:
                        level = (
                            as_tall(before - y, 0) | as_tall(after - y, 0) | as_tall(height - y, 0)
                        )
                        choice = choice & level or choice
                w, h, size, number = poses[choice.bit_length() - 1]
                count = gap // w
                if count >= counts[number]:
                    count = counts[number]
                    left &= ~bits[number]
                counts[number] -= count
                span, top = w * count, y + h
                area += span * h
                if span < gap:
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
                top = min(before, after, height)
                spare -= gap * (top - y)
                if spare < 0:
                    break
            ys[i] = top
            if ys[i + 1] == top:
                del xs[i + 1], ys[i + 1]
            if ys[i - 1] == top:
                del xs[i], ys[i]
        self.steps = steps
        return Sheet(runs, area)
