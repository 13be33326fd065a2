"""The three searches of one page: fit everything, fill it, or shrink it."""

from math import prod

from packrat_tasks.layout.page_size import largest_extent
from packrat_tasks.layout.records import LayoutSettings
from packrat_tasks.layout.search.methods import EFFORTS, budget, phases
from packrat_tasks.layout.search.objectives import FullestPage, Objective, SmallestPage
from packrat_tasks.layout.search.packing import Packing, SizeCounts, area_of, is_symmetric
from packrat_tasks.layout.search.page_search import PageSearch

_CLEARLY_MORE_IN_ROWS = 0.25  # of the rectangles' area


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
    so editing a sprite re-encodes less and changes fewer bytes. At `best` effort the file's size
    comes first: equal rectangles tend to look alike, and compress better in rows than in columns.
    """
    counts = packing.counts()
    packing = _optimise(SmallestPage(packing, counts, rules), counts, rules, steps)
    if not (any(size.may_turn for size in counts) and is_symmetric(counts)):
        return packing
    (width, height), (most_width, most_height) = packing.extent(), largest_extent(rules)
    if height > most_width or width > most_height:
        return packing
    if rules.effort == "best":
        transposed = packing.transposed()
        gain = _area_in_rows(transposed) - _area_in_rows(packing)
        if abs(gain) > packing.area * _CLEARLY_MORE_IN_ROWS:
            return transposed if gain > 0 else packing
    return packing.transposed() if height < width else packing


def _area_in_rows(packing: Packing) -> int:
    """The area of the rectangles that have an equal one directly to their right."""
    placed = {(x + w * n, y, w, h) for _, x, y, w, h, count in packing.runs for n in range(count)}
    return sum(w * h for x, y, w, h in placed if (x + w, y, w, h) in placed)


def _optimise(
    objective: Objective, counts: SizeCounts, rules: LayoutSettings, steps: int
) -> Packing:
    search = PageSearch(counts, objective, EFFORTS[rules.effort])
    for phase in phases(counts, steps, rules):
        search.run(phase)
    return objective.best
