"""The methods that a search uses (a placer and a sort order each), and their step budgets."""

from collections.abc import Callable
from math import isqrt
from typing import NamedTuple

from packrat_tasks.layout.records import LayoutSettings
from packrat_tasks.layout.search import rectpack_placers as rectpack
from packrat_tasks.layout.search.packing import SizeCounts
from packrat_tasks.layout.search.placer import Orientation, Placer
from packrat_tasks.layout.search.skyline import LevelSkyline, Skyline


class Method(NamedTuple):
    """A placer, and the key that sorts its starting order, greatest first."""

    placer: type[Placer]
    key: Callable[[Orientation], tuple[int, ...]]


class Effort(NamedTuple):
    """How hard the search tries. Gains are shares of a page."""

    least_tries: int
    most_starts: int
    negligible: float
    """A gain too small to look for."""
    worthwhile: float
    """The least gain that is worth a whole budget."""

    def step_weight(self, gain: float) -> float:
        """How much of the budget one step uses up, when at most `gain` is left to gain."""
        return max(1, self.worthwhile / max(gain, self.negligible))


EFFORTS = {
    "fast": Effort(least_tries=2, most_starts=1, negligible=0.01, worthwhile=0.05),
    "normal": Effort(least_tries=4, most_starts=1, negligible=0.005, worthwhile=0.03),
    "best": Effort(least_tries=8, most_starts=6, negligible=0.0005, worthwhile=0.005),
}


class Phase(NamedTuple):
    """One run of the local search: the methods that it compares, and its budget of steps."""

    methods: list[Method]
    steps: int
    least_tries: int = 1
    """Tries that are made even with no budget left, as on each page of a very large atlas."""


def largest(orientation: Orientation) -> tuple[int, ...]:
    return orientation[0] * orientation[1], orientation[1]


def longest_outline(orientation: Orientation) -> tuple[int, ...]:
    return orientation[0] + orientation[1], orientation[0]


def widest(orientation: Orientation) -> tuple[int, ...]:
    return orientation[0], orientation[1]


def tallest_lying_flat(orientation: Orientation) -> tuple[int, ...]:
    width, height, size, _ = orientation
    return width >= height or not size.may_turn, height, width


SKYLINES = [
    Method(LevelSkyline, longest_outline),
    Method(LevelSkyline, tallest_lying_flat),
    Method(Skyline, largest),
    Method(LevelSkyline, largest),
    Method(Skyline, widest),
]
RECTPACK = [Method(rectpack.MaxRectsBl, longest_outline), Method(rectpack.MaxRectsBssf, largest)]
# With this few rectangles the skyline placers soon stop improving, so rectpack gets more steps.
_FEW = 12


def budget(area: int, rules: LayoutSettings) -> int:
    """The steps for an atlas whose pictures cover an area.

    Except at `best`, they grow with the area, so the search stays a similar share of a bake.
    """
    if rules.effort == "best":
        return 4_000_000
    normal = min(max(area // 150, 11_000), 36_000)
    return normal if rules.effort == "normal" else normal // 5


def phases(counts: SizeCounts, steps: int, rules: LayoutSettings) -> list[Phase]:
    """How to spend steps on one page. rectpack is used only if it would get enough tries."""
    count, effort = counts.total(), EFFORTS[rules.effort]
    # A few sizes can be arranged in only so many ways. After that, only a restart finds more.
    variety = len(counts) + isqrt(count)
    enough = 30 * variety * variety * (variety + 8)
    starts = min(max(steps // enough, 1), effort.most_starts)
    steps = min(steps, enough)
    if rules.packer == "rectpack":
        steps *= 8  # Its algorithms are so slow that the usual steps would barely cover one try.
        methods = [
            Method(rectpack.SkylineBl, tallest_lying_flat),
            *_affordable_rectpack(count, steps),
        ]
        return [Phase(methods, steps, effort.least_tries // 2)]
    share = steps // (4 if count <= _FEW else 8)
    if methods := _affordable_rectpack(count, share):
        return [Phase(SKYLINES, steps - share, effort.least_tries), Phase(methods, share)] * starts
    return [Phase(SKYLINES, steps, effort.least_tries)] * starts


def _affordable_rectpack(count: int, steps: int) -> list[Method]:
    """Those of rectpack's methods that can place so many rectangles four times over."""
    return [m for m in RECTPACK if 4 * count * m.placer.steps_to_add(count // 2) <= steps]
