"""The three questions that the rest of the search asks about one page."""

from math import prod

from packrat_tasks.layout.contest import Contest
from packrat_tasks.layout.goals import FullestPage, Goal, SmallestPage
from packrat_tasks.layout.methods import EFFORTS, budget, heats
from packrat_tasks.layout.page_size import largest_extent
from packrat_tasks.layout.records import Rules
from packrat_tasks.layout.sheet import Sheet, Stock, area_of, is_symmetric


def fit(stock: Stock, rules: Rules, steps: int | None = None) -> Sheet | None:
    """All of a stock on one page, or None if no way is found."""
    area = area_of(stock)
    if area > prod(largest_extent(rules)):
        return None
    sheet = fill(stock, rules, steps)
    return sheet if sheet.area == area else None


def fill(stock: Stock, rules: Rules, steps: int | None, favours_big: bool = False) -> Sheet:
    """As much of a stock as goes on one page, which is at least one rectangle.

    Without `steps`, the stock gets what it would as an atlas of its own. So a group that would make
    one page by itself is also found to fit within a larger atlas.
    """
    if steps is None:
        steps = budget(area_of(stock), rules) // 2
    return _pursue(FullestPage(stock, rules, favours_big), stock, rules, steps)


def shrink(sheet: Sheet, rules: Rules, steps: int) -> Sheet:
    """The same rectangles, on the smallest page found.

    It stands on its short side if they are free to turn. Its bands are then small, and a repaint
    has less to encode and to commit.
    """
    stock = sheet.stock()
    sheet = _pursue(SmallestPage(sheet, stock, rules), stock, rules, steps)
    if any(size.may_turn for size in stock) and is_symmetric(stock):
        width, height = sheet.extent()
        if height < width <= largest_extent(rules)[1]:
            return sheet.transposed()
    return sheet


def _pursue(goal: Goal, stock: Stock, rules: Rules, steps: int) -> Sheet:
    contest = Contest(stock, goal, EFFORTS[rules.effort])
    for heat in heats(stock, steps, rules):
        contest.run(heat)
    return goal.best
