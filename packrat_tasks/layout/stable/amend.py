"""Keeps the valid pins, puts other boxes in free space, and packs the rest on new pages."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

from packrat_tasks.layout.packing import pack, packer_for
from packrat_tasks.layout.records import Box, Layout, LayoutSettings, Place
from packrat_tasks.layout.stable.draft import Draft
from packrat_tasks.layout.stable.free_space import insert, largest_first
from packrat_tasks.layout.stable.pins import pinned

_Groups: TypeAlias = Sequence[Sequence[int]]


def amended(
    boxes: Sequence[Box],
    pins: Sequence[tuple[int, Place]],
    widths: Mapping[int, int],
    groups: _Groups,
    rules: LayoutSettings,
    whole: bool,
) -> Layout:
    """Implements `packing.amend`.

    The result is a fixed point because, when every box is pinned, only a split group can move, and
    only if it fits a page. That does not depend on where any box is.
    """
    draft = pinned(boxes, pins, widths, rules)
    if not draft.places:
        return pack(boxes, groups, rules)
    distinct = [sorted(set(group)) for group in groups]
    if whole and not _split_by_pack(draft, groups):
        for group in distinct:
            _rejoin(draft, group)
    if len(draft.places) < len(boxes):
        _place_the_rest(draft, distinct)
    return draft.layout()


def _fits_a_page(draft: Draft, group: Sequence[int]) -> bool:
    packer = packer_for(draft.rules)
    return packer.fits_one_page([draft.boxes[box] for box in group], draft.rules)


def _is_split(draft: Draft, group: Sequence[int]) -> bool:
    return len(set(draft.pages_of(group))) > 1


def _split_by_pack(draft: Draft, groups: _Groups) -> bool:
    """Whether the draft is `pack`'s own result, with a group that fits a page left split.

    `pack` does that where the group fits only by turns that add area. Its result must be kept, or
    the second bake would differ from the first.
    """
    return (
        len(draft.places) == len(draft.boxes)
        and any(box.may_turn for box in draft.boxes)
        and any(_is_split(draft, group) and _fits_a_page(draft, group) for group in groups)
        and draft.layout().places == pack(draft.boxes, groups, draft.rules).places
    )


def _rejoin(draft: Draft, group: Sequence[int]) -> None:
    """Complete a group on a page that has some of it. Failing that, remove it to be placed again.

    Kept boxes stay where they are if the group fits no page.
    """
    preferred = _most_common(draft.pages_of(group))
    if len(preferred) > 1 and not _fits_a_page(draft, group):
        return
    for page in preferred:
        elsewhere = [box for box in group if draft.pages_of([box]) != [page]]
        before = {box: draft.places[box] for box in elsewhere if box in draft.places}
        for box in before:
            draft.remove(box)
        if insert(draft, elsewhere, [page]):
            return
        for box, place in before.items():
            draft.put(box, place)
    if preferred and _fits_a_page(draft, group):
        for box in group:
            draft.remove(box)


def _place_the_rest(draft: Draft, groups: _Groups) -> None:
    """Place new members of existing groups first, then new groups, then the other boxes."""
    new_groups = [group for group in groups if len(group) > 1 and not draft.pages_of(group)]
    clusters = _clusters(new_groups)
    clustered = {box for cluster in clusters for box in cluster}
    new = (box for box in range(len(draft.boxes)) if box not in draft.places)
    ungrouped = largest_first(draft, (box for box in new if box not in clustered))

    preferred = _preferred_pages(draft, groups)
    for members in clusters + [[box] for box in ungrouped]:
        wanted = dict.fromkeys(page for box in members for page in preferred.get(box, ()))
        for page in wanted:
            if insert(draft, members, [page]):
                break

    left_over: list[int] = []
    memberships = Counter(box for group in new_groups for box in group)
    for cluster in clusters:
        if cluster[0] in draft.places or insert(draft, cluster, _best_pages(draft, cluster)):
            continue
        # Of overlapping groups, `pack` keeps whole those that it can.
        if any(memberships[box] > 1 for box in cluster) or _fits_a_page(draft, cluster):
            left_over += cluster
        else:
            ungrouped += cluster
    _place_ungrouped(draft, ungrouped, left_over)
    _add_pages(draft, sorted(left_over), new_groups)


def _place_ungrouped(draft: Draft, boxes: Iterable[int], left_over: list[int]) -> None:
    """Put boxes anywhere, never repeating a picture. Those that find no room join `left_over`."""
    waiting = {draft.boxes[box].picture for box in left_over}
    pages = sorted(draft.grids)
    too_big: set[tuple[int, int, bool]] = set()  # Pages only fill up, so these never fit.
    for box in largest_first(draft, (box for box in boxes if box not in draft.places)):
        size, picture = draft.boxes[box][:3], draft.boxes[box].picture
        if copies := draft.copies(box):
            draft.put(box, min(copies))
        elif picture in waiting or size in too_big:
            left_over.append(box)
        elif not insert(draft, [box], pages):
            too_big.add(size)
            left_over.append(box)


def _add_pages(draft: Draft, boxes: Sequence[int], new_groups: _Groups) -> None:
    """Pack boxes on new pages. Groups that are not among them are ignored."""
    numbers = {box: number for number, box in enumerate(boxes)}
    groups = [group for group in new_groups if all(box in numbers for box in group)]
    renumbered = [[numbers[box] for box in group] for group in groups]
    draft.append(boxes, pack([draft.boxes[box] for box in boxes], renumbered, draft.rules))

    # `pack` would rather split a group than let turns add area. Here the group comes first.
    earlier: set[int] = set()
    for group in groups:
        if earlier.isdisjoint(group) and _is_split(draft, group) and _fits_a_page(draft, group):
            for box in group:
                draft.remove(box)
            draft.append(group, pack([draft.boxes[box] for box in group], [], draft.rules))
        earlier.update(group)


def _preferred_pages(draft: Draft, groups: _Groups) -> dict[int, list[int]]:
    """For each new box, the pages of its groups' kept members, most members first."""
    preferred: defaultdict[int, list[int]] = defaultdict(list)
    for group in groups:
        if new := [box for box in group if box not in draft.places]:
            pages = _most_common(draft.pages_of(group))
            for box in new:
                preferred[box] += pages
    return preferred


def _best_pages(draft: Draft, boxes: Sequence[int]) -> list[int]:
    """Every page, starting with those that already have the most of these boxes' pictures."""
    shared = Counter(place.page for box in boxes for place in draft.copies(box))
    return sorted(draft.grids, key=lambda page: (-shared[page], page))


def _most_common(pages: Iterable[int]) -> list[int]:
    counts = Counter(pages)
    return sorted(counts, key=lambda page: (-counts[page], page))


def _clusters(groups: _Groups) -> list[list[int]]:
    """The boxes of each set of groups that overlap one another, the earliest set first."""
    owners: dict[int, list[int]] = {}
    for group in groups:
        merged = max((owners[box] for box in group if box in owners), key=len, default=[])
        for box in group:
            if (joining := owners.get(box, [box])) is not merged:
                merged += joining
                owners.update(dict.fromkeys(joining, merged))
    return list({cluster[0]: cluster for cluster in owners.values()}.values())
