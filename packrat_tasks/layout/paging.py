"""Share out among pages what does not fit on one. Pages are filled in turn, big things first."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import prod
from typing import NamedTuple, TypeAlias

from packrat_tasks.layout.bundles import Bundle
from packrat_tasks.layout.methods import EFFORTS, budget
from packrat_tasks.layout.one_page import fill, fit
from packrat_tasks.layout.packing import Packing, Size, Stock, area_of
from packrat_tasks.layout.page_size import largest_extent
from packrat_tasks.layout.records import Rules

# How many bundles a page refuses before it looks only at much smaller ones.
_PATIENCE = 4
# A page is offered at least this many sizes of each magnitude, so that it has a choice.
_CHOICE = 64

_BySize: TypeAlias = dict[Size, list[Bundle]]


class Page(NamedTuple):
    """Bundles, and a sheet with one rectangle for each of their pictures."""

    packing: Packing
    bundles: list[Bundle]


def paginate(bundles: Sequence[Bundle], sizes: Mapping[int, Size], rules: Rules) -> list[Page]:
    """Put each bundle whole on a page."""
    capacity = prod(largest_extent(rules))
    area = sum(bundle.packing.area for bundle in bundles)
    steps = budget(area, rules) * capacity // max(area, capacity) // 2
    waiting = sorted(bundles, key=lambda bundle: -bundle.packing.area)
    pages = []
    grouped = sum(1 for bundle in waiting if bundle.boxes)
    while grouped:
        pages.append(_first_fit(waiting, sizes, rules, steps // 8))
        grouped -= sum(1 for bundle in pages[-1].bundles if bundle.boxes)
    loose = list(_loose_pages(waiting, rules, steps, favours_big=True))
    if rules.effort != "fast" and len(loose) > max(2, _least_pages(loose, rules)):
        # Neither way of choosing always needs fewer pages than the other.
        loose = min(loose, list(_loose_pages(waiting, rules, steps, favours_big=False)), key=len)
    return pages + loose


def _least_pages(pages: Sequence[Page], rules: Rules) -> int:
    """A lower bound: the pages that the area needs, or that those too big to share one do."""
    width, height = largest_extent(rules)
    area = sum(page.packing.area for page in pages)
    giants = sum(
        2 * (size.height if size.may_turn else size.width) > width and 2 * size.height > height
        for page in pages
        for size, *_ in page.packing.runs
    )
    return max(-(-area // (width * height)), giants)


def _stock_of(bundles: Iterable[Bundle], sizes: Mapping[int, Size]) -> Stock:
    """What bundles need on one page, where a picture that they share counts once."""
    pictures = {picture for bundle in bundles for picture in bundle.pictures}
    return Counter(sizes[picture] for picture in sorted(pictures))


def _first_fit(waiting: list[Bundle], sizes: Mapping[int, Size], rules: Rules, steps: int) -> Page:
    """Make a page of each bundle that still fits, and remove those from `waiting`.

    `waiting` has the largest first. As every test packs the page anew, bundles are tried in
    batches, and what a failure leaves out tells how much less to try next.
    """
    capacity = prod(largest_extent(rules))
    full = capacity * (1 - EFFORTS[rules.effort].negligible)
    first = waiting.pop(0)
    page = Page(first.packing, [first])
    start = refusals = 0
    largest = batch_area = capacity
    while True:
        free = capacity - page.packing.area
        start = bisect_left(waiting, -min(free, largest), start, key=lambda b: -b.packing.area)
        batch = _batch(waiting, start, min(free, batch_area))
        if not batch:
            return page
        bundles = page.bundles + batch
        stock = _stock_of(bundles, sizes)
        is_last = len(batch) == len(waiting)  # Then success saves a page, and is worth more steps.
        packing = fill(stock, rules, None if is_last else steps)
        missing, offered = (
            area_of(stock) - packing.area,
            sum(bundle.packing.area for bundle in batch),
        )
        if not missing:
            page = Page(packing, bundles)
            del waiting[start : start + len(batch)]
            batch_area = min(batch_area, (capacity - packing.area) // 2)
        elif page.packing.area >= full:
            return page
        elif len(batch) > 1:
            batch_area = max(offered // 2, offered - 2 * missing)
        else:
            start += 1
            refusals += 1
            shortfall = min(missing, offered) if refusals < _PATIENCE else offered
            largest = offered - shortfall // 2


def _batch(waiting: list[Bundle], start: int, area: int) -> list[Bundle]:
    """The bundles from `start` on that stay within an area, but at least one if there is one."""
    for end in range(start, len(waiting)):
        area -= waiting[end].packing.area
        if area < 0:
            return waiting[start : max(end, start + 1)]
    return waiting[start:]


def _loose_pages(
    singles: list[Bundle], rules: Rules, steps: int, favours_big: bool
) -> Iterator[Page]:
    """Pages for single pictures, given the largest first. Here the placer itself can choose."""
    capacity = prod(largest_extent(rules))
    magnitudes: dict[tuple[int, int], _BySize] = {}
    for single in singles:
        size = single.packing.runs[0][0]
        magnitudes.setdefault(_magnitude(size), {}).setdefault(size, []).append(single)
    while any(magnitudes.values()):
        offer: Stock = Counter()
        for members in magnitudes.values():
            offer.update(_largest(members, 2 * capacity))
        packing = fit(offer, rules) or fill(offer, rules, steps, favours_big)
        taken = []
        for size, count in packing.stock().items():
            members = magnitudes[_magnitude(size)]
            taken += members[size][:count]
            del members[size][:count]
            if not members[size]:
                del members[size]
        yield Page(packing, taken)


def _magnitude(size: Size) -> tuple[int, int]:
    return size.width.bit_length(), size.height.bit_length()


def _largest(members: _BySize, area: int) -> dict[Size, int]:
    """The first sizes of one magnitude, enough to cover an area.

    A page is offered only these, so that its work does not grow with the whole atlas.
    """
    offer: dict[Size, int] = {}
    for size, singles in members.items():
        if area <= 0 and len(offer) >= _CHOICE:
            break
        offer[size] = len(singles)
        area -= size.area * len(singles)
    return offer
