"""What `pack` and `room` promise, under every combination of rules."""

from collections import defaultdict
from itertools import combinations

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from packrat_tasks.layout import Box, Rules, pack, room

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)


def area(layout):
    return sum(width * height for width, height in layout.pages)


def is_whole(group, layout):
    return len({layout.places[box].page for box in group}) <= 1


def least_side(needed, rules):
    """The least legal side of a page, found the slow way."""
    side = needed
    while side % rules.multiple_of or (rules.power_of_two and side.bit_count() > 1):
        side += 1
    return side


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


@st.composite
def jobs(draw):
    """Boxes that fit their rules, and groups of them."""
    power_of_two = draw(st.booleans())
    rules = Rules(
        max_width=draw(st.integers(8, 90)),
        max_height=draw(st.integers(8, 90)),
        padding=draw(st.integers(0, 5)),
        border=draw(st.integers(0, 3)),
        power_of_two=power_of_two,
        square=draw(st.booleans()),
        multiple_of=draw(st.sampled_from([1, 1, 4] if power_of_two else [1, 1, 4, 7])),
        effort="fast",
        packer=draw(st.sampled_from(["auto", "auto", "rectpack"])),
    )
    width, height = room(rules)
    assume(min(width, height) > 0)
    shrink = draw(st.integers(1, 3))
    sides = [st.integers(1, max(1, side // shrink)) for side in (width, height)]
    shapes = draw(st.lists(st.tuples(*sides, st.booleans()), min_size=1, max_size=20))
    pictures = [
        Box(h, w, True, n) if may_turn and n % 2 else Box(w, h, may_turn, n)
        for n, (w, h, may_turn) in enumerate(shapes)
    ]
    boxes = pictures + draw(st.lists(st.sampled_from(pictures), max_size=6))
    groups = draw(st.lists(st.lists(st.integers(0, len(boxes) - 1), max_size=5), max_size=6))
    return boxes, rules, groups


@seeded
@given(jobs())
def test_every_layout_obeys_the_rules(job):
    checked(*job)
