"""Which placers take part in a search, the orders that they start from, and for how long."""

from collections.abc import Callable
from math import isqrt
from typing import NamedTuple

from packrat_tasks.layout import rectpack_placers as rectpack
from packrat_tasks.layout.packing import Stock
from packrat_tasks.layout.placer import Placer, Pose
from packrat_tasks.layout.records import Rules
from packrat_tasks.layout.skyline import LevelSkyline, Skyline


class Method(NamedTuple):
    """A placer, and the key that sorts poses for it, the greatest first."""

    placer: type[Placer]
    key: Callable[[Pose], tuple[int, ...]]


class Effort(NamedTuple):
    """How hard the search tries. Gains are shares of a page."""

    least_tries: int
    most_starts: int
    negligible: float
    """A gain too small to look for."""
    worthwhile: float
    """The least gain that is worth a whole budget."""

    def haste(self, gain: float) -> float:
        """How many times over a step counts, while no more than this is left to gain."""
        return max(1, self.worthwhile / max(gain, self.negligible))


EFFORTS = {
    "fast": Effort(least_tries=2, most_starts=1, negligible=0.01, worthwhile=0.05),
    "normal": Effort(least_tries=4, most_starts=1, negligible=0.005, worthwhile=0.03),
    "best": Effort(least_tries=8, most_starts=6, negligible=0.0005, worthwhile=0.005),
}


class Heat(NamedTuple):
    """Methods that compete with each other, and the steps that they share."""

    methods: list[Method]
    steps: int
    least_tries: int = 1
    """Made even if there are no steps for them, as on each page of a very large atlas."""


def largest(pose: Pose) -> tuple[int, ...]:
    return pose[0] * pose[1], pose[1]


def longest_outline(pose: Pose) -> tuple[int, ...]:
    return pose[0] + pose[1], pose[0]


def widest(pose: Pose) -> tuple[int, ...]:
    return pose[0], pose[1]


def tallest_lying_flat(pose: Pose) -> tuple[int, ...]:
    width, height, size, _ = pose
    return width >= height or not size.may_turn, height, width


SKYLINES = [
    Method(LevelSkyline, longest_outline),
    Method(LevelSkyline, tallest_lying_flat),
    Method(Skyline, largest),
    Method(LevelSkyline, largest),
    Method(Skyline, widest),
]
RECTPACK = [
    Method(rectpack.MaxRectsBl, longest_outline),
    Method(rectpack.MaxRectsBssf, largest),
]
# With up to this many rectangles the skylines soon run out of ideas, so rectpack gets more steps.
_FEW = 12


def budget(area: int, rules: Rules) -> int:
    """The steps for an atlas whose pictures cover an area.

    Short of `best`, they follow the area, as the time of the rest of a bake does.
    """
    if rules.effort == "best":
        return 4_000_000
    normal = min(max(area // 150, 11_000), 36_000)
    return normal if rules.effort == "normal" else normal // 5


def heats(stock: Stock, steps: int, rules: Rules) -> list[Heat]:
    """How to spend steps on one page. rectpack joins in only if it would get enough tries."""
    count, effort = stock.total(), EFFORTS[rules.effort]
    # A few sizes can be arranged in only so many ways. After that, only a new start finds more.
    variety = len(stock) + isqrt(count)
    enough = 30 * variety * variety * (variety + 8)
    starts = min(max(steps // enough, 1), effort.most_starts)
    steps = min(steps, enough)
    if rules.packer == "rectpack":
        steps *= 8  # Its algorithms are so slow that the usual steps would buy hardly a try.
        methods = [
            Method(rectpack.SkylineBl, tallest_lying_flat),
            *_affordable_rectpack(count, steps),
        ]
        return [Heat(methods, steps, effort.least_tries // 2)]
    share = steps // (4 if count <= _FEW else 8)
    if methods := _affordable_rectpack(count, share):
        return [Heat(SKYLINES, steps - share, effort.least_tries), Heat(methods, share)] * starts
    return [Heat(SKYLINES, steps, effort.least_tries)] * starts


def _affordable_rectpack(count: int, steps: int) -> list[Method]:
    """Those of rectpack's methods that can place so many rectangles four times over."""
    return [m for m in RECTPACK if 4 * count * m.placer.steps_to_add(count // 2) <= steps]
