"""The records that the parts of the search share. All sizes are padded (see `page_size`)."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple, Self, TypeAlias


class Size(NamedTuple):
    """Pictures of one size are interchangeable, so the search counts sizes instead."""

    width: int
    height: int
    may_turn: bool

    @property
    def area(self) -> int:
        return self.width * self.height


SizeCounts: TypeAlias = Counter[Size]
"""How many pictures of each size are to be placed."""

Run: TypeAlias = tuple[Size, int, int, int, int, int]
"""Equal rectangles side by side: their `Size`, x, y, width, height, and how many."""


def area_of(counts: SizeCounts) -> int:
    """The total area of the rectangles."""
    return sum(width * height * count for (width, height, _), count in counts.items())


def is_symmetric(sizes: Iterable[Size]) -> bool:
    """Whether a packing of these sizes stays legal when x and y are swapped."""
    return all(may_turn or width == height for width, height, may_turn in sizes)


class Packing(NamedTuple):
    """Rectangles placed on one page, and the area that they cover."""

    runs: list[Run]
    area: int

    def extent(self) -> tuple[int, int]:
        return (
            max(x + width * count for _, x, _, width, _, count in self.runs),
            max(y + height for _, _, y, _, height, _ in self.runs),
        )

    def counts(self) -> SizeCounts:
        counts: SizeCounts = Counter()
        for size, _, _, _, _, count in self.runs:
            counts[size] += count
        return counts

    def transposed(self) -> Self:
        """The same packing with x and y swapped."""
        runs = [
            (size, y, x + width * n, height, width, 1)
            for size, x, y, width, height, count in self.runs
            for n in range(count)
        ]
        return self._replace(runs=runs)
