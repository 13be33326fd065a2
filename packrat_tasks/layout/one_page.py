"""The three questions that the rest of the search asks about one page."""

from packrat_tasks.layout.contest import Contest
from packrat_tasks.layout.goals import FullestPage, Goal, SmallestPage
from packrat_tasks.layout.methods import budget, heats
from packrat_tasks.layout.page_size import largest_extent
from packrat_tasks.layout.records import Rules
from packrat_tasks.layout.sheet import Sheet, Stock, area_of


def fit(stock: Stock, rules: Rules, steps: int | None = None) -> Sheet | None:
    """All of a stock on one page, or None if no way is found.

    Without `steps`, the stock gets what it would as an atlas of its own. So a group that would make
    one page by itself is also found to fit within a larger atlas.
    """
    width, height = largest_extent(rules)
    area = area_of(stock)
    if area > width * height:
        return None
    sheet = fill(stock, rules, budget(area, rules) // 2 if steps is None else steps)
    return sheet if sheet.area == area else None


def fill(stock: Stock, rules: Rules, steps: int, favours_big: bool = False) -> Sheet:
    """As much of a stock as goes on one page, which is at least one rectangle."""
    return _pursue(FullestPage(stock, rules, favours_big), stock, rules, steps)


def shrink(sheet: Sheet, rules: Rules, steps: int) -> Sheet:
    """The same rectangles, on the smallest page found."""
    return _pursue(SmallestPage(sheet, rules), sheet.stock(), rules, steps)


def _pursue(goal: Goal, stock: Stock, rules: Rules, steps: int) -> Sheet:
    contest = Contest(stock, goal)
    for heat in heats(stock, steps, rules):
        contest.run(heat)
    return goal.best
