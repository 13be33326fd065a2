"""What the default settings put around sprites, for filtering to find."""

import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.game import ATLAS, Game, cleared, covered, flat, margin, noise, rgba

RED = (255, 0, 0, 255)
BARE = {"extrude": 0, "alpha": "clear"}


def with_surroundings(baked, name):
    """A sprite as it lies on its page, upright, with one more pixel all round."""
    record = baked.records[name]
    x, y, w, h = covered(record)
    part = baked.pages[baked.page_of[name]][y - 1 : y + h + 1, x - 1 : x + w + 1]
    return np.rot90(part) if record["rotated"] else part


@settings(max_examples=25)
@given(
    st.lists(
        st.tuples(*[st.integers(1, 70)] * 2, *[st.integers(0, 1)] * 4), min_size=1, max_size=8
    ),
    st.fixed_dictionaries(
        {
            "padding": st.integers(2, 5),
            "alpha": st.sampled_from(["auto", "clear", "bleed"]),
            "max_size": st.sampled_from([[80, 200], [200, 80]]),
            **dict.fromkeys(["trim", "rotate"], st.booleans()),
        }
    ),
)
def test_a_filter_finds_around_a_sprite_what_it_would_in_the_loose_file(shapes, chosen):
    sources = {}
    for n, (width, height, *margins) in enumerate(shapes):
        pixels = noise(n, width, height)
        pixels[1::2, 1::3, 3] = 0 if n % 2 else 90
        sources[f"s{n}x"] = margin(pixels, *margins)
    with tempfile.TemporaryDirectory() as folder:
        game = Game(Path(folder) / "game")
        for name, pixels in sources.items():
            game.draw(name, pixels)
        baked, bare = game.bake(border=1, **chosen), game.bake(border=1, **chosen | BARE)

    assert baked.sheets == bare.sheets
    for name, pixels in sources.items():
        x, y, w, h = (baked.records[name]["spriteSourceSize"][key] for key in "xywh")
        clamped = np.pad(pixels, ((1, 1), (1, 1), (0, 0)), "edge")[y : y + h + 2, x : x + w + 2]
        assert np.array_equal(cleared(with_surroundings(baked, name)), cleared(clamped))


@pytest.mark.parametrize("more", [{}, {"extrude": 0}, {"trim": False}, {"image": "png8"}])
def test_a_clear_pixel_takes_the_colour_of_one_that_it_touches(game, more):
    for n in range(4):
        pixels = noise(n, 9, 70) & 0xC0
        pixels[..., 3] = np.where(noise(n + 9, 9, 70)[..., 0] < 40, 255, 0)
        game.draw(f"s{n}x", margin(pixels | np.uint8([1, 1, 1, 0]), 2, 2, 2, 2))
    baked = game.bake(border=1, **more)
    for name in baked.names:
        part = np.pad(with_surroundings(baked, name), ((1, 1), (1, 1), (0, 0)))
        for y, x in np.argwhere(part[1:-1, 1:-1, 3] == 0) + 1:
            near = part[y - 1 : y + 2, x - 1 : x + 2].reshape(-1, 4)
            colours = near[near[:, 3] > 0, :3].tolist() or [[0, 0, 0]]
            assert part[y, x, :3].tolist() in colours


def test_where_aliases_disagree_the_edge_is_repeated(game):
    game.draw("tile", flat(RED))
    game.draw("crate", margin(flat(RED), 1, 1, 1, 1))
    baked = game.bake(border=1)
    assert covered(baked.records["tile"]) == covered(baked.records["crate"])
    assert (with_surroundings(baked, "crate") == RED).all()


def test_a_margin_that_appears_changes_the_page_though_the_trimmed_pixels_stay(game):
    for pixels in (flat(RED), margin(flat(RED), left=1)):
        game.draw("s", pixels)
        left = with_surroundings(game.bake(border=1), "s")[:, 0, 3]
        assert set(left) == {255 * (pixels.shape[1] == 4)}


def test_a_rule_can_turn_extrusion_off_or_on(game):
    for n, name in enumerate(("on", "off")):
        game.draw(name, noise(n))
    for usual, rule, value in (('"auto"', "off", 0), (0, "on", '"auto"')):
        rule = f'[[atlas.a.sprite]]\nmatch = "{rule}"\nextrude = {value}\n'
        game.configure(f"{ATLAS}border = 1\nextrude = {usual}\n{rule}")
        game.doit()
        assert [with_surroundings(game.read(), n)[..., 3].min() for n in ("on", "off")] == [255, 0]


@pytest.mark.parametrize("padding", [0, 1])
def test_a_narrow_gap_is_left_alone(game, padding):
    for n in range(4):
        game.draw(f"s{n}x", noise(n))
    (page,), (bare,) = (game.bake(padding=padding, **more).pages for more in ({}, BARE))
    assert np.array_equal(page, bare)


@pytest.mark.parametrize(
    ("formats", "is_coloured"),
    [(["phaser"], False), (["pixi", "typescript", "css"], False), (["pixi", "lua"], True)],
)
def test_engines_that_premultiply_get_no_hidden_colour(game, formats, is_coloured):
    game.draw("s", margin(flat(RED), 1))
    game.set(formats=formats, trim=False)
    game.doit()
    assert rgba(game.out / "a.png")[0, 0].tolist() == [255 * is_coloured, 0, 0, 0]


def test_hidden_colour_makes_no_exact_png8_page_lossy(game):
    pixels = flat((0, 0, 0, 0), 50, 20)
    pixels[::2, ::2] = np.dstack(
        [noise(1, 25, 10)[..., :2], np.arange(250).reshape(10, 25), flat(RED, 25, 10)[..., 3]]
    )
    game.draw("s", pixels)
    assert np.array_equal(game.bake(image="png8")["s"], pixels)


@pytest.mark.parametrize("more", [{}, {"trim": "shared"}, {"alpha_threshold": 10}])
def test_trimming_keeps_colour_that_is_to_be_kept(game, more):
    glow = flat((200, 120, 0, 0), 8, 8)
    glow[3:5, 3:5] = RED
    pixels = margin(glow, 2, 1)
    pixels[0, 0] = (9, 9, 9, more.get("alpha_threshold", 0)) if "alpha_threshold" in more else 0
    game.draw("s", pixels)
    baked = game.bake(alpha="keep", **more)
    assert baked.records["s"]["spriteSourceSize"] == {"x": 2, "y": 1, "w": 8, "h": 8}
    assert np.array_equal(baked.stored("s")[1:, 2:], glow)


def test_a_repaint_encodes_only_the_bands_that_it_touches(game):
    for n in range(8):
        game.draw(f"s{n}x", noise(n, 30, 62))
    game.bake(max_size=[30, 600], border=0)
    game.draw("s3x", noise(9, 30, 62))
    line = game.doit()["a"]
    assert (line["bands"], line["bands_encoded"] <= 2) == (8, True)
    game.assert_equals_clean_build()
