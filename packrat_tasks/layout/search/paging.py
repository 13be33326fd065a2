"""Divides clusters among pages. Pages are filled one at a time, largest clusters first."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import prod
from typing import NamedTuple, TypeAlias

from packrat_tasks.layout.page_size import largest_extent
from packrat_tasks.layout.records import LayoutSettings
from packrat_tasks.layout.search.clusters import Cluster
from packrat_tasks.layout.search.methods import EFFORTS, budget
from packrat_tasks.layout.search.one_page import fill, fit
from packrat_tasks.layout.search.packing import Packing, Size, SizeCounts, area_of

# After this many clusters fail to fit on a page, only much smaller ones are tried.
_MAX_FAILURES = 4
# The placer gets at least this many sizes of each size class to choose from.
_MIN_SIZES = 64

_BySize: TypeAlias = dict[Size, list[Cluster]]


class Page(NamedTuple):
    """Clusters, and a packing with one rectangle for each of their pictures."""

    packing: Packing
    clusters: list[Cluster]


def paginate(
    clusters: Sequence[Cluster], sizes: Mapping[int, Size], rules: LayoutSettings
) -> list[Page]:
    """Put each cluster whole on a page."""
    capacity = prod(largest_extent(rules))
    area = sum(cluster.packing.area for cluster in clusters)
    steps = budget(area, rules) * capacity // max(area, capacity) // 2
    waiting = sorted(clusters, key=lambda cluster: -cluster.packing.area)
    pages = []
    grouped = sum(1 for cluster in waiting if cluster.boxes)
    while grouped:
        pages.append(_first_fit(waiting, sizes, rules, steps // 8))
        grouped -= sum(1 for cluster in pages[-1].clusters if cluster.boxes)
    rest = list(_single_pages(waiting, rules, steps, favours_big=True))
    if rules.effort != "fast" and len(rest) > max(2, _least_pages(rest, rules)):
        # Neither way of choosing always needs fewer pages than the other.
        rest = min(rest, list(_single_pages(waiting, rules, steps, favours_big=False)), key=len)
    return pages + rest


def _least_pages(pages: Sequence[Page], rules: LayoutSettings) -> int:
    """A lower bound: by total area, and by the rectangles too big to share a page."""
    width, height = largest_extent(rules)
    area = sum(page.packing.area for page in pages)
    oversized = sum(
        2 * (size.height if size.may_turn else size.width) > width and 2 * size.height > height
        for page in pages
        for size, *_ in page.packing.runs
    )
    return max(-(-area // (width * height)), oversized)


def _counts_of(clusters: Iterable[Cluster], sizes: Mapping[int, Size]) -> SizeCounts:
    """What clusters need on one page, where a picture that they share counts once."""
    pictures = {picture for cluster in clusters for picture in cluster.pictures}
    return Counter(sizes[picture] for picture in sorted(pictures))


def _first_fit(
    waiting: list[Cluster], sizes: Mapping[int, Size], rules: LayoutSettings, steps: int
) -> Page:
    """Fill a page with every cluster that still fits, and remove those from `waiting`.

    `waiting` has the largest first. As every test packs the page anew, clusters are tried in
    batches, and what a failure leaves out tells how much less to try next.
    """
    capacity = prod(largest_extent(rules))
    full = capacity * (1 - EFFORTS[rules.effort].negligible)
    first = waiting.pop(0)
    page = Page(first.packing, [first])
    start = failures = 0
    largest = batch_area = capacity
    while True:
        free = capacity - page.packing.area
        start = bisect_left(waiting, -min(free, largest), start, key=lambda b: -b.packing.area)
        batch = _batch(waiting, start, min(free, batch_area))
        if not batch:
            return page
        clusters = page.clusters + batch
        counts = _counts_of(clusters, sizes)
        is_last = len(batch) == len(waiting)  # Then success saves a page, and is worth more steps.
        packing = fill(counts, rules, None if is_last else steps)
        missing = area_of(counts) - packing.area
        tried = sum(cluster.packing.area for cluster in batch)
        if not missing:
            page = Page(packing, clusters)
            del waiting[start : start + len(batch)]
            batch_area = min(batch_area, (capacity - packing.area) // 2)
        elif page.packing.area >= full:
            return page
        elif len(batch) > 1:
            batch_area = max(tried // 2, tried - 2 * missing)
        else:
            start += 1
            failures += 1
            shortfall = min(missing, tried) if failures < _MAX_FAILURES else tried
            largest = tried - shortfall // 2


def _batch(waiting: list[Cluster], start: int, area: int) -> list[Cluster]:
    """The clusters from `start` on that stay within an area, but at least one if there is one."""
    for end in range(start, len(waiting)):
        area -= waiting[end].packing.area
        if area < 0:
            return waiting[start : max(end, start + 1)]
    return waiting[start:]


def _single_pages(
    singles: list[Cluster], rules: LayoutSettings, steps: int, favours_big: bool
) -> Iterator[Page]:
    """Pages for single pictures, given the largest first. Here the placer itself can choose."""
    capacity = prod(largest_extent(rules))
    classes: dict[tuple[int, int], _BySize] = {}
    for single in singles:
        size = single.packing.runs[0][0]
        classes.setdefault(_size_class(size), {}).setdefault(size, []).append(single)
    while any(classes.values()):
        subset: SizeCounts = Counter()
        for members in classes.values():
            subset.update(_largest(members, 2 * capacity))
        packing = fit(subset, rules) or fill(subset, rules, steps, favours_big)
        taken = []
        for size, count in packing.counts().items():
            members = classes[_size_class(size)]
            taken += members[size][:count]
            del members[size][:count]
            if not members[size]:
                del members[size]
        yield Page(packing, taken)


def _size_class(size: Size) -> tuple[int, int]:
    return size.width.bit_length(), size.height.bit_length()


def _largest(members: _BySize, area: int) -> dict[Size, int]:
    """The first sizes of one size class, enough to cover an area.

    The placer gets only these, so that the work for a page does not grow with the whole atlas.
    """
    subset: dict[Size, int] = {}
    for size, singles in members.items():
        if area <= 0 and len(subset) >= _MIN_SIZES:
            break
        subset[size] = len(singles)
        area -= size.area * len(singles)
    return subset
