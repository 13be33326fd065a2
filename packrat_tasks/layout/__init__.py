"""Sizes in, placements out. `docs/layout.md` describes the search.

Importing this package is cheap: the search is loaded by the first call that needs it.
"""

from collections.abc import Mapping, Sequence

from packrat_tasks.layout.page_size import fewest_pages, fits, room
from packrat_tasks.layout.records import Box, Layout, Place, Rules

__all__ = ["Box", "Layout", "Place", "Rules", "amend", "fewest_pages", "fits", "pack", "room"]


def pack(boxes: Sequence[Box], groups: Sequence[Sequence[int]], rules: Rules) -> Layout:
    """Place every box, on the fewest pages that the search finds and then in the least area.

    A group lists the indexes of boxes that stay on one page whenever they fit on one. Groups may
    overlap; where they cannot all be whole, the earlier ones are. Boxes of one picture share a
    rectangle, which is repeated on another page only to keep a group whole.

    Allowing turns never gives more pages or more area than forbidding them. The result depends on
    the arguments alone. Raises ValueError for a box that fits `room(rules)` in no allowed way.
    """
    from packrat_tasks.layout.order import in_reading_order
    from packrat_tasks.layout.search import search

    return in_reading_order(boxes, search(boxes, groups, rules))


def amend(
    boxes: Sequence[Box],
    pins: Sequence[tuple[int, Place]],
    widths: Mapping[int, int],
    groups: Sequence[Sequence[int]],
    rules: Rules,
    *,
    whole: bool,
) -> Layout:
    """Place every box, changing an earlier layout as little as possible.

    `pins` give a box's index and where it lay, the most trusted first, and `widths` each earlier
    page's width. Either may be incomplete or nonsense. A pin holds if its box has no place yet, and
    the place is legal and clear of those kept before it. If none holds, the result is `pack`'s.

    The other boxes share an equal picture's rectangle, or take free space, or grow a page downward,
    or widen one, or go on new pages. A page is never narrowed. If it is left empty, the last page
    takes its number.

    New members of a group join the kept ones where there is room, and a new group stays on one page
    if it fits one. With `whole`, groups must not overlap, and one that fits a page is moved if that
    is what keeps it together. Nothing else moves a box whose pin holds.

    Amending a result with its own places and widths gives that result. Raises as `pack` does.
    """
    from packrat_tasks.layout.stable.amend import amended

    return amended(boxes, pins, widths, groups, rules, whole)
