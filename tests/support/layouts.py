"""Boxes, rules and measures for the tests of packing."""

import os
import subprocess
import sys
from random import Random

from hypothesis import assume
from hypothesis import strategies as st

from packrat_tasks.layout.page_size import room
from packrat_tasks.layout.records import Box, LayoutSettings

# Four of these fill a page.
QUARTER, SMALL_PAGES = (10, 10), LayoutSettings(20, 20, padding=0)


def area(layout):
    return sum(width * height for width, height in layout.pages)


def boxes_of(sizes, may_turn=False):
    return [Box(width, height, may_turn, n) for n, (width, height) in enumerate(sizes)]


def scattered(count, least, most, seed=0):
    """Random sizes, the same on every Python."""
    random = Random(seed).random
    sides = [least + int(random() * (most - least + 1)) for _ in range(2 * count)]
    return list(zip(sides[::2], sides[1::2], strict=True))


def is_whole(group, layout):
    return len({layout.places[box].page for box in group}) <= 1


def least_side(needed, rules):
    """The least legal side of a page, found the slow way."""
    side = needed
    while side % rules.multiple_of or (rules.power_of_two and side.bit_count() > 1):
        side += 1
    return side


@st.composite
def jobs(draw):
    """Boxes that fit their rules, and groups of them."""
    power_of_two = draw(st.booleans())
    rules = LayoutSettings(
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


def python(code, hash_seed=0):
    environment = {**os.environ, "PYTHONHASHSEED": str(hash_seed)}
    code = f"import sys; from packrat_tasks.layout.packing import *; {code}"
    return subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
