"""The default packer: a search for the fewest pages, and then for the least area.

`clusters` merges the groups that must share a page, `paging` divides them among pages, and
`one_page` fills or shrinks each page with the local search in `page_search`.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from math import prod
from typing import NamedTuple

from packrat_tasks.layout.page_size import largest_extent, page_size, room, waste
from packrat_tasks.layout.records import Box, Layout, LayoutSettings, Place
from packrat_tasks.layout.search.clusters import Cluster, make_clusters
from packrat_tasks.layout.search.methods import EFFORTS, budget
from packrat_tasks.layout.search.one_page import fit, shrink
from packrat_tasks.layout.search.order import in_reading_order
from packrat_tasks.layout.search.packing import Size, SizeCounts, area_of
from packrat_tasks.layout.search.paging import Page, paginate
from packrat_tasks.parallel.ahead import begun_ahead

_STEPS_WORTH_A_CORE = 30_000


class _Solution(NamedTuple):
    """Finished pages, and the padded size that was used for each picture."""

    pages: list[Page]
    sizes: dict[int, Size]


class _Cost(NamedTuple):
    """Solutions are compared by each field in turn. Lower is better."""

    split_groups: list[bool]
    pages: int
    area: int


def pack(boxes: Sequence[Box], groups: Sequence[Sequence[int]], rules: LayoutSettings) -> Layout:
    """A picture is repeated on another page only to keep a group together."""
    return in_reading_order(boxes, _search(boxes, groups, rules))


def _search(boxes: Sequence[Box], groups: Sequence[Sequence[int]], rules: LayoutSettings) -> Layout:
    """Allowing turns never gives more pages or more area than forbidding them.

    A heuristic can do worse when given more freedom. So the search runs without turns first, and
    that result is kept unless the one with turns is better and needs no more pages or area.
    """
    with_turns = partial(_solve, boxes, groups, rules, turns=True)
    if not _fit_upright(boxes, rules):
        return _layout(boxes, with_turns(), rules)
    if not any(box.may_turn and box.width != box.height for box in boxes):
        return _layout(boxes, _solve(boxes, groups, rules, turns=False), rules)
    is_long = budget(sum(box.width * box.height for box in boxes), rules) >= _STEPS_WORTH_A_CORE
    with begun_ahead(with_turns, worthwhile=is_long) as solved_with_turns:
        solution = _solve(boxes, groups, rules, turns=False)
        upright = _cost(solution, groups, rules)
        if any(upright.split_groups) or not _is_tight(solution, rules):
            turned = solved_with_turns()
            turning = _cost(turned, groups, rules)
            costs_no_more = turning.pages <= upright.pages and turning.area <= upright.area
            if turning < upright and costs_no_more:
                solution = turned
    return _layout(boxes, solution, rules)


def fits_one_page(boxes: Sequence[Box], rules: LayoutSettings) -> bool:
    """Whether `pack` would give a single page. Usually this is known without shrinking it."""
    if _fit_upright(boxes, rules) and fit(_counts(_sizes(boxes, rules, turns=False)), rules):
        return True
    if area_of(_counts(_sizes(boxes, rules, turns=True))) > prod(largest_extent(rules)):
        return False
    return len(_search(boxes, [], rules).pages) == 1


def _fit_upright(boxes: Sequence[Box], rules: LayoutSettings) -> bool:
    """Whether each box fits a page unturned."""
    width, height = room(rules)
    return all(box.width <= width and box.height <= height for box in boxes)


def _solve(
    boxes: Sequence[Box], groups: Sequence[Sequence[int]], rules: LayoutSettings, turns: bool
) -> _Solution:
    """Decide what goes on each page, then make each page small."""
    sizes = _sizes(boxes, rules, turns)
    packing = fit(_counts(sizes), rules)
    if packing is not None:
        pages = [Page(packing, [Cluster([], set(sizes), packing)])]
    else:
        clusters = make_clusters(groups, [box.picture for box in boxes], sizes, rules)
        pages = paginate(clusters, sizes, rules)
    return _Solution(_shrunk(pages, rules), sizes)


def _sizes(boxes: Sequence[Box], rules: LayoutSettings, turns: bool) -> dict[int, Size]:
    """Each picture's size for the search."""
    shapes = {box.picture: (box.width, box.height, turns and box.may_turn) for box in boxes}
    padded = {shape: _padded(*shape, rules) for shape in dict.fromkeys(shapes.values())}
    return {picture: padded[shape] for picture, shape in shapes.items()}


def _counts(sizes: Mapping[int, Size]) -> SizeCounts:
    return Counter(sizes.values())


def _padded(width: int, height: int, may_turn: bool, rules: LayoutSettings) -> Size:
    """A box's padded size: landscape if it fits both ways, or else the one way that it fits."""
    most_width, most_height = room(rules)
    ways = {(width, height), (height, width)} if may_turn else {(width, height)}
    fitting = [(w, h) for w, h in ways if w <= most_width and h <= most_height]
    width, height = max(fitting)
    return Size(width + rules.padding, height + rules.padding, len(fitting) > 1)


def _shrunk(pages: Sequence[Page], rules: LayoutSettings) -> list[Page]:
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


def _waste(page: Page, rules: LayoutSettings) -> float:
    return waste(*page.packing.extent(), page.packing.area, rules)


def _page_sizes(solution: _Solution, rules: LayoutSettings) -> tuple[tuple[int, int], ...]:
    return tuple(page_size(*page.packing.extent(), rules) for page in solution.pages)


def _cluster_pages(solution: _Solution) -> dict[int, int]:
    """The page of each box that belongs to a cluster."""
    return {
        box: number
        for number, page in enumerate(solution.pages)
        for cluster in page.clusters
        for box in cluster.boxes
    }


def _cost(solution: _Solution, groups: Sequence[Sequence[int]], rules: LayoutSettings) -> _Cost:
    page_of = _cluster_pages(solution)
    split = [
        len(solution.pages) > 1 and len({page_of.get(box, -1 - box) for box in group}) > 1
        for group in groups
    ]
    return _Cost(split, len(solution.pages), sum(map(prod, _page_sizes(solution, rules))))


def _is_tight(solution: _Solution, rules: LayoutSettings) -> bool:
    """Whether no page could be saved, and too little area is wasted to search further."""
    area = sum(size.area for size in solution.sizes.values())
    repeated = sum(page.packing.area for page in solution.pages) - area
    spare = repeated + sum(_waste(page, rules) for page in solution.pages)
    needs_every_page = area > (len(solution.pages) - 1) * prod(largest_extent(rules))
    return needs_every_page and spare <= area * EFFORTS[rules.effort].negligible


def _layout(boxes: Sequence[Box], solution: _Solution, rules: LayoutSettings) -> Layout:
    return Layout(_page_sizes(solution, rules), _places(boxes, solution, rules))


def _places(boxes: Sequence[Box], solution: _Solution, rules: LayoutSettings) -> tuple[Place, ...]:
    """Each box's place: on its cluster's page, or else on the first page with its picture."""
    widths = {box.picture: box.width + rules.padding for box in boxes}
    copies = [
        _assign(page, number, solution.sizes, widths, rules.border)
        for number, page in enumerate(solution.pages)
    ]
    first: dict[int, Place] = {}
    for places in reversed(copies):
        first.update(places)
    page_of = _cluster_pages(solution)
    return tuple(
        (copies[page_of[n]] if n in page_of else first)[box.picture] for n, box in enumerate(boxes)
    )


def _assign(
    page: Page, number: int, sizes: Mapping[int, Size], widths: Mapping[int, int], border: int
) -> dict[int, Place]:
    """Give each picture of a page a rectangle of its size. `widths` are padded and upright."""
    # Both lists go by size and then by width, so that no picture is turned needlessly.
    present = {picture for cluster in page.clusters for picture in cluster.pictures}
    pictures = sorted(present, key=lambda picture: (sizes[picture], widths[picture], picture))
    runs = sorted(page.packing.runs, key=lambda run: (run[0], run[3]))
    rectangles = ((x + w * n, y, w) for _, x, y, w, _, count in runs for n in range(count))
    return {
        picture: Place(number, x + border, y + border, width != widths[picture])
        for picture, (x, y, width) in zip(pictures, rectangles, strict=True)
    }
