"""Which placers take part in a search, the orders that they start from, and for how long."""

from collections.abc import Callable
from math import isqrt
from typing import NamedTuple

from packrat_tasks.layout import rectpack_placers as rectpack
from packrat_tasks.layout.placer import Placer, Pose
from packrat_tasks.layout.records import Rules
from packrat_tasks.layout.sheet import Stock
from packrat_tasks.layout.skyline import LevelSkyline, Skyline


class Method(NamedTuple):
    """A placer, and the key that sorts poses for it, the greatest first."""

    placer: type[Placer]
    key: Callable[[Pose], tuple[int, ...]]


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


def tallest(pose: Pose) -> tuple[int, ...]:
    return pose[1], pose[0]


def tallest_lying_flat(pose: Pose) -> tuple[int, ...]:
    width, height, size, _ = pose
    return width >= height or not size.may_turn, height, width


SKYLINES = [
    Method(LevelSkyline, largest),
    Method(LevelSkyline, tallest_lying_flat),
    Method(Skyline, widest),
    Method(LevelSkyline, longest_outline),
    Method(Skyline, largest),
]
RECTPACK = [
    (rectpack.MaxRectsBl, largest),
    (rectpack.MaxRectsBssf, largest),
    (rectpack.GuillotineBssfSas, tallest),
]
_LEAST_TRIES = {"fast": 2, "normal": 4, "best": 8}
# With up to this many rectangles the skylines soon run out of ideas, so rectpack gets more steps.
_FEW = 12


def budget(area: int, rules: Rules) -> int:
    """The steps for an atlas whose pictures cover an area.

    Short of `best`, they follow the area, as the time of the rest of a bake does.
    """
    if rules.effort == "best":
        return 2_500_000
    normal = min(max(area // 150, 11_000), 36_000)
    return normal if rules.effort == "normal" else normal // 5


def heats(stock: Stock, steps: int, rules: Rules) -> list[Heat]:
    """How to spend steps on one page. rectpack joins in only if it would get enough tries."""
    count, tries = stock.total(), _LEAST_TRIES[rules.effort]
    # A few sizes can be arranged in only so many ways.
    variety = len(stock) + isqrt(count)
    steps = min(steps, 30 * variety * variety * (variety + 8))
    if rules.packer == "rectpack":
        steps *= 8  # Its algorithms are so slow that the usual steps would buy hardly a try.
        methods = [
            Method(rectpack.SkylineBl, tallest_lying_flat),
            *_affordable_rectpack(count, steps),
        ]
        return [Heat(methods, steps, tries // 2)]
    share = steps // (3 if count <= _FEW else 8)
    if methods := _affordable_rectpack(count, share):
        return [Heat(SKYLINES, steps - share, tries), Heat(methods, share)]
    return [Heat(SKYLINES, steps, tries)]


def _affordable_rectpack(count: int, steps: int) -> list[Method]:
    """Those of rectpack's methods that can place so many rectangles four times over."""
    return [
        Method(placer, key)
        for placer, key in RECTPACK
        if 4 * count * placer.steps_to_add(count // 2) <= steps
    ]
