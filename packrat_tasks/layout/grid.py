"""Lays boxes out in equal cells on one page, row by row, in the order given."""

from collections.abc import Sequence
from math import isqrt

from packrat_tasks.layout.page_size import largest_extent, margin, page_size, raised_to
from packrat_tasks.layout.records import Box, Layout, LayoutSettings, Place


def pack(boxes: Sequence[Box], groups: Sequence[Sequence[int]], rules: LayoutSettings) -> Layout:
    """The page may be larger than the rules allow, which the caller must check."""
    (width, height), columns = _step(boxes, rules), rules.columns or free_columns(boxes, rules)
    cells = (divmod(number, columns) for number in range(len(boxes)))
    places = (
        Place(0, rules.border + x * width, rules.border + y * height, False) for y, x in cells
    )
    rows = -(-len(boxes) // columns)
    return Layout((page_size(columns * width, rows * height, rules),), tuple(places))


def free_columns(
    boxes: Sequence[Box], rules: LayoutSettings, least: tuple[int, int] | None = None
) -> int:
    """The columns that fill the width of a roughly square page, of at least this size."""
    (width, height), (across, down) = _step(boxes, rules), largest_extent(rules)
    count = len(boxes)
    square, fewest = isqrt((count * height - 1) // width) + 1, -(-count // max(down // height, 1))
    columns = max(min(max(square, fewest), count, across // width), 1)
    page = page_size(columns * width, -(-count // columns) * height, rules)
    return (raised_to(least, page, rules)[0] - margin(rules)) // width


def _step(boxes: Sequence[Box], rules: LayoutSettings) -> tuple[int, int]:
    width, height = max(box.width for box in boxes), max(box.height for box in boxes)
    return width + rules.padding, height + rules.padding
