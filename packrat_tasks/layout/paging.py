"""Share out among pages what does not fit on one. Pages are filled in turn, big things first."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from packrat_tasks.layout.bundles import Bundle
from packrat_tasks.layout.methods import budget
from packrat_tasks.layout.one_page import fill, fit
from packrat_tasks.layout.page_size import largest_extent
from packrat_tasks.layout.records import Rules
from packrat_tasks.layout.sheet import Sheet, Size, Stock, area_of

# How many bundles a page refuses before it looks only at much smaller ones.
_PATIENCE = 4
# A page is offered at least this many sizes of each magnitude, so that it has a choice.
_CHOICE = 64


class Page(NamedTuple):
    """A sheet, the pictures that its rectangles are for, and the boxes that must use this copy."""

    sheet: Sheet
    pictures: list[int]
    boxes: list[int]


def paginate(bundles: Sequence[Bundle], sizes: Mapping[int, Size], rules: Rules) -> list[Page]:
    """Put each bundle whole on a page, and each picture that is in no bundle on some page."""
    bundled = {picture for bundle in bundles for picture in bundle.pictures}
    singles = [_single(picture, size) for picture, size in sizes.items() if picture not in bundled]
    waiting = sorted([*bundles, *singles], key=lambda bundle: -bundle.sheet.area)
    pages = []
    bundles_left = len(bundles)
    while bundles_left:
        sheet, taken = _take_bundles(waiting, sizes, rules)
        bundles_left -= sum(1 for bundle in taken if bundle.boxes)
        pictures = sorted({picture for bundle in taken for picture in bundle.pictures})
        pages.append(Page(sheet, pictures, [box for bundle in taken for box in bundle.boxes]))
    loose = {picture: sizes[picture] for single in waiting for picture in single.pictures}
    return [*pages, *_loose_pages(loose, rules, area_of(Counter(sizes.values())))]


def _single(picture: int, size: Size) -> Bundle:
    """A picture that may go anywhere, as a bundle that binds no box."""
    return Bundle([], {picture}, Sheet([(size, 0, 0, size.width, size.height, 1)], size.area))


def _take_bundles(
    waiting: list[Bundle], sizes: Mapping[int, Size], rules: Rules
) -> tuple[Sheet, list[Bundle]]:
    """Remove from `waiting`, which has the largest first, the bundles for one page.

    This is first fit, but as every test packs the page anew, bundles are tried in batches, and a
    batch that fails is halved.
    """
    width, height = largest_extent(rules)
    taken = [waiting.pop(0)]
    sheet, pictures = taken[0].sheet, taken[0].pictures
    start = refusals = 0
    largest = batch_area = width * height
    while True:
        free = width * height - sheet.area
        start = bisect_left(waiting, -min(free, largest), start, key=lambda b: -b.sheet.area)
        batch = _batch(waiting, start, min(free, batch_area))
        if not batch:
            return sheet, taken
        together = pictures.union(*(bundle.pictures for bundle in batch))
        fuller = fit(Counter(sizes[picture] for picture in together), rules, thorough=False)
        if fuller is not None:
            sheet, pictures = fuller, together
            taken += batch
            del waiting[start : start + len(batch)]
        elif len(batch) > 1:
            batch_area = sum(bundle.sheet.area for bundle in batch) // 2
        else:
            start += 1
            refusals += 1
            if refusals >= _PATIENCE:
                largest = batch[0].sheet.area // 2


def _batch(waiting: Sequence[Bundle], start: int, area: int) -> Sequence[Bundle]:
    """The bundles from `start` on that stay within an area, but at least one if there is one."""
    for end in range(start, len(waiting)):
        area -= waiting[end].sheet.area
        if area < 0:
            return waiting[start : max(end, start + 1)]
    return waiting[start:]


def _loose_pages(sizes: Mapping[int, Size], rules: Rules, atlas_area: int) -> Iterator[Page]:
    """Pages for pictures that may go anywhere, so that the placer can choose among them."""
    width, height = largest_extent(rules)
    steps = budget(atlas_area, rules) * width * height // max(atlas_area, width * height) // 2
    classes: dict[tuple[int, int], dict[Size, list[int]]] = {}
    for picture in sorted(sizes, key=lambda p: (-sizes[p].area, sizes[p], -p)):
        size = sizes[picture]
        classes.setdefault(_magnitude(size), {}).setdefault(size, []).append(picture)
    while any(classes.values()):
        offer: Stock = Counter()
        for members in classes.values():
            offer.update(_largest(members, 2 * width * height))
        sheet = fit(offer, rules, thorough=True) or fill(offer, rules, steps)
        pictures = []
        for size, count in sheet.stock().items():
            members = classes[_magnitude(size)]
            pictures += [members[size].pop() for _ in range(count)]
            if not members[size]:
                del members[size]
        yield Page(sheet, sorted(pictures), [])


def _magnitude(size: Size) -> tuple[int, int]:
    return size.width.bit_length(), size.height.bit_length()


def _largest(members: Mapping[Size, list[int]], area: int) -> dict[Size, int]:
    """The first sizes of a class, enough to cover an area.

    A page is offered only these, so that its work does not grow with the whole atlas.
    """
    offer: dict[Size, int] = {}
    for size, pictures in members.items():
        if area <= 0 and len(offer) >= _CHOICE:
            break
        offer[size] = len(pictures)
        area -= size.area * len(pictures)
    return offer
