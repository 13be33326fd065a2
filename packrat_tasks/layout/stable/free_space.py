"""Finds room for more boxes on existing pages, changing those pages as little as possible."""

from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from itertools import islice
from math import prod
from typing import NamedTuple

from packrat_tasks.layout.records import Box, Place
from packrat_tasks.layout.stable.draft import Draft, rectangle
from packrat_tasks.layout.stable.occupancy import Occupancy
from packrat_tasks.model.atlas import BAND_ROWS

# A box compares up to this many holes, and fewer while many boxes wait, so that time stays linear.
_MAX_HOLES, _HOLE_BUDGET = 32, 512
# Widening changes every band, so it adds at least 1/_WIDENING of the page's area.
_WIDENING = 4


class _Change(Enum):
    """What may be done to a page to make room, smallest change first."""

    FILL = auto()
    GROW = auto()
    WIDEN = auto()


class _Position(NamedTuple):
    """A free place on a grid. Positions are compared by each field in turn. Lower is better.

    Small holes are used first. A small box in a big hole spoils it for the next big box, which then
    has to grow the page.
    """

    added_rows: int
    hole_area: int
    bands: int
    bottom: int
    x: int
    y: int
    turned: bool


def insert(draft: Draft, boxes: Sequence[int], pages: Sequence[int]) -> bool:
    """Put all of these boxes on one of these pages, or else change nothing and give False.

    The page is the first of those that need the smallest change. Pictures on it are shared.
    """
    boxes = largest_first(draft, boxes)
    pages = [page for page in pages if _has_the_area(draft, boxes, page)]
    return any(_insert_on(draft, boxes, page, change) for change in _Change for page in pages)


def largest_first(draft: Draft, boxes: Iterable[int]) -> list[int]:
    """Boxes in the order that packs well: by their longer side, and then by the shorter."""

    def rank(index: int) -> tuple[int, int, int]:
        width, height, _, _ = draft.boxes[index]
        return -max(width, height), -min(width, height), index

    return sorted(boxes, key=rank)


def _has_the_area(draft: Draft, boxes: Sequence[int], page: int) -> bool:
    """A quick test that rules out most full pages."""
    grid, padding = draft.grids[page], draft.rules.padding
    new = {draft.boxes[box] for box in boxes if draft.copy_on(page, box) is None}
    area = sum((box.width + padding) * (box.height + padding) for box in new)
    return grid.area + area <= prod(grid.limit)


def _insert_on(draft: Draft, boxes: Sequence[int], page: int, change: _Change) -> bool:
    grid, border = draft.grids[page], draft.rules.border
    waiting = len(draft.boxes) - len(draft.places)
    max_holes = min(_MAX_HOLES, 1 + _HOLE_BUDGET // (waiting + 1))
    places: dict[int, Place] = {}
    for index in boxes:
        box = draft.boxes[index]
        if box.picture in places:
            continue
        if (place := draft.copy_on(page, index)) is None:
            if (found := _make_room(grid, box, change, max_holes)) is None:
                return False
            grid, position = found
            if grid is draft.grids[page]:
                grid = grid.copy()  # A later box may yet fail.
            place = Place(page, position.x + border, position.y + border, position.turned)
            grid.take(*rectangle(box, place, draft.rules))
        places[box.picture] = place
    draft.grids[page] = grid
    for index in boxes:
        draft.record(index, places[draft.boxes[index].picture])
    return True


def _make_room(
    grid: Occupancy, box: Box, change: _Change, max_holes: int
) -> tuple[Occupancy, _Position] | None:
    """The best position for a box, and the grid that it is on: this one, or a wider copy."""
    while True:
        bottom = grid.height if change is _Change.FILL else grid.most_height
        if position := min(_positions(grid, box, bottom, max_holes), default=None):
            return grid, position
        if change is not _Change.WIDEN or grid.width == grid.limit[0]:
            return None
        step = grid.width // (_WIDENING * (2 if grid.rules.square else 1))
        least = min(box.width, box.height) if box.may_turn else box.width
        grid = grid.copy()
        grid.widen(max(grid.width + step + 1, least + grid.rules.padding))


def _positions(grid: Occupancy, box: Box, bottom: int, max_holes: int) -> Iterator[_Position]:
    """The top and the bottom of each of the first few holes, in each allowed orientation."""
    padding, border, inside = grid.rules.padding, grid.rules.border, grid.height
    for turned in (False, True) if box.may_turn and box.width != box.height else (False,):
        across, down = (box.height, box.width) if turned else (box.width, box.height)
        width, height = across + padding, down + padding
        for x, top, hole_width, hole_height in islice(grid.holes(width, height, bottom), max_holes):
            end, hole_area = top + hole_height, hole_width * hole_height
            for y in (top, end - height) if end < inside else (top,):
                added_rows, bands = max(0, y + height - inside), _bands(y + border, down)
                yield _Position(added_rows, hole_area, bands, y + height, x, y, turned)
            if top + height > inside:
                break  # Every later hole grows the page as much, or more.


def _bands(top: int, rows: int) -> int:
    """How many of a page's bands a box touches, and so changes."""
    return (top + rows - 1) // BAND_ROWS - top // BAND_ROWS + 1
