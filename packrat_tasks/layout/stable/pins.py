"""Decides which pins (the earlier places of boxes) are still valid."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TypeAlias

from packrat_tasks.layout.page_size import largest_extent, margin
from packrat_tasks.layout.records import Box, LayoutSettings, Place
from packrat_tasks.layout.stable.draft import Draft, rectangle
from packrat_tasks.layout.stable.occupancy import Occupancy, Rectangle

_Pin: TypeAlias = tuple[int, Place, Rectangle]


def pinned(
    boxes: Sequence[Box],
    pins: Sequence[tuple[int, Place]],
    widths: Mapping[int, int],
    rules: LayoutSettings,
) -> Draft:
    """A draft with every valid pin, on pages of their earlier widths."""
    legal = _legal(boxes, pins, rules)
    draft = _all_at_once(boxes, legal, rules) or _one_by_one(boxes, legal, rules)
    for page, grid in draft.grids.items():
        grid.widen(widths.get(page, 0) - margin(rules))
    return draft


def _legal(
    boxes: Sequence[Box], pins: Sequence[tuple[int, Place]], rules: LayoutSettings
) -> list[_Pin]:
    """The pins that would be valid on an empty page."""
    right, bottom = largest_extent(rules)
    legal = []
    for index, place in pins:
        box = boxes[index]
        x, y, width, height = taken = rectangle(box, place, rules)
        inside = place.page >= 0 and 0 <= x <= right - width and 0 <= y <= bottom - height
        if inside and (box.may_turn or not place.turned):
            legal.append((index, place, taken))
    return legal


def _all_at_once(boxes: Sequence[Box], pins: Sequence[_Pin], rules: LayoutSettings) -> Draft | None:
    """Keep each box's first pin, or give None if any two collide. Usually none do."""
    draft = Draft(boxes, rules)
    pages: defaultdict[int, list[Rectangle]] = defaultdict(list)
    for box, place, taken in pins:
        if box not in draft.places and draft.record(box, place):
            pages[place.page].append(taken)
    for page, rectangles in pages.items():
        grid = draft.grids[page] = Occupancy(rules, rectangles)
        if grid.area != sum(width * height for _, _, width, height in rectangles):
            return None
    return draft


def _one_by_one(boxes: Sequence[Box], pins: Sequence[_Pin], rules: LayoutSettings) -> Draft:
    """Keep each pin that collides with none kept before it."""
    draft = Draft(boxes, rules)
    for box, place, taken in pins:
        if box in draft.places:
            continue
        if place.page not in draft.grids:
            draft.grids[place.page] = Occupancy(rules)
        if place in draft.copies(box) or draft.grids[place.page].is_free(*taken):
            draft.put(box, place)
    return draft
