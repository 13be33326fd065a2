"""Finding room for more boxes on pages that exist, with the least disturbance."""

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
_MOST_HOLES, _HOLES_FOR_ALL = 32, 512
# Widening changes every band, so it adds at least one part in this many to the page's area.
_WIDENING = 4


class _Reach(Enum):
    """What may be done to a page to make room, from the mildest."""

    FILL = auto()
    GROW = auto()
    WIDEN = auto()


class _Spot(NamedTuple):
    """A free place on a grid. Spots compare by each field in turn, and less is better.

    Small holes are used first. A small box in a big hole spoils it for the next big box, which then
    has to grow the page.
    """

    overhang: int
    hole_area: int
    bands: int
    bottom: int
    x: int
    y: int
    turned: bool


def settle(board: Draft, boxes: Sequence[int], pages: Sequence[int]) -> bool:
    """Put all of these boxes on one of these pages, or else change nothing and give False.

    The page is the first of those that need the mildest change. Pictures that it has are shared.
    """
    boxes = largest_first(board, boxes)
    pages = [page for page in pages if _has_the_area(board, boxes, page)]
    return any(_settle_on(board, boxes, page, reach) for reach in _Reach for page in pages)


def largest_first(board: Draft, boxes: Iterable[int]) -> list[int]:
    """Boxes in the order that packs well: by their longer side, and then by the shorter."""

    def rank(index: int) -> tuple[int, int, int]:
        width, height, _, _ = board.boxes[index]
        return -max(width, height), -min(width, height), index

    return sorted(boxes, key=rank)


def _has_the_area(board: Draft, boxes: Sequence[int], page: int) -> bool:
    """A quick test that rules out most full pages."""
    grid, padding = board.grids[page], board.rules.padding
    new = {board.boxes[box] for box in boxes if board.copy_on(page, box) is None}
    area = sum((box.width + padding) * (box.height + padding) for box in new)
    return grid.area + area <= prod(grid.limit)


def _settle_on(board: Draft, boxes: Sequence[int], page: int, reach: _Reach) -> bool:
    grid, border = board.grids[page], board.rules.border
    waiting = len(board.boxes) - len(board.places)
    choice = min(_MOST_HOLES, 1 + _HOLES_FOR_ALL // (waiting + 1))
    places: dict[int, Place] = {}
    for index in boxes:
        box = board.boxes[index]
        if box.picture in places:
            continue
        if (place := board.copy_on(page, index)) is None:
            if (found := _make_room(grid, box, reach, choice)) is None:
                return False
            grid, spot = found
            if grid is board.grids[page]:
                grid = grid.copy()  # A later box may yet fail.
            place = Place(page, spot.x + border, spot.y + border, spot.turned)
            grid.take(*rectangle(box, place, board.rules))
        places[box.picture] = place
    board.grids[page] = grid
    for index in boxes:
        board.note(index, places[board.boxes[index].picture])
    return True


def _make_room(
    grid: Occupancy, box: Box, reach: _Reach, choice: int
) -> tuple[Occupancy, _Spot] | None:
    """The best spot for a box, and the grid that it is on: this one, or a wider copy."""
    while True:
        bottom = grid.height if reach is _Reach.FILL else grid.most_height
        if spot := min(_spots(grid, box, bottom, choice), default=None):
            return grid, spot
        if reach is not _Reach.WIDEN or grid.width == grid.limit[0]:
            return None
        step = grid.width // (_WIDENING * (2 if grid.rules.square else 1))
        least = min(box.width, box.height) if box.may_turn else box.width
        grid = grid.copy()
        grid.widen(max(grid.width + step + 1, least + grid.rules.padding))


def _spots(grid: Occupancy, box: Box, bottom: int, choice: int) -> Iterator[_Spot]:
    """The top and the foot of each of the first few holes, for each way that a box may lie."""
    padding, border, inside = grid.rules.padding, grid.rules.border, grid.height
    for turned in (False, True) if box.may_turn and box.width != box.height else (False,):
        across, down = (box.height, box.width) if turned else (box.width, box.height)
        width, height = across + padding, down + padding
        for x, top, hole_width, hole_height in islice(grid.holes(width, height, bottom), choice):
            foot = top + hole_height
            for y in (top, foot - height) if foot < inside else (top,):
                overhang, bands = max(0, y + height - inside), _bands(y + border, down)
                yield _Spot(overhang, hole_width * hole_height, bands, y + height, x, y, turned)
            if top + height > inside:
                break  # Every later hole grows the page as much, or more.


def _bands(top: int, rows: int) -> int:
    """How many of a page's bands a box touches, and so changes."""
    return (top + rows - 1) // BAND_ROWS - top // BAND_ROWS + 1
