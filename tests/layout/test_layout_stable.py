"""What `amend` promises, whatever the earlier layout was."""

from collections import defaultdict
from itertools import combinations
from random import Random
from statistics import mean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.layouts import (
    QUARTER,
    SMALL_PAGES,
    area,
    boxes_of,
    is_whole,
    jobs,
    least_side,
    python,
    scattered,
)

from packrat_tasks.layout.packing import amend, pack
from packrat_tasks.layout.page_size import room
from packrat_tasks.layout.records import Box, Layout, LayoutSettings, Place

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=120)


def at(page, x, y, turned=False):
    return Place(page, x, y, turned)


def widths_of(layout):
    return {number: width for number, (width, _) in enumerate(layout.pages)}


def corners(box, place):
    width, height = (box.height, box.width) if place.turned else (box.width, box.height)
    return place.x, place.y, place.x + width, place.y + height


def collide(one, other, rules):
    """Whether two boxes, each with its place, are too close and do not share a rectangle."""
    if one[1].page != other[1].page or one == other:
        return False
    a, b = corners(*one), corners(*other)
    return all(a[n] < b[n + 2] + rules.padding and b[n] < a[n + 2] + rules.padding for n in (0, 1))


def is_legal(box, place, rules):
    left, top, right, bottom = (side - rules.border for side in corners(box, place))
    width, height = room(rules)
    inside = min(place.page, left, top) >= 0 and right <= width and bottom <= height
    return inside and (box.may_turn or not place.turned)


def holding(boxes, pins, rules):
    """The pins that hold, found the slow way."""
    kept = {}
    for n, place in pins:
        clear = not any(collide((boxes[n], place), (boxes[m], kept[m]), rules) for m in kept)
        if n not in kept and clear and is_legal(boxes[n], place, rules):
            kept[n] = place
    return kept


def fits_a_page(group, boxes, rules):
    members = [boxes[n] for n in sorted(set(group))]
    return len(pack(members, [range(len(members))], rules).pages) == 1


def checked(boxes, pins, widths, rules, groups=(), whole=False):
    """Amend, and check that the result is valid and a fixed point."""
    layout = amend(boxes, pins, widths, groups, rules, whole=whole)
    placed = list(zip(boxes, layout.places, strict=True))
    assert all(is_legal(box, place, rules) for box, place in placed)
    assert not any(collide(one, other, rules) for one, other in combinations(placed, 2))
    pages = defaultdict(list)
    for box, place in placed:
        pages[place.page].append(corners(box, place))
    assert sorted(pages) == list(range(len(layout.pages)))
    for number, (width, height) in enumerate(layout.pages):
        right, bottom = (max(c[n] for c in pages[number]) + rules.border for n in (2, 3))
        assert right <= width == least_side(width, rules) <= rules.max_width
        assert bottom <= height <= rules.max_height
        assert height == (width if rules.square else least_side(bottom, rules))
    own = list(enumerate(layout.places))
    Random(0).shuffle(own)
    assert amend(boxes, own, widths_of(layout), groups, rules, whole=whole) == layout
    return layout


@st.composite
def edits(draw):
    """A job with some places of an earlier layout, among pins and widths that may be nonsense."""
    boxes, rules, groups = draw(jobs())
    random = Random(draw(st.integers(0, 999)))
    earlier = pack(boxes, groups if random.random() < 0.5 else [], rules)
    share = random.choice([0, 0.3, 0.6, 0.9, 1])
    pins = [pin for pin in enumerate(earlier.places) if random.random() < share]
    for _ in range(random.choice([0, 0, 3, 20])):
        page = random.choice([-1, 0, 0, 0, 1, 2, 10**20])
        x, y = (random.choice([random.randint(-2, 40)] * 9 + [10**20]) for _ in "xy")
        pin = random.randrange(len(boxes)), at(page, x, y, random.random() < 0.3)
        pins.insert(random.randint(0, len(pins)), pin)
    widths = random.choice([widths_of(earlier), {}, {0: random.randint(-5, 99), 1: 10**20}])
    return boxes, pins, widths, rules, groups


def disjoint(groups):
    seen = set()
    for group in groups:
        yield [n for n in group if n not in seen]
        seen.update(group)


@seeded
@given(edits())
def test_every_pin_that_holds_is_kept(edit):
    boxes, pins, widths, rules, groups = edit
    layout = checked(*edit)
    kept = holding(boxes, pins, rules)
    if not kept:
        assert layout == pack(boxes, groups, rules)
        return
    numbers = {place.page: layout.places[n].page for n, place in kept.items()}
    assert len(set(numbers.values())) == len(numbers)
    for n, place in kept.items():
        assert layout.places[n] == place._replace(page=numbers[place.page])
    for old, new in numbers.items():
        assert new == old or old >= len(layout.pages)
        assert layout.pages[new][0] >= min(widths.get(old, 0), room(rules)[0] + 2 * rules.border)
    earlier = set()
    for group in groups:
        if group and earlier.isdisjoint(group) and kept.keys().isdisjoint(group):
            assert is_whole(group, layout) or not fits_a_page(group, boxes, rules)
        earlier.update(group)


@seeded
@given(edits())
def test_whole_groups_move_alone(edit):
    boxes, pins, widths, rules, groups = edit
    groups = list(disjoint(groups))
    layout = checked(boxes, pins, widths, rules, groups, whole=True)
    if layout.places != pack(boxes, groups, rules).places:
        for group in groups:
            assert is_whole(group, layout) or not fits_a_page(group, boxes, rules)
    kept = holding(boxes, pins, rules)
    unsettled = {
        n
        for group in groups
        if not kept.keys() >= set(group) or len({kept[n].page for n in group}) > 1
        for n in group
    }
    assert all(layout.places[n][1:] == kept[n][1:] for n in kept.keys() - unsettled)


def test_no_boxes_give_no_pages():
    assert amend([], [], {0: 64}, [], LayoutSettings(), whole=True) == Layout((), ())


@pytest.mark.parametrize("size", [(30, 10), (0, 10)])
def test_a_box_that_does_not_fit_is_refused(size):
    pins = [(0, at(0, 0, 0)), (1, at(0, 0, 10))]
    with pytest.raises(ValueError, match="does not fit a page"):
        amend(boxes_of([QUARTER, size]), pins, {}, [], SMALL_PAGES, whole=False)


@pytest.mark.parametrize(
    ("size", "place", "pages"),
    [
        ((10, 10), at(0, 10, 0), [(40, 20)]),
        ((20, 10), at(0, 0, 20), [(40, 30)]),
        ((5, 45), at(0, 10, 0), [(40, 45)]),
        ((11, 45), at(0, 40, 0), [(51, 45)]),
        ((41, 10), at(0, 0, 20), [(51, 30)]),
        ((60, 45), at(1, 0, 0), [(40, 20), (60, 45)]),
    ],
    ids=["fills", "grows", "grows from a hole", "widens", "widens generously", "opens a page"],
)
def test_a_new_box_disturbs_little(size, place, pages):
    pins = [(0, at(0, 0, 0)), (1, at(0, 20, 0))]
    layout = checked(
        boxes_of([(10, 20), (20, 20), size]), pins, {0: 40}, LayoutSettings(64, 50, padding=0)
    )
    assert (layout.places[2], list(layout.pages)) == (place, pages)


def test_a_small_box_finds_room_after_bigger_ones_found_none():
    pins = [(n, at(n, 0, 0)) for n in range(5)]
    layout = checked(
        boxes_of([(6, 6)] * 10 + [(4, 4)]), pins, {}, LayoutSettings(10, 10, padding=0)
    )
    assert (len(layout.pages), layout.places[-1].page) == (10, 0)


def test_the_smallest_hole_is_taken():
    boxes = boxes_of([QUARTER] * 4)
    pins = [(0, at(0, 0, 0)), (1, at(0, 0, 40)), (2, at(0, 0, 62))]
    assert checked(boxes, pins, {}, LayoutSettings(padding=0)).places[3] == at(0, 0, 50)


def test_a_box_sinks_to_the_foot_of_a_hole_to_lie_in_one_band():
    boxes = boxes_of([(10, 60), QUARTER, QUARTER])
    pins = [(0, at(0, 0, 0)), (1, at(0, 0, 90))]
    assert checked(boxes, pins, {}, LayoutSettings(padding=0)).places[2] == at(0, 0, 80)


def test_the_loser_of_a_collision_falls_back_on_its_next_pin():
    pins = [(0, at(0, 0, 0)), (1, at(0, 5, 5)), (0, at(0, 10, 0)), (1, at(0, 10, 10))]
    layout = checked(boxes_of([QUARTER] * 2), pins, {}, SMALL_PAGES)
    assert layout.places == (at(0, 0, 0), at(0, 10, 10))


def test_equal_pictures_share_unless_pinned_apart():
    pins = [(0, at(0, 0, 0)), (1, at(0, 0, 0)), (2, at(0, 10, 0))]
    layout = checked([Box(*QUARTER, False, 0)] * 4, pins, {}, SMALL_PAGES)
    assert layout.places == (at(0, 0, 0), at(0, 0, 0), at(0, 10, 0), at(0, 0, 0))


def test_the_last_page_takes_the_number_of_an_empty_one():
    pins = [(n, at(page, 0, 0)) for n, page in enumerate([0, 2, 3])]
    layout = checked(boxes_of([QUARTER] * 3), pins, {0: 11, 1: 12, 2: 13, 3: 14}, SMALL_PAGES)
    assert layout.pages == ((11, 10), (14, 10), (13, 10))


def test_a_square_page_does_not_shrink():
    layout = checked(boxes_of([QUARTER]), [(0, at(0, 0, 0))], {0: 50}, LayoutSettings(square=True))
    assert layout.pages == ((50, 50),)


FULL_PAGE = [(n, at(0, n % 2 * 10, n // 2 * 10)) for n in range(4)]


def test_a_new_member_joins_its_group_even_if_that_repeats_a_picture():
    boxes = [Box(*QUARTER, False, picture) for picture in (0, 1, 0)]
    pins = [(0, at(0, 0, 0)), (1, at(1, 0, 0))]
    assert checked(boxes, pins, {}, SMALL_PAGES, [[1, 2]]).places[2] == at(1, 0, 10)


@pytest.mark.parametrize(("whole", "pages"), [(False, [0, 0, 0, 0, 1]), (True, [0, 0, 1, 1, 1])])
def test_a_group_that_outgrows_its_page_moves_only_to_be_whole(whole, pages):
    layout = checked(boxes_of([QUARTER] * 5), FULL_PAGE, {}, SMALL_PAGES, [[2, 3, 4]], whole)
    assert [place.page for place in layout.places] == pages


def test_only_the_strays_of_a_split_group_move():
    pins = [*FULL_PAGE[:3], (3, at(1, 0, 0))]
    layout = checked(boxes_of([QUARTER] * 4), pins, {}, SMALL_PAGES, [[1, 2, 3]], whole=True)
    assert list(enumerate(layout.places)) == FULL_PAGE


def test_a_group_too_big_for_a_page_stays_put():
    layout = checked(boxes_of([QUARTER] * 5), FULL_PAGE, {}, SMALL_PAGES, [range(5)], whole=True)
    assert list(enumerate(layout.places))[:4] == FULL_PAGE


def fullest_after_edits(seed):
    """The most that the boxes ever covered, over the last page's area."""
    sizes, random, rules = (
        iter(scattered(500, 8, 64, seed)),
        Random(1).random,
        LayoutSettings(padding=0),
    )
    boxes = boxes_of([next(sizes) for _ in range(150)])
    layout, most = pack(boxes, [], rules), 0
    for picture in range(150, 450):
        kept = list(zip(boxes, layout.places, strict=True))
        if picture % 3:  # An addition, a resizing and a removal take turns.
            del kept[int(random() * len(kept))]
        boxes = [box for box, _ in kept]
        if picture % 3 < 2:
            boxes.append(Box(*next(sizes), False, picture))
        pins = [(n, place) for n, (_, place) in enumerate(kept)]
        layout = amend(boxes, pins, widths_of(layout), [], rules, whole=False)
        most = max(most, sum(box.width * box.height for box in boxes))
    return most / area(layout)


def test_pages_stay_compact_over_hundreds_of_edits():
    """Nothing moves, so a page stays as large as its contents once needed it to be."""
    # Over 40 seeds the mean is 0.73, and that of six varies by about 0.012.
    assert mean(map(fullest_after_edits, range(6))) > 0.7


def test_another_process_finds_the_same_layout():
    boxes, rules = boxes_of(scattered(90, 8, 64), may_turn=True), LayoutSettings(200, 256)
    job = boxes, list(enumerate(pack(boxes, [], rules).places))[::2], {}, [[1, 2, 3], [5, 7]], rules
    assert python(f"print(amend(*{job}, whole=True))", 1).strip() == str(amend(*job, whole=True))
