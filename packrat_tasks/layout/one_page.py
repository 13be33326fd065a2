"""The three questions that the rest of the search asks about one page."""

from math import prod

from packrat_tasks.layout.goals import FullestPage, Goal, SmallestPage
from packrat_tasks.layout.methods import EFFORTS, budget, heats
from packrat_tasks.layout.packing import Packing, Stock, area_of, is_symmetric
from packrat_tasks.layout.page_search import PageSearch
from packrat_tasks.layout.page_size import largest_extent
from packrat_tasks.layout.records import Rules


def fit(stock: Stock, rules: Rules, steps: int | None = None) -> Packing | None:
    """All of a stock on one page, or None if no way is found."""
    area = area_of(stock)
    if area > prod(largest_extent(rules)):
        return None
    packing = fill(stock, rules, steps)
    return packing if packing.area == area else None


def fill(stock: Stock, rules: Rules, steps: int | None, favours_big: bool = False) -> Packing:
    """As much of a stock as goes on one page, which is at least one rectangle.

    Without `steps`, the stock gets what it would as an atlas of its own. So a group that would make
    one page by itself is also found to fit within a larger atlas.
    """
    if steps is None:
        steps = budget(area_of(stock), rules) // 2
    return _pursue(FullestPage(stock, rules, favours_big), stock, rules, steps)


def shrink(packing: Packing, rules: Rules, steps: int) -> Packing:
    """The same rectangles, on the smallest page found.

    It stands on its short side if they are free to turn. Its bands are then small, and a repaint
    has less to encode and to commit.
    """
    stock = packing.stock()
    packing = _pursue(SmallestPage(packing, stock, rules), stock, rules, steps)
    if any(size.may_turn for size in stock) and is_symmetric(stock):
        width, height = packing.stats()
        if height < width <= largest_extent(rules)[1]:
            return packing.transposed()
    return packing


def _pursue(goal: Goal, stock: Stock, rules: Rules, steps: int) -> Packing:
    contest = PageSearch(stock, goal, EFFORTS[rules.effort])
    for heat in heats(stock, steps, rules):
        contest.run(heat)
    return goal.best
