"""The outline of the search, from the caller's boxes to their places."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import prod
from typing import NamedTuple

from packrat_tasks.layout.bundles import Bundle, make_bundles
from packrat_tasks.layout.methods import EFFORTS, budget
from packrat_tasks.layout.one_page import fit, shrink
from packrat_tasks.layout.packing import Size, Stock, area_of
from packrat_tasks.layout.page_size import largest_extent, page_size, room, waste
from packrat_tasks.layout.paging import Page, paginate
from packrat_tasks.layout.records import Box, Layout, Place, Rules


class _Draft(NamedTuple):
    """Finished pages, and the size that the search took each picture to have."""

    pages: list[Page]
    sizes: dict[int, Size]


class _Measures(NamedTuple):
    """How drafts compare: by each field in turn, and less is better."""

    split_groups: list[bool]
    pages: int
    area: int


def search(boxes: Sequence[Box], groups: Sequence[Sequence[int]], rules: Rules) -> Layout:
    """Do what `pack` promises.

    A heuristic can do worse when given more freedom. So the search without turns runs first, just
    as it would alone, and stands unless turning costs neither pages nor area.
    """
    if not boxes:
        return Layout((), ())
    if not _fit_upright(boxes, rules):
        return _layout(boxes, _draft(boxes, groups, rules, turns=True), rules)
    draft = _draft(boxes, groups, rules, turns=False)
    if any(box.may_turn and box.width != box.height for box in boxes):
        plain = _measure(draft, groups, rules)
        if any(plain.split_groups) or not _is_tight(draft, rules):
            turned = _draft(boxes, groups, rules, turns=True)
            turning = _measure(turned, groups, rules)
            if turning < plain and turning.pages <= plain.pages and turning.area <= plain.area:
                draft = turned
    return _layout(boxes, draft, rules)


def fits_one_page(boxes: Sequence[Box], rules: Rules) -> bool:
    """Whether `search` would give a single page. Most answers need no search for a small one."""
    if _fit_upright(boxes, rules) and fit(_stock(_sizes(boxes, rules, turns=False)), rules):
        return True
    if area_of(_stock(_sizes(boxes, rules, turns=True))) > prod(largest_extent(rules)):
        return False
    return len(search(boxes, [], rules).pages) == 1


def _fit_upright(boxes: Sequence[Box], rules: Rules) -> bool:
    """Whether each box fits a page unturned."""
    width, height = room(rules)
    return all(box.width <= width and box.height <= height for box in boxes)


def _draft(
    boxes: Sequence[Box], groups: Sequence[Sequence[int]], rules: Rules, turns: bool
) -> _Draft:
    """Decide what goes on each page, then make each page small."""
    sizes = _sizes(boxes, rules, turns)
    packing = fit(_stock(sizes), rules)
    if packing is not None:
        pages = [Page(packing, [Bundle([], set(sizes), packing)])]
    else:
        bundles = make_bundles(groups, [box.picture for box in boxes], sizes, rules)
        pages = paginate(bundles, sizes, rules)
    return _Draft(_shrunk(pages, rules), sizes)


def _sizes(boxes: Sequence[Box], rules: Rules, turns: bool) -> dict[int, Size]:
    """Each picture's size for the search."""
    shapes = {box.picture: (box.width, box.height, turns and box.may_turn) for box in boxes}
    padded = {shape: _padded(*shape, rules) for shape in dict.fromkeys(shapes.values())}
    return {picture: padded[shape] for picture, shape in shapes.items()}


def _stock(sizes: Mapping[int, Size]) -> Stock:
    return Counter(sizes.values())


def _padded(width: int, height: int, may_turn: bool, rules: Rules) -> Size:
    """A box's size for the search: flat if it is free to turn, or else the one way that it fits."""
    most_width, most_height = room(rules)
    ways = {(width, height), (height, width)} if may_turn else {(width, height)}
    fitting = [(w, h) for w, h in ways if 0 < w <= most_width and 0 < h <= most_height]
    if not fitting:
        raise ValueError(
            f"a box of {width}x{height} does not fit a page with room for "
            f"{most_width}x{most_height}"
        )
    width, height = max(fitting)
    return Size(width + rules.padding, height + rules.padding, len(fitting) > 1)


def _shrunk(pages: Sequence[Page], rules: Rules) -> list[Page]:
    """Shrink each page. The more room it wastes, the more of the steps it gets."""
    steps = budget(sum(page.packing.area for page in pages), rules)
    if len(pages) > 1:
        steps //= 2  # The other half went on filling them.
    shares = [1 + int(_waste(page, rules)) for page in pages]
    total = sum(shares)
    return [
        page._replace(packing=shrink(page.packing, rules, steps * share // total))
        for page, share in zip(pages, shares, strict=True)
    ]


def _waste(page: Page, rules: Rules) -> float:
    return waste(*page.packing.stats(), page.packing.area, rules)


def _page_sizes(draft: _Draft, rules: Rules) -> tuple[tuple[int, int], ...]:
    return tuple(page_size(*page.packing.stats(), rules) for page in draft.pages)


def _bound_pages(draft: _Draft) -> dict[int, int]:
    """The page of each box that a group ties to one."""
    return {
        box: number
        for number, page in enumerate(draft.pages)
        for bundle in page.bundles
        for box in bundle.boxes
    }


def _measure(draft: _Draft, groups: Sequence[Sequence[int]], rules: Rules) -> _Measures:
    bound = _bound_pages(draft)
    split = [
        len(draft.pages) > 1 and len({bound.get(box, -1 - box) for box in group}) > 1
        for group in groups
    ]
    return _Measures(split, len(draft.pages), sum(map(prod, _page_sizes(draft, rules))))


def _is_tight(draft: _Draft, rules: Rules) -> bool:
    """Whether no page could be saved, nor any area worth looking for."""
    area = sum(size.area for size in draft.sizes.values())
    repeated = sum(page.packing.area for page in draft.pages) - area
    spare = repeated + sum(_waste(page, rules) for page in draft.pages)
    needs_every_page = area > (len(draft.pages) - 1) * prod(largest_extent(rules))
    return needs_every_page and spare <= area * EFFORTS[rules.effort].negligible


def _layout(boxes: Sequence[Box], draft: _Draft, rules: Rules) -> Layout:
    return Layout(_page_sizes(draft, rules), _places(boxes, draft, rules))


def _places(boxes: Sequence[Box], draft: _Draft, rules: Rules) -> tuple[Place, ...]:
    """Tell each box where its picture lies: on its group's page, or else on the first it is on."""
    widths = {box.picture: box.width + rules.padding for box in boxes}
    copies = [
        _hand_out(page, number, draft.sizes, widths, rules.border)
        for number, page in enumerate(draft.pages)
    ]
    first: dict[int, Place] = {}
    for places in reversed(copies):
        first.update(places)
    bound = _bound_pages(draft)
    return tuple(
        (copies[bound[n]] if n in bound else first)[box.picture] for n, box in enumerate(boxes)
    )


def _hand_out(
    page: Page, number: int, sizes: Mapping[int, Size], widths: Mapping[int, int], border: int
) -> dict[int, Place]:
    """Give each picture of a page a rectangle of its size. `widths` are padded and upright."""
    # Both lists go by size and then by width, so that no picture is turned for nothing.
    present = {picture for bundle in page.bundles for picture in bundle.pictures}
    pictures = sorted(present, key=lambda picture: (sizes[picture], widths[picture], picture))
    runs = sorted(page.packing.runs, key=lambda run: (run[0], run[3]))
    rectangles = ((x + w * n, y, w) for _, x, y, w, _, count in runs for n in range(count))
    return {
        picture: Place(number, x + border, y + border, width != widths[picture])
        for picture, (x, y, width) in zip(pictures, rectangles, strict=True)
    }
