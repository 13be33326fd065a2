"""Searches within one page."""

from collections import Counter
from collections.abc import Iterator
from math import isqrt

from packrat_tasks.layout.page_size import largest_extent, page_size
from packrat_tasks.layout.records import Rules
from packrat_tasks.layout.sheet import Sheet, Stock, area_of
from packrat_tasks.layout.skyline import Skyline


def _placers(stock: Stock) -> Iterator[Skyline]:
    poses = [(size.width, size.height, size) for size in stock]
    poses += [(size.height, size.width, size) for size in stock if size.may_turn]
    yield Skyline(stock, sorted(poses, reverse=True), 1)
    yield Skyline(stock, sorted(poses, key=lambda p: (p[1], p), reverse=True), 1)


def fit(stock: Stock, rules: Rules, thorough: bool) -> Sheet | None:
    """All of the stock on one page, if a way is found."""
    sheet = fill(stock, rules, 1.0)
    return sheet if sheet.area == area_of(stock) else None


def fill(stock: Stock, rules: Rules, share: float) -> Sheet:
    """As much of the stock as goes on one page."""
    width, height = largest_extent(rules)
    sheets = (placer.fill(width, height, width * height) for placer in _placers(stock))
    return max(sheets, key=lambda sheet: sheet.area)


def shrink(sheet: Sheet, rules: Rules, share: float) -> Sheet:
    """The same rectangles on the smallest page found."""

    def cost(sheet: Sheet) -> int:
        w, h = page_size(*sheet.extent(), rules)
        return 300 * w * h + (w - h) ** 2

    width, height = largest_extent(rules)
    for placer in _placers(Counter(sheet.stock())):
        for n in range(6, 16):
            w = min(width, isqrt(sheet.area) * n // 10 + 1)
            other = placer.fill(w, height, w * height)
            if other.area == sheet.area and cost(other) < cost(sheet):
                sheet = other
    return sheet
