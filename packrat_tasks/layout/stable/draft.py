"""A layout while it is being amended: boxes can be added and removed."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from packrat_tasks.layout.records import Box, Layout, LayoutSettings, Place
from packrat_tasks.layout.stable.occupancy import Occupancy, Rectangle


def rectangle(box: Box, place: Place, rules: LayoutSettings) -> Rectangle:
    """The padded rectangle that a box covers in its page's occupancy grid."""
    _, x, y, turned = place
    width, height = (box.height, box.width) if turned else (box.width, box.height)
    return x - rules.border, y - rules.border, width + rules.padding, height + rules.padding


class Draft:
    """Boxes are given by index. Pages keep their earlier numbers until `layout` closes the gaps."""

    def __init__(self, boxes: Sequence[Box], rules: LayoutSettings) -> None:
        self.boxes, self.rules = boxes, rules
        self.grids: dict[int, Occupancy] = {}
        self.places: dict[int, Place] = {}
        # Where each picture lies, and how many boxes use it there.
        self._copies: defaultdict[int, dict[Place, int]] = defaultdict(dict)

    def copies(self, box: int) -> Mapping[Place, int]:
        """The places that a box could share."""
        return self._copies[self.boxes[box].picture]

    def copy_on(self, page: int, box: int) -> Place | None:
        return min((place for place in self.copies(box) if place.page == page), default=None)

    def pages_of(self, boxes: Iterable[int]) -> list[int]:
        """The page of each of these boxes that has a place."""
        return [self.places[box].page for box in boxes if box in self.places]

    def record(self, box: int, place: Place) -> bool:
        """Give a box a place, leaving the grid alone. True if the rectangle is a new one."""
        self.places[box] = place
        copies = self._copies[self.boxes[box].picture]
        users = copies[place] = copies.get(place, 0) + 1
        return users == 1

    def put(self, box: int, place: Place) -> None:
        """Give a box a place that is free, or that its picture has already."""
        if self.record(box, place):
            self.grids[place.page].take(*rectangle(self.boxes[box], place, self.rules))

    def remove(self, box: int) -> None:
        """Take away a box's place, if it has one. Its rectangle is freed unless it is shared."""
        if (place := self.places.pop(box, None)) is None:
            return
        copies = self._copies[self.boxes[box].picture]
        copies[place] -= 1
        if not copies[place]:
            del copies[place]
            self.grids[place.page].release(*rectangle(self.boxes[box], place, self.rules))

    def append(self, boxes: Sequence[int], layout: Layout) -> None:
        """Add the pages of a layout of these boxes."""
        first = max(self.grids, default=-1) + 1
        grids = {first + page: Occupancy(self.rules) for page in range(len(layout.pages))}
        self.grids |= grids
        for box, place in zip(boxes, layout.places, strict=True):
            self.put(box, place._replace(page=first + place.page))
        for grid in grids.values():
            grid.widen(0)

    def layout(self) -> Layout:
        """The result, once every box has a place. The last pages take the numbers left vacant."""
        used = {page for page, grid in self.grids.items() if grid.area}
        last = sorted(used)
        order = [page if page in used else last.pop() for page in range(len(used))]
        moved = {page: number for number, page in enumerate(order) if page != number}
        places = (self.places[box] for box in range(len(self.boxes)))
        return Layout(
            tuple(self.grids[page].size for page in order),
            tuple(p._replace(page=moved[p.page]) if p.page in moved else p for p in places),
        )
