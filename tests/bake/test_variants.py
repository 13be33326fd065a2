"""`scales`, `source_scale` and `scale_filter`."""

import json
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support.game import ATLAS, covered, flat, margin, noise

from packrat_tasks.model.geometry import Rect
from packrat_tasks.model.tags import Markup, Slice, SliceKey
from packrat_tasks.sources.frames.scaled_slices import scaled_centre, scaled_markup
from packrat_tasks.sources.read import scaling
from packrat_tasks.sources.read.scaling import resized

RED, BLUE = (255, 0, 0, 255), (0, 0, 255, 255)


def size(record):
    return record["sourceSize"]["w"], record["sourceSize"]["h"]


def test_the_declared_density_sets_each_variants_size_name_and_scale(game):
    game.draw("s", noise(1, 100, 100))
    game.set(source_scale=10, scales=[1, 2, 0.5, 10])
    game.doit()
    for stem, side, scale in [("a", 10, "1"), ("a@2x", 20, "2"), ("a@0.5x", 5, "0.5")]:
        baked = game.read(stem)
        assert (size(baked.records["s"]), baked.sheets[0]["meta"]["scale"]) == ((side, side), scale)
    assert (game.read("a@10x")["s"] == noise(1, 100, 100)).all()


def test_nearest_adds_no_colour(game):
    checker = np.array([[RED, BLUE], [BLUE, RED]], np.uint8)
    game.draw("s", checker)
    game.set(scales=[3, 2.5], scale_filter="nearest")
    game.doit()
    assert (game.read("a@3x")["s"] == checker.repeat(3, 0).repeat(3, 1)).all()
    assert {tuple(pixel) for pixel in game.read("a@2.5x")["s"].reshape(-1, 4)} == {RED, BLUE}


@given(st.integers(1, 9), st.integers(1, 9), st.sampled_from([0.1, 0.48, 0.5, 0.75]), st.randoms())
def test_shrinking_is_the_exact_mean_weighted_by_alpha(width, height, factor, chance):
    pixels = np.frombuffer(chance.randbytes(4 * width * height), np.uint8).reshape(height, width, 4)
    result = np.asarray(resized(Image.fromarray(pixels), factor, "smooth"))
    rows, columns = result.shape[:2]
    fine = pixels.astype(int).repeat(rows, 0).repeat(columns, 1)
    for y, x in np.ndindex(rows, columns):
        cell = fine[y * height : (y + 1) * height, x * width : (x + 1) * width].reshape(-1, 4)
        alpha = int(cell[:, 3].sum())
        assert abs(int(result[y, x, 3]) - Fraction(alpha, len(cell))) <= 0.5
        for c in range(3) if alpha else ():
            assert abs(int(result[y, x, c]) - Fraction(int(cell[:, c] @ cell[:, 3]), alpha)) <= 0.5


def test_growing_interpolates_as_pillow_does():
    image = Image.fromarray(noise(1, 7, 5))
    ours = np.asarray(resized(image, 2.4, "smooth"), int)
    assert np.abs(ours - np.asarray(image.resize((17, 12), Image.Resampling.BILINEAR))).max() <= 1


@pytest.mark.parametrize("factor", [0.37, 0.5, 1.7])
def test_stretches_of_rows_leave_no_seam(monkeypatch, factor):
    image = Image.fromarray(noise(1, 23, 31) // 2)
    whole = resized(image, factor, "smooth").tobytes()
    monkeypatch.setattr(scaling, "_STRIP_PIXELS", 100)
    assert resized(image, factor, "smooth").tobytes() == whole


@pytest.mark.parametrize("side", [255, 257, 259])
def test_the_largest_sums_do_not_overflow(side):
    white = Image.new("RGBA", (side, side), "white")
    assert np.asarray(resized(white, 0.5, "smooth")).min() == 255


@pytest.mark.parametrize("scale", [0.5, 2])
def test_keep_holds_the_colour_under_clear_pixels_in_a_variant(game, scale):
    pixels = flat((9, 200, 30, 0), 8, 8)
    pixels[:, :3] = RED
    game.draw("s", pixels)
    game.set(scales=scale, alpha="keep", trim=False)
    game.doit()
    baked = game.read(f"a@{scale}x").stored("s")
    assert {tuple(p[:3]) for p in baked[0] if p[3]} == {RED[:3]}
    assert {tuple(p[:3]) for p in baked[0] if not p[3]} == {(9, 200, 30)}


@pytest.mark.parametrize("scale", [0.48, 0.5, 1.5])
def test_no_rim_no_neighbour_nothing_vanishes_and_padding_stays(game, scale):
    glow = flat((255, 200, 40, 0), 33, 17)
    glow[..., 3] = np.arange(33)
    line = flat(0, 20, 20)
    line[:, 7] = BLUE
    art = {"glow": margin(glow, 3, 3, 3, 3), "line": line, "dot": flat(RED, 1, 1)}
    for name, pixels in art.items():
        game.draw(name, pixels)
    game.set(scales=scale, padding=4)
    game.doit()
    baked = game.read(f"a@{scale}x")
    for name, colour in {"glow": (255, 200, 40), "line": BLUE[:3], "dot": RED[:3]}.items():
        assert {tuple(p[:3]) for p in baked[name].reshape(-1, 4) if p[3]} == {colour}
    taken = np.zeros((99, 99), int)
    for x, y, w, h in map(covered, baked.records.values()):
        taken[y : y + h + 4, x : x + w + 4] += 1
    assert taken.max() == 1


def test_an_animation_does_not_wobble(game):
    for n, spark in enumerate([(0, 0), (1, 3), (20, 18)]):
        frame = margin(noise(1, 9, 9), 7, 7, 5, 5)
        frame[spark] = RED
        game.draw(f"walk_{n}", frame)
    game.set(scales=0.5)
    game.doit()
    baked = game.read("a@0.5x")
    assert len({baked[f"walk_{n}"][3:9, 3:9].tobytes() for n in range(3)}) == 1
    assert len({str(baked.records[f"walk_{n}"]["spriteSourceSize"]) for n in range(3)}) == 3


def test_names_pivots_borders_and_grids_agree(game):
    game.draw("panel", noise(1, 40, 20))
    game.draw("strip", noise(2, 24, 8))
    rules = '[{ match = "panel", nine_slice = [8, 4, 6, 2], pivot = [0.25, 1] },'
    rules += '{ match = "strip", grid = 8 }]'
    game.configure(f"{ATLAS}source_scale = 2\nscales = [1, 2]\nsprite = {rules}")
    game.doit()
    small, large = game.read("a"), game.read("a@2x")
    assert small.names == large.names == ["panel", "strip_0000", "strip_0001", "strip_0002"]
    assert small.records["panel"]["pivot"] == large.records["panel"]["pivot"] == {"x": 0.25, "y": 1}
    assert large.records["panel"]["scale9Borders"] == {"x": 8, "y": 4, "w": 26, "h": 14}
    assert small.records["panel"]["scale9Borders"] == {"x": 4, "y": 2, "w": 13, "h": 7}
    assert size(small.records["strip_0001"]) == (4, 4)


@given(st.integers(0, 9), st.integers(1, 9), st.integers(0, 9), st.floats(0.01, 4))
def test_a_scaled_centre_is_never_empty_or_outside(near, middle, far, factor):
    old = near + middle + far
    new = max(1, int(old * factor + 0.5))
    centre = scaled_centre(Rect(near, 0, middle, old), (old, old), (new, new), factor)
    assert 0 <= centre.x < centre.x + centre.width <= new
    assert centre[1::2] == (0, new)


def test_slices_are_scaled_and_hidden_ones_stay_hidden():
    keys = (
        SliceKey(0, Rect(4, 8, 16, 12), Rect(2, 4, 10, 6), (8, 12)),
        SliceKey(1, Rect(0, 0, 0, 0), None, None),
    )
    (item,) = scaled_markup(Markup((), (Slice("s", keys, {}),), ()), (32, 32), 0.5).slices
    assert item.keys == (SliceKey(0, Rect(2, 4, 8, 6), Rect(1, 2, 5, 3), (4, 6)), keys[1])


@pytest.mark.parametrize("factor", [0.1, 0.48, 0.5])
def test_a_thin_slice_stays_on_the_canvas_and_an_empty_centre_stays_empty(factor):
    keys = tuple(SliceKey(n, Rect(n, n, 1, 1), Rect(0, 0, 0, 0), None) for n in range(20))
    (item,) = scaled_markup(Markup((), (Slice("s", keys, {}),), ()), (20, 20), factor).slices
    for key in item.keys:
        assert 0 <= key.bounds.x == key.bounds.y < round(20 * factor)
        assert (key.bounds[2:], key.center) == ((1, 1), Rect(0, 0, 0, 0))


def test_an_edit_costs_its_bands_in_each_variant_and_a_new_scale_spares_the_others(game):
    for n in range(40):
        game.draw(f"s{n}x", noise(n, 60, 60))
    game.set(scales=[1, 2], stable=True)
    game.doit()
    game.draw("s7x", noise(99, 60, 60))
    line = game.doit()["a"]
    assert (line["packed"], line["written"]) == (False, ["a.png", "a@2x.png", "a.manifest.json"])
    assert line["bands_encoded"] <= 5 < line["bands"] / 3
    before = game.read("a@2x").records
    game.draw("new", noise(98, 30, 30))
    game.doit()
    assert before.items() <= game.read("a@2x").records.items()
    game.set(scales=[1, 0.5], stable=True)
    assert game.doit()["a"]["written"] == ["a@0.5x.png", "a@0.5x.json", "a.manifest.json"]
    assert "@2x" not in (game.root / "packrat-layouts/a.lock").read_text() + str(
        game.outputs().keys()
    )
    game.assert_equals_clean_build()


@pytest.mark.parametrize("hashed_names", [False, True])
def test_renamed_pages_are_warned_of_in_any_variant(game, hashed_names):
    game.draw("x", noise(1))
    game.bake(scales=[1, 2], max_size=40)
    game.set(scales=[1, 2], max_size=40, hashed_names=hashed_names)
    assert not game.doit().warnings
    game.draw("y", noise(2))
    (warning,) = game.doit().warnings
    assert "a@2x.png: is now a@2x_1.png" in warning


def test_a_sheet_that_is_too_long_names_its_variant(game):
    game.draw("walk_1", noise(1))
    game.draw("walk_2", noise(2))
    game.set(scales=[1, 2], max_size=40, formats="aseprite")
    assert "`walk` at scale 2 do not fit" in game.doit(fails=True).errors[0]


def test_every_format_keeps_its_variants_apart(game):
    game.draw("walk_1", noise(1))
    game.draw("walk_2", noise(2))
    formats = ["json-array", "json-hash", "aseprite", "c", "cocos2d", "css", "exojs", "godot"]
    formats += ["libgdx", "lua", "phaser", "pixi", "starling"]
    game.set(formats=formats, scales=[1, 2])
    game.doit()
    files = game.outputs()
    large = {path.replace("@2x", ""): data for path, data in files.items() if "@2x" in path}
    assert len(files) == 2 * len(large) + 1
    assert not [path for path, data in large.items() if b"a.png" in data]
    assert large["a.anims.json"] == files["a.anims.json"]
    assert b".a-walk_1 { display: inline-block; flex: none;" in large["a.css"]
    assert b"width: 16px; height: 16px;" in large["a.css"]
    assert json.loads(large["a/walk.aseprite.json"])["meta"]["image"] == "../a@2x.png"


@pytest.mark.parametrize(
    ("config", "told"),
    [
        ("scales = [1, 1.0]", "would give files the same name"),
        ("scales = []", "a list of up to 8"),
        ("scales = [0]", "a number from 0.01 to 100"),
        ('image = ["png", "png8"]', "would give files the same name"),
        ('scales = [2]\n[atlas."a@2x"]\nsources = "art"', "could write the same file"),
        ('scales = [2]\n[atlas."a@2x_1"]\nsources = "art"', "could write the same file"),
        ("scales = [8]\nmax_size = 100", "a sprite of at least 120x120 at scale 8 does not fit"),
        ("scales = [100]\nsource_scale = 0.01", "over the limit"),
    ],
)
def test_bad_settings(game, config, told):
    game.draw("s", noise(1))
    game.configure(ATLAS + config)
    assert told in game.doit(fails=True).errors[0]
