"""What a placer is: a greedy rule that fills a rectangle, guided by an order of preference."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, TypeAlias

from packrat_tasks.layout.packing import Packing, Size

Pose: TypeAlias = tuple[int, int, Size, int]
"""One way that a size may lie: its width and height that way, the size, and the size's number."""


class Outcome(NamedTuple):
    """What was placed, how many of each size were not, and the steps that it took.

    Steps are the search's clock. Placers count them so that one is about a microsecond.
    """

    packing: Packing
    left: list[int]
    steps: int


class Placer(Protocol):
    """Made from the count of each size, by number, and every pose, the preferred first."""

    def __init__(self, counts: Sequence[int], order: Sequence[Pose]) -> None: ...

    @staticmethod
    def steps_to_add(placed: int) -> int:
        """About what it costs to offer a rectangle to a page that has so many."""

    def fill(self, width: int, height: int) -> Outcome:
        """Place what fits in an empty rectangle."""
