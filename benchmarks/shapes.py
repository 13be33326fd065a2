"""Sets of sizes for the layout search to work on, made from a fixed seed."""

from collections.abc import Callable, Iterator
from random import Random
from typing import NamedTuple

from packrat_tasks.layout.records import Box, LayoutSettings

Sizes = list[tuple[int, int]]


class Job(NamedTuple):
    boxes: list[Box]
    groups: list[range]
    rules: LayoutSettings


class _Maker:
    """Each public method makes one kind of set."""

    def __init__(self, seed: int) -> None:
        self._random = Random(seed).random

    def _between(self, least: int, most: int) -> int:
        return least + int(self._random() * (most - least + 1))

    def _scattered(self, count: int, least: int, most: int) -> Sizes:
        return [(self._between(least, most), self._between(least, most)) for _ in range(count)]

    def handful(self) -> Sizes:
        return self._scattered(self._between(5, 12), 10, 200)

    def dozens(self) -> Sizes:
        return self._scattered(self._between(20, 60), 10, 200)

    def interface(self) -> Sizes:
        """Bars, buttons and panels, each in a few states."""
        bars = [(self._between(100, 300), self._between(8, 50)) for _ in range(8)]
        sizes = bars + self._scattered(self._between(10, 40), 12, 100)
        return [size for size in sizes for _ in range(self._between(1, 6))]

    def font(self) -> Sizes:
        em = self._between(16, 64)
        heights = [em, em, em * 3 // 4, em * 3 // 4 + 1, em * 5 // 4, em // 4]
        count = self._between(95, 400)
        return [(self._between(em // 4, em), heights[self._between(0, 5)]) for _ in range(count)]

    def big_among_small(self) -> Sizes:
        big = self._scattered(self._between(2, 8), 150, 600)
        return big + self._scattered(self._between(40, 300), 8, 64)

    def tiles(self) -> Sizes:
        return self._scattered(1, 16, 64) * self._between(10, 500)

    def frames(self) -> Sizes:
        """Trimmed animations of eight frames each."""
        return [
            (width + self._between(-8, 8), height + self._between(-5, 5))
            for width, height in self._scattered(self._between(10, 30), 30, 160)
            for _ in range(8)
        ]


def jobs(rounds: int) -> Iterator[Job]:
    """Eight jobs a round. Every other round allows turns."""
    for seed in range(rounds):
        make = _Maker(seed)
        kinds: list[Callable[[], Sizes]] = [
            make.handful,
            make.dozens,
            make.interface,
            make.font,
            make.big_among_small,
            make.tiles,
            make.frames,
        ]
        may_turn = seed % 2 == 1
        for kind in kinds:
            yield Job(_boxes(kind(), may_turn), [], LayoutSettings())
        frames = _boxes(make.frames(), may_turn)
        animations = [range(first, first + 8) for first in range(0, len(frames), 8)]
        yield Job(frames, animations, LayoutSettings(768, 768))


def _boxes(sizes: Sizes, may_turn: bool) -> list[Box]:
    return [Box(width, height, may_turn, n) for n, (width, height) in enumerate(sizes)]
