"""Placing boxes with the chosen packer, afresh or by updating an earlier layout."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Protocol, cast

from packrat_tasks.layout import PACKERS
from packrat_tasks.layout.cells import snapped
from packrat_tasks.layout.page_size import fits, room
from packrat_tasks.layout.records import Box, Layout, LayoutSettings, Place


class PackerModule(Protocol):
    """The functions that a packer's module defines."""

    def pack(
        self, boxes: Sequence[Box], groups: Sequence[Sequence[int]], rules: LayoutSettings
    ) -> Layout:
        """Do what `pack` below describes. There is at least one box, and each fits a page."""

    def fits_one_page(self, boxes: Sequence[Box], rules: LayoutSettings) -> bool:
        """Whether `pack` would give a single page. Needed only with `supports_stable`."""


def packer_for(rules: LayoutSettings) -> PackerModule:
    return cast(PackerModule, import_module(PACKERS[rules.packer].module))


def pack(boxes: Sequence[Box], groups: Sequence[Sequence[int]], rules: LayoutSettings) -> Layout:
    """Place every box, using the packer that `rules.packer` names.

    A group lists the indexes of boxes that should be on one page. Groups may overlap; where they
    cannot all be kept together, the earlier ones come first. Boxes of one picture may share a
    rectangle.

    The result depends on the arguments alone. Raises ValueError for a box that does not fit
    `room(rules)`, even turned if it may turn.
    """
    _check_fit(boxes, rules)
    layout = packer_for(rules).pack(boxes, groups, rules) if boxes else Layout((), ())
    return snapped(layout, boxes, rules) if rules.align > 1 else layout


def amend(
    boxes: Sequence[Box],
    pins: Sequence[tuple[int, Place]],
    widths: Mapping[int, int],
    groups: Sequence[Sequence[int]],
    rules: LayoutSettings,
    *,
    whole: bool,
) -> Layout:
    """Place every box, changing an earlier layout as little as possible.

    `pins` give a box's index and its earlier place, highest priority first, and `widths` each
    earlier page's width. Either may be incomplete or invalid. A pin is kept if its box has no place
    yet, and the place is legal and overlaps none kept before it. If no pin is kept, or the packer
    does not support stable layouts, the result is `pack`'s.

    The other boxes share an equal picture's rectangle, or take free space, or grow a page downward,
    or widen one, or go on new pages. A page is never narrowed. If it is left empty, the last page
    takes its number.

    New members of a group join the kept ones where there is room, and a new group stays on one page
    if it fits one. With `whole`, groups must not overlap, and one that fits a page is moved if that
    is what keeps it together. Nothing else moves a box whose pin is kept.

    Amending a result with its own places and widths gives that result. Raises as `pack` does.
    """
    if not PACKERS[rules.packer].supports_stable:
        return pack(boxes, groups, rules)
    from packrat_tasks.layout.stable.amend import amended

    _check_fit(boxes, rules)
    return amended(boxes, pins, widths, groups, rules, whole)


def _check_fit(boxes: Sequence[Box], rules: LayoutSettings) -> None:
    across, down = room(rules)
    for width, height, may_turn in dict.fromkeys(box[:3] for box in boxes):
        if not fits(width, height, may_turn, (across, down)):
            raise ValueError(
                f"a box of {width}x{height} does not fit a page with room for {across}x{down}"
            )
