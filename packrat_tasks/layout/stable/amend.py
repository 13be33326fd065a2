"""The outline of `amend`: keep what holds, find room for the rest, and pack what is left over."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

from packrat_tasks.layout import pack
from packrat_tasks.layout.page_size import fits, room
from packrat_tasks.layout.records import Box, Layout, Place, Rules
from packrat_tasks.layout.search import fits_one_page
from packrat_tasks.layout.stable.draft import Draft
from packrat_tasks.layout.stable.free_space import largest_first, settle
from packrat_tasks.layout.stable.pins import pinned

_Groups: TypeAlias = Sequence[Sequence[int]]


def amended(
    boxes: Sequence[Box],
    pins: Sequence[tuple[int, Place]],
    widths: Mapping[int, int],
    groups: _Groups,
    rules: Rules,
    whole: bool,
) -> Layout:
    """Do what `amend` promises.

    The result is a fixed point because, when every box is pinned, only a split group can move, and
    only if it fits a page. That verdict never depends on where anything lies.
    """
    board = pinned(boxes, pins, widths, rules)
    if not board.places or not _all_fit(boxes, rules):
        return pack(boxes, groups, rules)  # Which has the words for a box that does not fit.
    distinct = [sorted(set(group)) for group in groups]
    if whole and not _split_by_pack(board, groups):
        for group in distinct:
            _reunite(board, group)
    if len(board.places) < len(boxes):
        _place_the_rest(board, distinct)
    return board.layout()


def _all_fit(boxes: Sequence[Box], rules: Rules) -> bool:
    most = room(rules)
    return all(fits(width, height, may_turn, most) for width, height, may_turn, _ in boxes)


def _fits_a_page(board: Draft, group: Sequence[int]) -> bool:
    return fits_one_page([board.boxes[box] for box in group], board.rules)


def _is_split(board: Draft, group: Sequence[int]) -> bool:
    return len(set(board.pages_of(group))) > 1


def _split_by_pack(board: Draft, groups: _Groups) -> bool:
    """Whether the board is `pack`'s own result, with a group that fits a page left split.

    `pack` does that where the group fits only by turns that add area. Its result has to stand, or
    the second bake would differ from the first.
    """
    return (
        len(board.places) == len(board.boxes)
        and any(box.may_turn for box in board.boxes)
        and any(_is_split(board, group) and _fits_a_page(board, group) for group in groups)
        and board.layout().places == pack(board.boxes, groups, board.rules).places
    )


def _reunite(board: Draft, group: Sequence[int]) -> None:
    """Complete a group on a page that has some of it. Failing that, lift it to be placed anew.

    Kept boxes stay where they are if the group fits no page.
    """
    homes = _commonest(board.pages_of(group))
    if len(homes) > 1 and not _fits_a_page(board, group):
        return
    for home in homes:
        away = [box for box in group if board.pages_of([box]) != [home]]
        before = {box: board.places[box] for box in away if box in board.places}
        for box in before:
            board.lift(box)
        if settle(board, away, [home]):
            return
        for box, place in before.items():
            board.put(box, place)
    if homes and _fits_a_page(board, group):
        for box in group:
            board.lift(box)


def _place_the_rest(board: Draft, groups: _Groups) -> None:
    """Boxes that want a certain page go first, then new groups, then boxes that go anywhere."""
    new_groups = [group for group in groups if len(group) > 1 and not board.pages_of(group)]
    clusters = _clusters(new_groups)
    clustered = {box for cluster in clusters for box in cluster}
    new = (box for box in range(len(board.boxes)) if box not in board.places)
    loose = largest_first(board, (box for box in new if box not in clustered))

    homes = _homes(board, groups)
    for members in clusters + [[box] for box in loose]:
        wanted = dict.fromkeys(page for box in members for page in homes.get(box, ()))
        for page in wanted:
            if settle(board, members, [page]):
                break

    left_over: list[int] = []
    memberships = Counter(box for group in new_groups for box in group)
    for cluster in clusters:
        if cluster[0] in board.places or settle(board, cluster, _by_likeness(board, cluster)):
            continue
        # Of overlapping groups, `pack` keeps whole those that it can.
        if any(memberships[box] > 1 for box in cluster) or _fits_a_page(board, cluster):
            left_over += cluster
        else:
            loose += cluster
    _place_loose(board, loose, left_over)
    _open_pages(board, sorted(left_over), new_groups)


def _place_loose(board: Draft, boxes: Iterable[int], left_over: list[int]) -> None:
    """Put boxes anywhere, never repeating a picture. Those that find no room join `left_over`."""
    waiting = {board.boxes[box].picture for box in left_over}
    pages = sorted(board.grids)
    hopeless: set[tuple[int, int, bool]] = set()  # Pages only fill up, so these never fit.
    for box in largest_first(board, (box for box in boxes if box not in board.places)):
        size, picture = board.boxes[box][:3], board.boxes[box].picture
        if copies := board.copies(box):
            board.put(box, min(copies))
        elif picture in waiting or size in hopeless:
            left_over.append(box)
        elif not settle(board, [box], pages):
            hopeless.add(size)
            left_over.append(box)


def _open_pages(board: Draft, boxes: Sequence[int], new_groups: _Groups) -> None:
    """Pack boxes on new pages. Groups that are not among them are ignored."""
    numbers = {box: number for number, box in enumerate(boxes)}
    groups = [group for group in new_groups if all(box in numbers for box in group)]
    renumbered = [[numbers[box] for box in group] for group in groups]
    board.append(boxes, pack([board.boxes[box] for box in boxes], renumbered, board.rules))

    # `pack` would rather split a group than let turns add area. Here the group comes first.
    earlier: set[int] = set()
    for group in groups:
        if earlier.isdisjoint(group) and _is_split(board, group) and _fits_a_page(board, group):
            for box in group:
                board.lift(box)
            board.append(group, pack([board.boxes[box] for box in group], [], board.rules))
        earlier.update(group)


def _homes(board: Draft, groups: _Groups) -> dict[int, list[int]]:
    """For each new box, the pages of its groups' kept members, the most wanted first."""
    homes: defaultdict[int, list[int]] = defaultdict(list)
    for group in groups:
        if new := [box for box in group if box not in board.places]:
            pages = _commonest(board.pages_of(group))
            for box in new:
                homes[box] += pages
    return homes


def _by_likeness(board: Draft, boxes: Sequence[int]) -> list[int]:
    """Every page, starting with those that already have the most of these boxes' pictures."""
    shared = Counter(place.page for box in boxes for place in board.copies(box))
    return sorted(board.grids, key=lambda page: (-shared[page], page))


def _commonest(pages: Iterable[int]) -> list[int]:
    counts = Counter(pages)
    return sorted(counts, key=lambda page: (-counts[page], page))


def _clusters(groups: _Groups) -> list[list[int]]:
    """The boxes of each set of groups that overlap one another, the earliest set first."""
    owners: dict[int, list[int]] = {}
    for group in groups:
        host = max((owners[box] for box in group if box in owners), key=len, default=[])
        for box in group:
            if (guests := owners.get(box, [box])) is not host:
                host += guests
                owners.update(dict.fromkeys(guests, host))
    return list({cluster[0]: cluster for cluster in owners.values()}.values())
