"""The page sizes that the rules allow.

The search works on *padded* sizes: every box grows by the padding to its right and below, and may
then touch its neighbours. An *extent* is the padded size of a page's contents.
"""

from collections.abc import Iterable
from math import isqrt, prod

from packrat_tasks.layout.records import Box, LayoutSettings


def room(rules: LayoutSettings) -> tuple[int, int]:
    """The largest box that fits an empty page. A side is zero or less if there is no such box."""
    width, height = round_down(rules.max_width, rules), round_down(rules.max_height, rules)
    if rules.square:
        width = height = min(width, height)
    return width - 2 * rules.border, height - 2 * rules.border


def fits(width: int, height: int, may_turn: bool, room: tuple[int, int]) -> bool:
    """Whether a box fits this room in some allowed way."""
    across, down = room
    upright = 0 < width <= across and 0 < height <= down
    return upright or (may_turn and 0 < height <= across and 0 < width <= down)


def largest_extent(rules: LayoutSettings) -> tuple[int, int]:
    """The extent of a full page."""
    width, height = room(rules)
    return width + rules.padding, height + rules.padding


def fewest_pages(boxes: Iterable[Box], rules: LayoutSettings) -> int:
    """The pages that the boxes' area alone needs. No layout has fewer."""
    return -(-_padded_area(boxes, rules) // prod(largest_extent(rules)))


def could_fit_within(most_area: float, boxes: Iterable[Box], rules: LayoutSettings) -> bool:
    """Whether some legal page of less than this area has room for the boxes' area.

    If not, no layout of one page is that small.
    """
    area, edge = _padded_area(boxes, rules), margin(rules)
    most_width, most_height = largest_extent(rules)
    width = max(-(-area // most_height), rules.padding + 1)
    while width <= most_width:
        width = round_up(width + edge, rules) - edge
        if prod(page_size(width, max(-(-area // width), rules.padding + 1), rules)) < most_area:
            return True
        width += 1
    return False


def _padded_area(boxes: Iterable[Box], rules: LayoutSettings) -> int:
    return sum((box.width + rules.padding) * (box.height + rules.padding) for box in set(boxes))


def margin(rules: LayoutSettings) -> int:
    """What a page's side adds to its extent: two borders, less the last box's padding."""
    return 2 * rules.border - rules.padding


def page_size(width: int, height: int, rules: LayoutSettings) -> tuple[int, int]:
    """The smallest page that holds an extent."""
    if rules.square:
        width = height = max(width, height)
    return round_up(width + margin(rules), rules), round_up(height + margin(rules), rules)


def raised_to(
    least: tuple[int, int] | None, page: tuple[int, int], rules: LayoutSettings
) -> tuple[int, int]:
    """The smallest legal page that covers both sizes."""
    if least is None:
        return page
    width, height = map(max, least, page)
    if rules.square:
        width = height = max(width, height)
    return round_up(width, rules), round_up(height, rules)


def page_cost(width: int, height: int, rules: LayoutSettings) -> float:
    """The area of the page that holds an extent, and more if the page is oblong.

    A strip needs less padding than a square, so area alone would favour strips. The penalty is
    0.1% at 2:1, 1% at 6:1 and 6% at 10:1. A page never gets cheaper by growing.
    """
    width, height = page_size(width, height, rules)
    aspect = max(width, height) / min(width, height)
    strip = min(max(aspect - 6, 0), 10) / 100
    return width * height * (1 + strip) + (width - height) ** 2 / 400


def waste(width: int, height: int, area: int, rules: LayoutSettings) -> float:
    """About how much less a page could cost, if its extent holds boxes of this padded area."""
    edge = margin(rules)
    sides = width + height if edge < 0 else 2 * isqrt(area)
    return max(0, page_cost(width, height, rules) - area - edge * (sides + edge))


def round_up(side: int, rules: LayoutSettings) -> int:
    """The least legal side that is at least `side`, given that the rules allow a page."""
    if rules.power_of_two:
        return max(1 << (side - 1).bit_length(), rules.multiple_of)
    return side + -side % rules.multiple_of


def round_down(side: int, rules: LayoutSettings) -> int:
    """The greatest legal side that is at most `side`, or zero if there is none."""
    if side < 1:
        return 0
    if rules.power_of_two:
        power = 1 << (side.bit_length() - 1)
        return 0 if power % rules.multiple_of else power
    return side - side % rules.multiple_of
