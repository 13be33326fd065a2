"""What `pack` and `room` promise, under every combination of rules."""

from collections import Counter, defaultdict
from itertools import combinations

import pytest
import rectpack
from hypothesis import given, settings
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

from packrat_tasks.layout import PACKERS, Packer
from packrat_tasks.layout.packing import amend, pack
from packrat_tasks.layout.page_size import could_fit_within, room
from packrat_tasks.layout.records import Box, Layout, LayoutSettings, Place
from packrat_tasks.layout.search import methods
from packrat_tasks.layout.search.packing import Size

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)


def occupancy(boxes, layout):
    return sum(box.width * box.height for box in boxes) / area(layout)


def checked(boxes, rules, groups=()):
    """Pack, and check everything that holds for any input."""
    layout = pack(boxes, groups, rules)
    pages = defaultdict(dict)
    for box, place in zip(boxes, layout.places, strict=True):
        assert box.may_turn or not place.turned
        width, height = (box.height, box.width) if place.turned else (box.width, box.height)
        rectangle = (place.x, place.y, place.x + width, place.y + height)
        assert pages[place.page].setdefault(box.picture, rectangle) == rectangle
    assert sorted(pages) == list(range(len(layout.pages)))
    for number, size in enumerate(layout.pages):
        check_page(size, sorted(pages[number].values()), rules)
    needed = {
        (boxes[box].picture, layout.places[box].page)
        for group in groups
        if is_whole(group, layout)
        for box in group
    }
    for first, second in combinations(pages, 2):
        for picture in pages[first].keys() & pages[second].keys():
            assert {(picture, first), (picture, second)} <= needed
    return layout


def check_page(size, rectangles, rules):
    lefts, tops, rights, bottoms = zip(*rectangles, strict=True)
    assert min(*lefts, *tops) >= rules.border
    sides = [least_side(max(ends) + rules.border, rules) for ends in (rights, bottoms)]
    assert list(size) == ([max(sides)] * 2 if rules.square else sides)
    assert size[0] <= rules.max_width
    assert size[1] <= rules.max_height
    for n, (_, top, right, bottom) in enumerate(rectangles):
        for other in rectangles[n + 1 :]:
            if other[0] >= right + rules.padding:
                break
            assert other[1] >= bottom + rules.padding or top >= other[3] + rules.padding


@seeded
@given(jobs())
def test_every_layout_obeys_the_rules(job):
    checked(*job)


@seeded
@given(jobs())
def test_turning_never_costs_pages_or_area(job):
    boxes, rules, groups = job
    width, height = room(rules)
    boxes = [
        box if box.width <= width and box.height <= height else Box(box.height, box.width, *box[2:])
        for box in boxes
    ]
    turning = pack(boxes, groups, rules)
    upright = pack([box._replace(may_turn=False) for box in boxes], groups, rules)
    assert len(turning.pages) <= len(upright.pages)
    assert area(turning) <= area(upright)


@seeded
@given(jobs())
def test_a_group_that_fits_a_page_is_whole_unless_an_earlier_one_overlaps_it(job):
    boxes, rules, groups = job
    width, height = room(rules)
    boxes = [box._replace(may_turn=box.width > width or box.height > height) for box in boxes]
    layout = pack(boxes, groups, rules)
    earlier = set()
    for group in groups:
        if earlier.isdisjoint(group) and len(pack([boxes[n] for n in group], [], rules).pages) == 1:
            assert is_whole(group, layout)
        earlier.update(group)


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        (LayoutSettings(), (2048, 2048)),
        (LayoutSettings(100, 70, padding=9, border=3), (94, 64)),
        (LayoutSettings(100, 70, power_of_two=True), (64, 64)),
        (LayoutSettings(100, 70, square=True, multiple_of=8, border=1), (62, 62)),
        (LayoutSettings(100, 6, multiple_of=8), (96, 0)),
        (LayoutSettings(power_of_two=True, multiple_of=3), (0, 0)),
        (LayoutSettings(4, 4, border=3), (-2, -2)),
    ],
)
def test_room(rules, expected):
    assert room(rules) == expected


def test_no_boxes_give_no_pages():
    assert pack([], [], LayoutSettings()) == Layout((), ())


def test_a_box_needs_no_padding_at_the_edge():
    layout = pack(boxes_of([(62, 30)]), [], LayoutSettings(64, 32, padding=5, border=1))
    assert layout == Layout(((64, 32),), (Place(0, 1, 1, False),))


def test_a_box_that_fits_only_turned_is_turned():
    assert checked(boxes_of([(10, 60)], may_turn=True), LayoutSettings(64, 32)).places[0].turned


def test_a_box_that_does_not_fit_is_refused():
    with pytest.raises(ValueError, match="10x60 does not fit a page with room for 64x32"):
        pack(boxes_of([(10, 60)]), [], LayoutSettings(64, 32))


def test_nothing_is_turned_for_no_gain():
    layout = checked(boxes_of([(10, 20)] * 8, may_turn=True), LayoutSettings(padding=0))
    assert not any(place.turned for place in layout.places)


def test_turning_can_save_a_page():
    sizes, rules = [(60, 30), (30, 60)], LayoutSettings(64, 64, padding=0)
    assert len(checked(boxes_of(sizes), rules).pages) == 2
    assert len(checked(boxes_of(sizes, may_turn=True), rules).pages) == 1


def test_turning_does_not_save_a_page_at_the_cost_of_area():
    """On one page these two would need padding between them."""
    layout = checked(
        boxes_of([(60, 30), (30, 60)], may_turn=True), LayoutSettings(64, 64, padding=2)
    )
    assert area(layout) == 2 * 60 * 30


@pytest.mark.parametrize("count", [20, 64, 97, 400])
def test_equal_tiles_do_not_make_a_strip(count):
    """A strip has the least area, as it needs the least padding."""
    (page,) = checked(boxes_of([(16, 16)] * count), LayoutSettings()).pages
    assert max(page) <= 6 * min(page)


@pytest.mark.parametrize("side", [6, 10, 12, 30])
def test_of_equal_areas_the_square_is_chosen(side):
    assert pack(boxes_of([(16, 16)] * side**2), [], LayoutSettings(padding=0)).pages == (
        (16 * side,) * 2,
    )


@pytest.mark.parametrize("seed", [0, 1, 3])
def test_a_page_with_turns_stands_on_its_short_side(seed):
    sizes = [
        (w * 4, h) if n % 2 else (w, h * 4) for n, (w, h) in enumerate(scattered(9, 8, 30, seed))
    ]
    layout = checked(boxes_of(sizes, may_turn=True), LayoutSettings())
    assert any(place.turned for place in layout.places)
    assert all(width <= height for width, height in layout.pages)


@pytest.mark.trial
@pytest.mark.parametrize("may_turn", [False, True])
def test_a_large_atlas_takes_the_fewest_pages(may_turn):
    assert len(pack(boxes_of(scattered(20_000, 4, 40), may_turn), [], LayoutSettings()).pages) == 3


def test_best_beats_normal():
    boxes = boxes_of(scattered(10, 5, 60))
    assert area(checked(boxes, LayoutSettings(effort="best"))) < area(
        pack(boxes, [], LayoutSettings())
    )


def test_small_boxes_fill_the_pages_that_big_ones_need_anyway():
    boxes = boxes_of([(256, 256)] * 6 + scattered(300, 10, 50))
    layout = checked(boxes, LayoutSettings(512, 512))
    assert len(layout.pages) == 6
    assert occupancy(boxes, layout) > 0.92


@pytest.mark.parametrize(
    ("groups", "whole"),
    [
        ([[0, 2, 4, 6], [1, 3, 5, 7]], [True, True]),
        ([[0, 7], [7, 3], [3, 5]], [True, True, True]),
        ([[0, 1, 2, 3, 4, 5], [0, 5], [1, 4, 7]], [False, True, True]),
        ([[0, 1, 2], [2, 3, 4], [4, 5, 6], [0, 7]], [True, False, True, True]),
    ],
    ids=["apart", "overlapping", "nested in one too big", "earlier first"],
)
def test_groups(groups, whole):
    layout = checked(boxes_of([QUARTER] * 8), SMALL_PAGES, groups)
    assert [is_whole(group, layout) for group in groups] == whole
    assert len(layout.pages) == 2


@pytest.mark.parametrize(
    ("pictures", "copies"), [([0, 1, 2, 0, 3, 4, 5], 2), ([0, 1, 2, 0, 1, 3, 4], 1)]
)
def test_a_picture_is_repeated_only_to_keep_a_group_whole(pictures, copies):
    groups = [[0, 1, 2], [3, 4, 5]]
    layout = checked([Box(*QUARTER, False, n) for n in pictures], SMALL_PAGES, groups)
    assert all(is_whole(group, layout) for group in groups)
    assert len({layout.places[0], layout.places[3]}) == copies


def test_a_long_chain_of_groups_breaks_about_once_a_page():
    groups = [[n, n + 1] for n in range(1999)]
    layout = checked(
        boxes_of(scattered(2000, 4, 16)), LayoutSettings(128, 128, effort="fast"), groups
    )
    assert sum(not is_whole(group, layout) for group in groups) <= len(layout.pages) + 2


@pytest.mark.parametrize(
    ("sizes", "may_turn", "rules", "least"),
    [
        (scattered(20, 8, 64), False, LayoutSettings(), 0.94),
        (scattered(200, 8, 64), False, LayoutSettings(), 0.975),
        (scattered(200, 8, 64), True, LayoutSettings(), 0.98),
        (scattered(200, 8, 64), False, LayoutSettings(effort="fast"), 0.95),
        (scattered(200, 8, 64), False, LayoutSettings(square=True), 0.97),
        (scattered(200, 8, 64), False, LayoutSettings(packer="rectpack"), 0.92),
        (scattered(5, 200, 400) + scattered(150, 8, 60), False, LayoutSettings(), 0.97),
        (scattered(600, 20, 120), True, LayoutSettings(512, 512), 0.97),
        (scattered(2000, 14, 18), True, LayoutSettings(packer="rectpack", effort="fast"), 0.97),
        (scattered(20_000, 2, 10), False, LayoutSettings(), 0.995),
    ],
)
def test_pages_are_this_full(sizes, may_turn, rules, least):
    boxes = boxes_of(sizes, may_turn)
    layout = pack(boxes, [], rules._replace(padding=0))
    assert occupancy(boxes, layout) >= least


def test_many_groups_waste_few_pages():
    boxes = boxes_of(scattered(1500, 16, 64))
    groups = [range(n, n + 6) for n in range(0, 1500, 6)]
    layout = checked(boxes, LayoutSettings(512, 512, padding=0), groups)
    assert all(is_whole(group, layout) for group in groups)
    assert len(layout.pages) == 10


@pytest.mark.parametrize(("count", "seed", "area_by_skylines"), [(8, 38, 8640), (10, 14, 12138)])
def test_rectpack_beats_the_skyline_placers_on_some_small_sets(count, seed, area_by_skylines):
    assert (
        area(checked(boxes_of(scattered(count, 5, 60, seed)), LayoutSettings())) < area_by_skylines
    )


def test_packer_rectpack_uses_nothing_else():
    for phase in methods.phases(
        Counter({Size(8, 8, False): 5}), 10**6, LayoutSettings(packer="rectpack")
    ):
        assert all(hasattr(rectpack, method.placer.__name__) for method in phase.methods)


def test_another_process_finds_the_same_layout():
    job = (
        boxes_of(scattered(90, 8, 64), may_turn=True),
        [[1, 2, 3], [3, 50]],
        LayoutSettings(200, 256),
    )
    assert python(f"print(pack(*{job}))", hash_seed=1).strip() == str(pack(*job))


def test_importing_loads_no_search():
    modules = python("room(LayoutSettings()); print(*sys.modules)").split()
    assert not {"packrat_tasks.layout.search", "rectpack", "numpy"} & set(modules)


def test_boxes_of_one_size_lie_in_reading_order():
    boxes = [Box(10 + n % 3, 20, True, n) for n in range(90)]
    places = pack(boxes, [], LayoutSettings()).places
    for size in range(3):
        corners = [(at.y, at.x) for at in places[size::3]]
        assert corners == sorted(corners)


@pytest.mark.parametrize("count", [4, 5, 7])
def test_best_effort_lays_equal_boxes_in_a_row_even_if_the_page_is_then_wide(count):
    boxes = [Box(37, 10, True, 0), *(Box(10, 37, True, n) for n in range(1, count))]
    layout = checked(boxes, LayoutSettings(effort="best", padding=0))
    assert layout.pages == ((10 * count, 37),)
    assert {at.y for at in layout.places} == {0}


@seeded
@given(jobs())
def test_the_bound_on_a_lone_page_never_rules_out_a_real_layout(job):
    boxes, rules, groups = job
    layout = pack(boxes, groups, rules)
    assert len(layout.pages) != 1 or could_fit_within(area(layout) + 1, boxes, rules)


def test_a_power_of_two_over_half_full_cannot_shrink():
    boxes, rules = [Box(30, 30, False, n) for n in range(40)], LayoutSettings(power_of_two=True)
    assert not could_fit_within(256 * 256, boxes, rules)
    assert could_fit_within(256 * 256, boxes[:20], rules)


COLUMN_PACKER = """
from packrat_tasks.layout.records import Layout
from packrat_tasks.layout.records import Place

def pack(boxes, groups, rules):
    places = tuple(Place(0, 0, 10 * n, False) for n in range(len(boxes)))
    return Layout(((10, 10 * len(boxes)),), places)
"""


def test_a_packer_is_one_module_and_one_row(tmp_path, monkeypatch):
    (tmp_path / "column_packer.py").write_text(COLUMN_PACKER)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(PACKERS, "column", Packer("column_packer", "stacks the boxes"))
    boxes, rules = boxes_of([QUARTER] * 4), LayoutSettings(packer="column")
    layout = pack(boxes, [], rules)
    assert layout.pages == ((10, 40),)
    # It does not support stable layouts, so earlier places are ignored.
    assert amend(boxes, [(0, Place(0, 50, 0, False))], {0: 60}, [], rules, whole=False) == layout
    with pytest.raises(ValueError, match="does not fit a page"):
        pack(boxes, [], rules._replace(max_width=8))
