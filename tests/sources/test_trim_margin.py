"""`trim_margin` and `trim_even`, which give the boxes that TexturePacker gives."""

import json
import shutil

import numpy as np
import pytest
from support.game import ATLAS, flat, margin, noise

BLANK = flat(0, 10, 9)


def box(baked, name):
    return tuple(baked.records[name]["spriteSourceSize"][key] for key in "xywh")


@pytest.mark.parametrize(
    ("settings", "inner", "corner", "blank"),
    [
        ({"trim_margin": 1}, (3, 4, 6, 6), (0, 0, 6, 5), (0, 0, 3, 3)),
        ({"trim_margin": 50}, (0, 0, 13, 13), (0, 0, 7, 7), (0, 0, 10, 9)),
        ({"trim_even": True}, (3, 4, 5, 5), (0, 0, 5, 5), (0, 0, 2, 1)),
        ({"trim_margin": 1, "trim_even": True}, (2, 3, 7, 7), (0, 0, 7, 5), (0, 0, 4, 3)),
        ({"trim_margin": 1, "trim": False}, (0, 0, 13, 13), (0, 0, 7, 7), (0, 0, 10, 9)),
    ],
)
def test_boxes_grow_within_the_source(game, settings, inner, corner, blank):
    art = {
        "inner": margin(noise(1, 4, 4), 4, 5, 5, 4),
        "corner": margin(noise(2, 4, 4), 1, 0, 2, 3),
    }
    for name, pixels in (art := art | {"blank": BLANK}).items():
        game.draw(name, pixels)
    baked = game.bake(**settings)
    assert [box(baked, name) for name in art] == [inner, corner, blank]
    assert all(np.array_equal(baked[name], pixels) for name, pixels in art.items())


def test_a_rule_sets_them_and_an_edit_equals_a_clean_build(game):
    for name in ("plain", "loose", "panel"):
        game.draw(name, margin(noise(1, 4, 4), 4, 4, 4, 4))
    game.bake()
    rule = '[[atlas.a.sprite]]\nmatch = "{}"\n{}\n'.format
    game.configure(
        ATLAS + rule("[lp][oa]*", "trim_margin = 2") + rule("panel", "nine_slice = [5, 5, 5, 5]")
    )
    game.doit()
    boxes = [box(game.read(), name) for name in ("plain", "loose", "panel")]
    assert boxes == [(4, 4, 4, 4), (2, 2, 8, 8), (0, 0, 12, 12)]
    game.draw("loose", margin(noise(2, 4, 4), 4, 4, 4, 4))
    game.doit()
    game.assert_equals_clean_build()


def test_a_shared_box_is_even_and_ignores_blank_frames(game):
    frames = [
        margin(noise(1, 2, 2), 6, 6, 8, 8),
        margin(noise(2, 2, 2), 9, 8, 5, 6),
        flat(0, 16, 16),
    ]
    for number, pixels in enumerate(frames):
        game.draw(f"walk_{number}", pixels)
    game.draw("sheet", np.hstack(frames))
    rule = '[[atlas.a.sprite]]\nmatch = "sheet"\ngrid = 16\n'
    game.configure(f'{ATLAS}trim = "shared"\ntrim_margin = 1\ntrim_even = true\n{rule}')
    game.doit()
    baked = game.read()
    assert {box(baked, name) for name in baked.names} == {(4, 5, 8, 6)}
    assert all(np.array_equal(baked[f"walk_{n}"], pixels) for n, pixels in enumerate(frames))


def test_the_margin_is_the_same_at_every_scale(game):
    game.draw("dot", margin(noise(1, 2, 2), 20, 20, 20, 20))
    game.bake(trim_margin=4, scales=[1, 8], scale_filter="nearest", max_size=32)
    assert box(game.read("a@8x"), "dot") == (156, 156, 24, 24)


def test_an_even_box_still_starts_on_the_grid_of_mipmaps(game):
    game.draw("dot", margin(noise(1, 2, 2), 9, 9, 10, 10))
    baked = game.bake(trim_margin=1, trim_even=True, mipmaps=True, align=4)
    assert box(baked, "dot") == (8, 8, 5, 5)


@pytest.mark.parametrize("corners", [3, 8])
def test_meshes_maps_and_aliases_follow_the_box(game, corners):
    for name, left in (("one", 5), ("two", 7)):
        game.draw(name, margin(noise(1, 4, 4), left, 6, 12 - left, 6))
        game.draw(f"{name}_e", flat(255, 16, 16))
    game.draw("blank", BLANK)
    game.configure(f'{ATLAS}trim_margin = 1\nmesh = {corners}\nmaps = {{ glow = "{{name}}_e" }}\n')
    game.doit()
    baked = game.read()
    assert box(baked, "blank") == (0, 0, 3, 3)
    assert corners == 3 or baked.records["one"]["frame"] == baked.records["two"]["frame"]
    x, y, width, height = box(baked, "one")
    assert all(
        x <= a <= x + width and y <= b <= y + height for a, b in baked.records["one"]["vertices"]
    )
    game.packrat("check")


def test_the_boxes_of_a_real_project(game, shared):
    folder = shared / "data/tps/twemoji"
    old = json.loads((folder / "emoji.json").read_bytes())["frames"]
    shutil.copytree(folder / "emoji", game.art, dirs_exist_ok=True)
    baked = game.bake(trim_margin=1, effort="fast")
    assert {n: baked.records[n]["spriteSourceSize"] for n in old} == {
        name: record["spriteSourceSize"] for name, record in old.items()
    }
