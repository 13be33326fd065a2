"""The cell of a sprite: its pixels, its extrusion and its padding, in whole steps of `align`.

If the border and every padded box are multiples of a number, rounding each place down to one makes
no overlap. So no packer needs to know of it.
"""

from collections.abc import Sequence

from packrat_tasks.layout.page_size import fits, page_size
from packrat_tasks.layout.records import Box, Layout, LayoutSettings


def aligned(length: int, align: int) -> int:
    return length + -length % align


def extruded(width: int, height: int, extrude: int, align: int) -> tuple[int, int]:
    """The room that a sprite needs. Its own corner is aligned, so it may have more before it."""
    around = aligned(extrude, align) + extrude
    return width + around, height + around


def filling_cell(
    size: tuple[int, int], may_turn: bool, padding: int, align: int, room: tuple[int, int]
) -> tuple[int, int, bool]:
    """The box that fills a sprite's cell once it is padded, and whether it may turn.

    A cell that spans the page ends with it. Its length is then no multiple, so it must not turn to
    where others could follow it.
    """
    width, height = (aligned(side + padding, align) - padding for side in size)
    is_upright = fits(*size, False, room)
    if fits(width, height, may_turn, room) or not fits(*size, may_turn, room):
        return width, height, may_turn
    across, down = room if is_upright else room[::-1]
    return min(width, across), min(height, down), not is_upright


def snapped(layout: Layout, boxes: Sequence[Box], rules: LayoutSettings) -> Layout:
    """Every place rounded down, on pages that shrink to fit."""
    align, added = rules.align, rules.padding - rules.border
    places = [at._replace(x=at.x - at.x % align, y=at.y - at.y % align) for at in layout.places]
    if tuple(places) == layout.places:  # as in a grid, whose page may have empty columns
        return layout
    extents = [(0, 0)] * len(layout.pages)
    for box, (page, x, y, turned) in zip(boxes, places, strict=True):
        across, down = (box.height, box.width) if turned else (box.width, box.height)
        width, height = extents[page]
        extents[page] = max(width, x + across + added), max(height, y + down + added)
    return Layout(tuple(page_size(*extent, rules) for extent in extents), tuple(places))
