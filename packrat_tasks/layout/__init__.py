"""Sizes in, placements out. `docs/layout.md` describes the search.

Importing this package is cheap: the search is loaded by the first call of `pack`.
"""

from collections.abc import Sequence

from packrat_tasks.layout.page_size import room
from packrat_tasks.layout.records import Box, Layout, Place, Rules

__all__ = ["Box", "Layout", "Place", "Rules", "pack", "room"]


def pack(boxes: Sequence[Box], groups: Sequence[Sequence[int]], rules: Rules) -> Layout:
    """Place every box, on the fewest pages that the search finds and then in the least area.

    A group lists the indexes of boxes that stay on one page whenever they fit on one. Groups may
    overlap; where they cannot all be whole, the earlier ones are. Boxes of one picture share a
    rectangle, which is repeated on another page only to keep a group whole.

    Allowing turns never gives more pages or more area than forbidding them. The result depends on
    the arguments alone. Raises ValueError for a box that fits `room(rules)` in no allowed way.
    """
    from packrat_tasks.layout.search import search

    return search(boxes, groups, rules)
