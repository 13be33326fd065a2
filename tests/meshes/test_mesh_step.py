"""The `mesh` setting, from the config to the descriptor."""

import numpy as np
import pytest
from support.game import ATLAS, REPO, flat, margin, noise
from support.mesh_checks import assert_sound

from packrat_tasks.bake import steps
from packrat_tasks.meshes import fit

RULE = '[[atlas.a.sprite]]\nmatch = "{}"\n{}\n'


def notched(seed, notch=10):
    pixels = noise(seed, 24, 24)
    pixels[:notch, :notch] = 0
    return pixels


def sound_corners(baked, name, threshold=0):
    record = baked.records[name]
    x, y, width, height = (record["spriteSourceSize"][key] for key in "xywh")
    corners = [(across - x, down - y) for across, down in record["vertices"]]
    visible = baked[name][y : y + height, x : x + width, 3] > threshold
    assert_sound(corners, record["triangles"], visible)
    return corners


@pytest.fixture
def calls(monkeypatch):
    """`"fit"` for each mesh that is made, and `"name"` for each variant that is arranged."""
    made, fit_mesh, name = [], fit.fit_mesh, steps.name
    monkeypatch.setattr(fit, "fit_mesh", lambda *args: made.append("fit") or fit_mesh(*args))
    monkeypatch.setattr(steps, "name", lambda *args: made.append("name") or name(*args))
    monkeypatch.setattr("packrat_tasks.parallel.workers._cores", lambda: 1)
    return made


def test_only_a_new_outline_makes_a_mesh(game, calls):
    for seed, name in enumerate("abc"):
        game.draw(name, notched(seed, 5 if name == "c" else 10))
    game.bake(mesh=True)
    assert calls == ["fit", "fit", "name"]
    for pixels, due, corner in [
        (notched(7), [], (10, 10)),
        (notched(7, 12), ["fit", "name"], (12, 12)),
        (notched(7, 5), ["name"], (5, 5)),
    ]:
        calls.clear()
        game.draw("a", pixels)
        game.doit()
        assert calls == due
        assert corner in sound_corners(game.read(), "a")
        game.assert_equals_clean_build()


def test_another_number_of_corners_equals_a_clean_build(game):
    game.draw("a", notched(1))
    for most, count in ((True, 6), (5, 5), (4, 4)):
        assert len(sound_corners(game.bake(mesh=most), "a")) == count
        game.assert_equals_clean_build()
    assert "vertices" not in game.bake(mesh=False).records["a"]


@pytest.mark.parametrize(
    "setting",
    [
        "trim = false",
        'trim = "shared"',
        "source_scale = 0.7",
        'alpha = "keep"',
        'packer = "grid"',
        'maps = { normal = "{name}_n" }',
    ],
)
def test_a_mesh_follows_the_frame_as_it_is_packed(game, setting):
    game.draw("walk_1", margin(notched(1), 9, 1, 0, 4))
    game.draw("walk_2", margin(notched(2, 15), 0, 5, 9, 0))
    game.draw("walk_1_n", noise(3, 33, 29))
    game.draw("blank", flat(0, 33, 29))
    for most in (12, 8):
        game.configure(f"{ATLAS}{setting}\nmesh = {most}\n")
        game.doit()
    baked = game.read()
    assert all(4 < len(sound_corners(baked, name)) <= 8 for name in ("walk_1", "walk_2"))
    assert len(sound_corners(baked, "blank")) == 3
    game.assert_equals_clean_build()


def test_rules_choose_the_corners_and_a_nine_slice_is_a_rectangle(game):
    for name in ("twin", "fewer", "none", "panel"):
        game.draw(name, notched(1))
    game.draw("sheet", np.hstack([notched(1), notched(2, 4)]))
    rules = {
        "fewer": "mesh = 5",
        "none": "mesh = false",
        "panel": "nine_slice = [2, 2, 2, 2]",
        "sheet": "grid = 24",
    }
    game.configure(ATLAS + "mesh = true\n" + "".join(RULE.format(*rule) for rule in rules.items()))
    game.doit()
    baked = game.read()
    assert [len(sound_corners(baked, name)) for name in ("twin", "fewer", "panel")] == [6, 5, 4]
    assert (4, 4) in sound_corners(baked, "sheet_0001")
    assert "vertices" not in baked.records["none"]


def test_pixels_up_to_the_alpha_threshold_are_left_out(game):
    pixels = notched(1)
    pixels[:10, :10] = 9
    game.draw("a", pixels)
    assert len(sound_corners(game.bake(mesh=True, alpha_threshold=8), "a")) == 4
    assert (10, 10) in sound_corners(game.bake(mesh=True, alpha_threshold=9), "a", 9)


def test_three_corners_keep_the_margin_that_they_need_or_else_become_four(game):
    game.draw("roomy", roomy := margin(noise(1, 8, 8), 30, 30, 30, 30))
    game.draw("tight", margin(noise(2, 8, 8), 1, 1, 1, 1))
    baked = game.bake(mesh=3)
    assert [len(sound_corners(baked, name)) for name in ("roomy", "tight")] == [3, 4]
    assert [baked.records[name]["frame"]["w"] for name in ("roomy", "tight")] == [16, 8]
    assert (baked["roomy"] == roomy).all()


def test_three_corners_do_not_widen_a_shared_box(game):
    game.draw("walk_1", margin(noise(1, 8, 8), 30, 30, 30, 30))
    game.draw("walk_2", margin(noise(2, 8, 8), 31, 30, 29, 30))
    records = game.bake(mesh=3, trim="shared").records.values()
    assert [record["frame"]["w"] for record in records] == [9, 9]


def test_a_rule_gives_one_split_layer_a_mesh(game):
    game.write("art/rat.aseprite", (REPO / "tests/released/1/art/rat.aseprite").read_bytes())
    names = game.bake(split_layers=True).names
    layer = min(names).rpartition("_")[0]
    game.configure(ATLAS + "split_layers = true\n" + RULE.format(layer, "mesh = 8"))
    game.doit()
    baked = game.read()
    meshed = [name for name in names if "vertices" in baked.records[name]]
    assert meshed == [name for name in names if name.startswith(layer)]
    assert all(len(sound_corners(baked, name)) <= 8 for name in meshed)
    game.assert_equals_clean_build()
