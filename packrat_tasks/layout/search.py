"""The outline of the search, from the caller's boxes to their places."""

from collections import Counter
from collections.abc import Mapping, Sequence

from packrat_tasks.layout.bundles import make_bundles
from packrat_tasks.layout.one_page import fit, shrink
from packrat_tasks.layout.page_size import page_size, room
from packrat_tasks.layout.paging import Page, paginate
from packrat_tasks.layout.records import Box, Layout, Place, Rules
from packrat_tasks.layout.sheet import Size


def search(boxes: Sequence[Box], groups: Sequence[Sequence[int]], rules: Rules) -> Layout:
    """Do what `pack` promises.

    A heuristic can do worse when given more freedom. So where turns are allowed, the search without
    them runs too, just as it would alone, and stands unless turning is no worse in both measures.
    """
    if not boxes:
        return Layout((), ())
    if not any(box.may_turn and box.width != box.height for box in boxes):
        return _lay_out(boxes, groups, rules)
    turning = _lay_out(boxes, groups, rules)
    width, height = room(rules)
    if any(box.width > width or box.height > height for box in boxes):
        return turning
    upright = _lay_out([box._replace(may_turn=False) for box in boxes], groups, rules)
    pages_saved = len(upright.pages) - len(turning.pages)
    area_saved = _area(upright) - _area(turning)
    if min(pages_saved, area_saved) < 0:
        return upright
    return (
        turning
        if pages_saved or area_saved or _split(upright, groups) > _split(turning, groups)
        else upright
    )


def _area(layout: Layout) -> int:
    return sum(width * height for width, height in layout.pages)


def _split(layout: Layout, groups: Sequence[Sequence[int]]) -> list[bool]:
    """Whether each group lies on several pages."""
    return [len({layout.places[box].page for box in group}) > 1 for group in groups]


def _lay_out(boxes: Sequence[Box], groups: Sequence[Sequence[int]], rules: Rules) -> Layout:
    """Decide what goes on each page, then make each page small."""
    limit = room(rules)
    sizes = {box.picture: _padded(box, limit, rules.padding) for box in boxes}
    sheet = fit(Counter(sizes.values()), rules, thorough=True)
    if sheet is not None:
        pages = [Page(sheet, list(sizes), [])]
    else:
        bundles = make_bundles(groups, [box.picture for box in boxes], sizes, rules)
        pages = paginate(bundles, sizes, rules)
    pages = [page._replace(sheet=shrink(page.sheet, rules, 1 / len(pages))) for page in pages]
    return Layout(
        tuple(page_size(*page.sheet.extent(), rules) for page in pages),
        _places(boxes, sizes, pages, rules),
    )


def _padded(box: Box, limit: tuple[int, int], padding: int) -> Size:
    """A box's size for the search: flat if it is free to turn, or else the one way that it fits."""
    ways = {(box.width, box.height)}
    if box.may_turn:
        ways.add((box.height, box.width))
    fitting = [(w, h) for w, h in ways if 0 < w <= limit[0] and 0 < h <= limit[1]]
    if not fitting:
        raise ValueError(
            f"a box of {box.width}x{box.height} does not fit a page with room for "
            f"{limit[0]}x{limit[1]}"
        )
    width, height = max(fitting)
    return Size(width + padding, height + padding, len(fitting) > 1)


def _places(
    boxes: Sequence[Box], sizes: Mapping[int, Size], pages: Sequence[Page], rules: Rules
) -> tuple[Place, ...]:
    """Hand each page's rectangles to its pictures, and tell every box where its picture is."""
    widths = {box.picture: box.width + rules.padding for box in boxes}
    copies: dict[int, dict[int, Place]] = {picture: {} for picture in sizes}
    for number, page in enumerate(pages):
        # Both lists go by size and then by width as it lies, so that few pictures are turned.
        pictures = sorted(page.pictures, key=lambda picture: (sizes[picture], widths[picture]))
        rectangles = sorted(
            (size, width, y, x + width * n)
            for size, x, y, width, _, count in page.sheet.runs
            for n in range(count)
        )
        for picture, (_, width, y, x) in zip(pictures, rectangles, strict=True):
            turned = width != widths[picture]
            copies[picture][number] = Place(number, x + rules.border, y + rules.border, turned)
    bound = {box: number for number, page in enumerate(pages) for box in page.boxes}
    return tuple(
        copies[box.picture][bound[n] if n in bound else min(copies[box.picture])]
        for n, box in enumerate(boxes)
    )
