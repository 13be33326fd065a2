"""What the parts of the search pass to each other. All sizes are padded (see `page_size`)."""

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


Stock: TypeAlias = Counter[Size]
"""How many pictures of each size are to be placed."""

Run: TypeAlias = tuple[Size, int, int, int, int, int]
"""Equal rectangles side by side: their size in the stock, x, y, width, height, and how many."""


def area_of(stock: Stock) -> int:
    """The area that a stock covers."""
    return sum(width * height * count for (width, height, _), count in stock.items())


def is_symmetric(sizes: Iterable[Size]) -> bool:
    """Whether any sheet of these sizes is as legal with its rows and columns exchanged."""
    return all(may_turn or width == height for width, height, may_turn in sizes)


class Packing(NamedTuple):
    """Rectangles placed on one page, and the area that they cover."""

    runs: list[Run]
    area: int

    def stats(self) -> tuple[int, int]:
        return (
            max(x + width * count for _, x, _, width, _, count in self.runs),
            max(y + height for _, _, y, _, height, _ in self.runs),
        )

    def stock(self) -> Stock:
        stock: Stock = Counter()
        for size, _, _, _, _, count in self.runs:
            stock[size] += count
        return stock

    def transposed(self) -> Self:
        """The mirror image in the diagonal: rows become columns."""
        runs = [
            (size, y, x + width * n, height, width, 1)
            for size, x, y, width, height, count in self.runs
            for n in range(count)
        ]
        return self._replace(runs=runs)
