"""`align`: sprites start on multiples of it, and their cells share no square of that size."""

import json

import numpy as np
import pytest
from support.game import covered, margin, noise

from packrat_tasks.layout.packing import amend, pack
from packrat_tasks.layout.records import Box, LayoutSettings

SIZES = [(3 + n * 7 % 23, 2 + n * 11 % 29) for n in range(14)]


def draw(game):
    art = {f"s{chr(97 + n)}": margin(noise(n, *size), n % 3, n % 2) for n, size in enumerate(SIZES)}
    for name, pixels in art.items():
        game.draw(name, pixels)
    return art


def assert_aligned(baked, art, align, padding=2, extrude=0, border=0):
    taken = [np.zeros((h // align + 9, w // align + 9), int) for w, h in baked.sizes]
    for name, record in baked.records.items():
        (x, y, w, h), page = covered(record), baked.page_of[name]
        assert np.array_equal(baked[name], art[name])
        assert x % align == y % align == 0
        assert min(x, y) - extrude >= border
        assert (np.subtract(baked.sizes[page], (x + w, y + h)) >= extrude + border).all()
        left, top = (x - extrude) // align, (y - extrude) // align
        right, bottom = (-(-(end + extrude + padding) // align) for end in (x + w, y + h))
        taken[page][top:bottom, left:right] += 1
    assert max(squares.max() for squares in taken) == 1


@pytest.mark.parametrize(
    "more",
    [
        {"align": 4},
        {"align": 8, "rotate": True, "max_size": [70, 45], "border": 1},
        {"align": 3, "packer": "rectpack", "extrude": 1, "padding": 0, "power_of_two": True},
        {"align": 4, "packer": "grid", "extrude": 2, "border": 3, "padding": 1},
    ],
)
def test_cells_start_and_end_on_multiples(game, more):
    art = draw(game)
    gaps = {key: more[key] for key in ("align", "padding", "extrude", "border") if key in more}
    assert_aligned(game.bake(effort="fast", **more), art, **gaps)


@pytest.mark.parametrize("seed", range(6))
def test_a_box_that_is_put_against_a_far_edge_is_aligned_too(seed):
    sizes = np.random.default_rng(seed).integers(1, 9, (16, 2)).tolist()
    boxes = [Box(3 * width, 3 * height, True, n) for n, (width, height) in enumerate(sizes)]
    rules = LayoutSettings(92, 74, 0, 3, multiple_of=4, effort="fast", align=3)
    layout = pack(boxes, [], rules)
    assert all(place.x % 3 == place.y % 3 == 0 for place in layout.places)
    widths = dict(enumerate(width for width, _ in layout.pages))
    assert amend(boxes, [*enumerate(layout.places)], widths, [], rules, whole=False) == layout


def test_a_stable_layout_becomes_aligned_and_then_stays(game):
    art, settings = draw(game), {"stable": True, "extrude": 1, "rotate": True, "effort": "fast"}
    game.bake(**settings)
    before = game.bake(align=4, **settings)
    assert_aligned(before, art, 4, extrude=1)
    for n in range(4):
        art[f"new{chr(97 + n)}"] = noise(50 + n, 5 + 9 * n, 3 + n)
        game.draw(f"new{chr(97 + n)}", art[f"new{chr(97 + n)}"])
    after = game.bake(align=4, **settings)
    assert_aligned(after, art, 4, extrude=1)
    assert before.records.items() <= after.records.items()
    game.assert_equals_clean_build()


@pytest.mark.parametrize("size", [(31, 9), (9, 31)])
def test_a_sprite_as_long_as_its_page_still_fits(game, size):
    art = {"long": noise(0, *size), "dot": noise(1, 3, 3)}
    for name, pixels in art.items():
        game.draw(name, pixels)
    assert_aligned(game.bake(align=8, max_size=[31, 24], rotate=True), art, 8)


def test_each_variant_has_its_own(game):
    art = draw(game)
    game.configure(
        '[atlas.a]\nsources = "art"\neffort = "fast"\n'
        'variants = [{ name = "-x", align = 16 }, { name = "-y", align = 5 }]'
    )
    game.doit()
    assert_aligned(game.read("a-x"), art, 16)
    assert_aligned(game.read("a-y"), art, 5)


def test_a_tileset_describes_its_aligned_cells_or_is_refused(game):
    for name in "ab":
        game.draw(name, noise(ord(name), 10, 14))
    settings = {"formats": ["tiled", "json-array"], "columns": 2, "extrude": 1}
    baked = game.bake(align=4, **settings)
    tileset = json.loads((game.out / "a.tsj").read_text())
    start, step = tileset["margin"], tileset["tilewidth"] + tileset["spacing"]
    assert [covered(baked.records[n])[:2] for n in "ab"] == [(start, start), (start + step, start)]
    game.set(align=8, **settings)
    (error,) = game.doit(fails=True).errors
    assert "different gaps" in error
