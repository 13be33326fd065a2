"""The interface of a placer: a greedy algorithm that fills a bin, given an order of preference."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, TypeAlias

from packrat_tasks.layout.search.packing import Packing, Size

Orientation: TypeAlias = tuple[int, int, Size, int]
"""A size, turned or not: its width and height that way, the `Size`, and the size's index."""


class FillResult(NamedTuple):
    """What was placed, how many of each size were not, and the steps that it took.

    The search counts steps, not time, so that it is repeatable. A step is about a microsecond.
    """

    packing: Packing
    left: list[int]
    steps: int


class Placer(Protocol):
    """Made from the count of each size, by index, and every orientation in order of preference."""

    def __init__(self, counts: Sequence[int], order: Sequence[Orientation]) -> None: ...

    @staticmethod
    def steps_to_add(placed: int) -> int:
        """About how many steps it takes to add a rectangle after `placed` others."""

    def fill(self, width: int, height: int) -> FillResult:
        """Place what fits in an empty bin."""
