"""The cell of a sprite: its pixels, its extrusion and its padding, in whole steps of `align`.

Packers put boxes against the border or against one another. So if the border and every padded box
are multiples of a number, every place is one too, and no packer needs to know of it.
"""

from packrat_tasks.layout.page_size import fits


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
