"""The three searches of one page: fit everything, fill it, or shrink it."""

from math import prod

from packrat_tasks.layout.page_size import largest_extent
from packrat_tasks.layout.records import LayoutSettings
from packrat_tasks.layout.search.methods import EFFORTS, budget, phases
from packrat_tasks.layout.search.objectives import FullestPage, Objective, SmallestPage
from packrat_tasks.layout.search.packing import Packing, SizeCounts, area_of, is_symmetric
from packrat_tasks.layout.search.page_search import PageSearch


def fit(counts: SizeCounts, rules: LayoutSettings, steps: int | None = None) -> Packing | None:
    """All the rectangles on one page, or None if the search finds no way."""
    area = area_of(counts)
    if area > prod(largest_extent(rules)):
        return None
    packing = fill(counts, rules, steps)
    return packing if packing.area == area else None


def fill(
    counts: SizeCounts, rules: LayoutSettings, steps: int | None, favours_big: bool = False
) -> Packing:
    """As much as fits on one page, which is at least one rectangle.

    Without `steps`, the budget is what these rectangles would get as an atlas of their own. So a
    group that fits one page by itself is also found to fit within a larger atlas.
    """
    if steps is None:
        steps = budget(area_of(counts), rules) // 2
    return _optimise(FullestPage(counts, rules, favours_big), counts, rules, steps)


def shrink(packing: Packing, rules: LayoutSettings, steps: int) -> Packing:
    """The same rectangles, on the smallest page found.

    If they are free to turn, the page is made taller than wide. Its bands of rows are then small,
    so editing a sprite re-encodes less and changes fewer bytes.
    """
    counts = packing.counts()
    packing = _optimise(SmallestPage(packing, counts, rules), counts, rules, steps)
    if any(size.may_turn for size in counts) and is_symmetric(counts):
        width, height = packing.extent()
        if height < width <= largest_extent(rules)[1]:
            return packing.transposed()
    return packing


def _optimise(
    objective: Objective, counts: SizeCounts, rules: LayoutSettings, steps: int
) -> Packing:
    search = PageSearch(counts, objective, EFFORTS[rules.effort])
    for phase in phases(counts, steps, rules):
        search.run(phase)
    return objective.best
