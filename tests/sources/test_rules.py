"""Sprite rules: what each gives, alone and together, and what changing one costs."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.aseprite_files import animation, cel, frame, key, layer, slice_, sprite, tag, tags
from support.game import ATLAS, Game, covered, margin, noise, rgba

from packrat_tasks.exporters.formats import c_header

TIMED = 'formats = ["json-array", "aseprite"]'


def configure(game, *rules, top=""):
    """Each rule is a glob and its values."""
    tables = (
        f'[[atlas.a.sprite]]\nmatch = "{match}"\n'
        + "".join(f"{name} = {json.dumps(value)}\n" for name, value in values.items())
        for match, values in rules
    )
    game.configure(f"{ATLAS}{top}\n{''.join(tables)}")


def bake(game, *rules, top=""):
    configure(game, *rules, top=top)
    assert not [warning for warning in game.doit().warnings if "matches no source" in warning]
    return game.read()


def loose(seed, left=2):
    """A frame of 12x10 with clear margins."""
    return margin(noise(seed, 6, 4), left, 1, 6 - left, 5)


def sheet(cells, columns):
    return np.vstack([np.hstack(cells[n : n + columns]) for n in range(0, len(cells), columns)])


def layered():
    layers = (layer("body"), layer("arm"), cel(0, loose(1)), cel(1, loose(2)))
    return sprite(frame(*layers), size=(12, 10))


def column(baked, field, parts=None):
    values = {name: record.get(field) for name, record in baked.records.items()}
    return {n: v and tuple(map(v.get, parts)) for n, v in values.items()} if parts else values


def durations(game, name):
    data = json.loads((game.out / f"a/{name}.aseprite.json").read_bytes())
    return [record["duration"] for record in data["frames"]]


def test_later_rules_win_key_by_key(game):
    for name in ("rock", "foes/bat", "foes/boss"):
        game.draw(name, loose(1))
    boss = ("foes/boss", {"pivot": [-0.25, 0]})
    baked = bake(game, boss, ("foes/*", {"pivot": [0.5, 1], "trim": False}), boss)
    assert column(baked, "pivot", "xy") == {
        "foes/bat": (0.5, 1),
        "foes/boss": (-0.25, 0),
        "rock": None,
    }
    assert column(baked, "trimmed") == {"foes/bat": False, "foes/boss": False, "rock": True}


def test_a_nine_slice_stays_whole_and_upright_though_its_twin_turns(game):
    game.draw("panel", margin(noise(1, 47, 16), left=1))
    game.draw("twin", margin(noise(1, 47, 16), left=1))
    game.draw("post", noise(2, 14, 64))
    rules = ("panel", {"nine_slice": [1, 2, 3, 4]}), ("*", {"trim": False, "rotate": True})
    baked = bake(game, *rules, top="max_size = [48, 64]\npadding = 0")
    assert column(baked, "scale9Borders", "xywh")["panel"] == (1, 2, 44, 10)
    assert not baked.records["panel"]["rotated"]
    configure(game, rules[0], ("*", {"trim": True, "rotate": True}), top="max_size = [16, 64]")
    (error,) = game.doit(fails=True).errors
    assert "art/panel.png: a sprite of 48x16 does not fit" in error


def test_only_the_sprite_that_may_turn_does(game):
    game.draw("beam", noise(1, 40, 8))
    assert bake(game, ("beam", {"rotate": True}), top="max_size = [8, 40]").sizes == [(8, 40)]
    configure(game, ("beam", {"rotate": False}), top="max_size = [8, 40]\nrotate = true")
    assert "40x8 does not fit" in game.doit(fails=True).errors[0]


def test_twins_share_a_rectangle_unless_their_extrusion_differs(game):
    for name in "abc":
        game.draw(name, noise(1, 4, 4))
    baked = bake(game, ("b", {"pivot": [0, 1]}), ("c", {"extrude": 2}))
    a, b, c = (covered(baked.records[name]) for name in "abc")
    assert a == b != c
    grown = baked.pages[0][c[1] - 2 : c[1] + 6, c[0] - 2 : c[0] + 6]
    assert np.array_equal(grown, np.pad(noise(1, 4, 4), ((2, 2), (2, 2), (0, 0)), "edge"))


@pytest.mark.parametrize(("trim", "width"), [(True, 6), ("shared", 9), (False, 12)])
def test_a_grid_gives_every_cell_row_by_row(game, trim, width):
    cells = [*(loose(n, left=n) for n in range(4)), np.zeros_like(loose(0)), loose(0, left=0)]
    game.draw("walk", sheet(cells, 3))
    rule = {"grid": [12, 10], "trim": trim, "duration": 40, "pivot": [0.5, 1]}
    baked = bake(game, ("walk", rule), top=TIMED)
    assert baked.names == [f"walk_{n:04}" for n in range(6)]
    assert all(np.array_equal(baked[f"walk_{n:04}"], cell) for n, cell in enumerate(cells))
    assert covered(baked.records["walk_0000"]) == covered(baked.records["walk_0005"])
    assert baked.records["walk_0001"]["frame"]["w"] == width
    assert set(column(baked, "pivot", "xy").values()) == {(0.5, 1)}
    assert durations(game, "walk") == [40] * 6


def test_a_grid_cuts_an_aseprite_still_and_each_cell_is_a_nine_slice(game):
    game.write("art/boxes.aseprite", animation([sheet([loose(1), loose(2)], 2)]))
    rule = {"grid": [12, 10], "nine_slice": [1, 1, 1, 1]}
    baked = bake(game, ("boxes.*", rule), top='keep_extension = true\nframe_names = "tag"')
    names = ["boxes.aseprite_0000", "boxes.aseprite_0001"]
    assert column(baked, "scale9Borders", "xywh") == dict.fromkeys(names, (1, 1, 10, 8))


def test_a_grid_carries_tags_and_slices_to_its_cells(game):
    def draw(bounds):
        marks = slice_("s", key(0, bounds, pivot=(2, 4))), tags(tag("t", 0, 0, "reverse"))
        game.write("art/boxes.ase", animation([sheet([loose(n) for n in range(3)], 3)], *marks))

    draw((13, 1, 5, 5))
    baked = bake(game, ("boxes", {"grid": [12, 10]}), top='frame_names = "tag"')
    assert list(column(baked, "pivot", "xy").values()) == [None, (0.25, 0.5), None]
    assert np.array_equal(baked["boxes/t_0000"], loose(2))
    draw((10, 1, 5, 5))
    (error,) = game.doit(fails=True).errors
    assert "art/boxes.ase: its slice `s` does not lie within one cell" in error


def test_a_rule_wins_over_slices_and_durations_of_a_file(game):
    panel = slice_("s", key(0, (0, 0, 12, 10), center=(1, 1, 2, 2), pivot=(6, 5)))
    for name in ("kept", "ruled"):
        game.write(f"art/{name}.ase", animation([loose(1), loose(2)], panel, durations=[10, 20]))
    rule = {"pivot": [0, 0], "nine_slice": [0, 0, 0, 0], "duration": 70}
    baked = bake(game, ("ruled", rule), ("kept", {"trim": True}), top=TIMED)
    assert list(column(baked, "pivot", "xy").values())[::2] == [(0.5, 0.5), (0, 0)]
    assert list(column(baked, "scale9Borders", "wh").values())[::2] == [(2, 2), (12, 10)]
    assert not any(column(baked, "trimmed").values())
    assert (durations(game, "kept"), durations(game, "ruled")) == ([10, 20], [70, 70])


def test_rules_reach_the_files_of_a_run_by_their_own_names(game):
    for n in (1, 2, 3):
        game.draw(f"walk_{n}", loose(n, left=n))
        game.draw(f"jump_{n}", loose(n, left=n))
    rules = ("walk_*", {"trim": "shared"}), ("walk_3", {"trim": True, "duration": 250})
    baked = bake(game, *rules, top=f'{TIMED}\nnumbered = "index"')
    assert [w for (w,) in column(baked, "frame", "w").values()] == [6, 6, 6, 8, 8, 6]
    assert durations(game, "walk") == [100, 100, 250]


def test_a_split_layer_follows_its_files_rules_and_its_own(game):
    game.write("art/hero.aseprite", layered())
    rules = (
        ("hero", {"split_layers": True, "pivot": [0.5, 1], "trim": False}),
        ("hero/arm", {"pivot": [0, 0], "grid": [6, 10], "trim": True}),
    )
    baked = bake(game, *rules)
    arms = ["hero/arm_0000", "hero/arm_0001"]
    assert column(baked, "pivot", "xy") == dict.fromkeys(arms, (0, 0)) | {"hero/body": (0.5, 1)}
    assert column(baked, "trimmed") == dict.fromkeys(arms, True) | {"hero/body": False}
    assert np.array_equal(np.hstack([baked[name] for name in arms]), loose(2))


@pytest.mark.parametrize("match", ["heor/arm", "**/arm"])
def test_a_rule_that_reaches_no_layer_is_one_error(game, match):
    game.write("art/hero.aseprite", layered())
    configure(game, (match, {"pivot": [0, 0]}), top="split_layers = true")
    (error,) = game.doit(fails=True).errors
    assert f"the rule for {match} in `atlas.a.sprite` matches no source" in error


def test_an_atlas_with_rules_of_its_own_keeps_the_exclusions_of_the_default_ones(game):
    game.write("art/hero.aseprite", layered())
    default = '[[defaults.sprite]]\nmatch = "hero"\nexclude_layers = "arm"\npivot = [1, 1]\n'
    own = '[[atlas.a.sprite]]\nmatch = "hero"\nsplit_layers = true\n'
    game.configure(default + ATLAS + own)
    game.doit()
    assert {name.partition("_")[0] for name in game.read().names} == {"hero/body"}
    assert not any(column(game.read(), "pivot").values())


def test_a_pivot_a_duration_or_other_borders_touch_only_descriptors(game):
    game.draw("walk", sheet([loose(1), loose(2)], 2))
    game.draw("panel", loose(3))
    grid = ("walk", {"grid": [12, 10]})
    bake(game, grid, ("panel", {"nine_slice": [1, 1, 1, 1]}), top=TIMED)
    changes = ("panel", {"nine_slice": [2, 2, 2, 2]}), ("*", {"pivot": [0, 1], "duration": 30})
    configure(game, grid, *changes, top=TIMED)
    line = game.doit()["a"]
    assert (line["decoded"], line["packed"], line["bands_encoded"]) == (0, False, 0)
    assert sorted(line["written"]) == ["a.json", "a.manifest.json", "a/walk.aseprite.json"]


@pytest.mark.parametrize("values", [{"trim": False}, {"nine_slice": [1] * 4}, {"grid": [6, 10]}])
def test_a_rule_on_one_sprite_reads_only_that_one(game, values):
    game.draw("small", loose(1))
    for name in "abc":
        game.draw(name, noise(ord(name)))  # Each fills a page, so it shares no band.
    bake(game, top="max_size = 16")
    configure(game, ("small", values), top="max_size = 16")
    assert game.doit()["a"]["decoded"] == 1


def test_with_stable_an_extruded_sprite_moves_and_its_neighbours_stay(game):
    for n, name in enumerate("bcdefghi"):
        game.draw(name, noise(n, 8, 8))
    top = "stable = true\nsquare = true"
    bake(game, top=top)
    game.draw("a", noise(9, 8, 8))  # first by name, and away from the page's corner
    before = column(bake(game, top=top), "frame", "xy")
    after = column(bake(game, ("a", {"extrude": 1}), top=top), "frame", "xy")
    assert [name for name in before if before[name] != after[name]] == ["a"]


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("s.png", {"grid": [16, 48]}, "grid = [16, 48] does not divide its 128x80 pixels. Give"),
        ("s.png", {"grid": 1}, "gives 10,240 frames, over the limit of 10,000. Give"),
        ("s.ase", {"grid": 16}, "as it already has several frames. Keep"),
        ("s.png", {"nine_slice": [64, 0, 64, 0]}, "leaves no centre in a frame of 128x80. Give"),
        ("s.png", {"nine_slice": [0, 9, 0, 9], "grid": 16}, "no centre in a frame of 16x16"),
    ],
)
def test_a_rule_that_does_not_fit_its_source_is_one_error(game, name, values, message):
    pixels = noise(1, 128, 80)
    if name.endswith("ase"):
        game.write(f"art/{name}", animation([pixels, pixels]))
    else:
        game.draw(name, pixels)
    configure(game, ("s", values))
    (error,) = game.doit(fails=True).errors
    assert error.startswith(f"error: art/{name}: ")
    assert message in error


def test_a_grid_on_split_layers_counts_all_their_frames(game):
    layers = [layer(f"l{n}") for n in range(11)]
    cels = [cel(n, noise(n, 1, 1)) for n in range(11)]
    game.write("art/s.ase", sprite(frame(*layers, *cels), size=(100, 100)))
    configure(game, ("s", {"grid": 1, "split_layers": True}))
    (error,) = game.doit(fails=True).errors
    assert "110,000 frames once split" in error


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"rotate": True}, "the rule for s has rotate = true, which readers of exojs cannot draw"),
        ({"trim": True}, 'trim = true, which readers of exojs cannot draw. Use "shared" or false'),
    ],
)
def test_a_rule_against_a_formats_limit_names_both(game, values, message):
    configure(game, ("s", values), top='formats = ["json-array", "exojs"]')
    (error,) = game.doit(fails=True).errors
    assert message in error


def test_a_rule_turns_a_sprite_the_way_that_the_formats_expect(game, monkeypatch):
    monkeypatch.setattr(c_header, "EXPORTER", c_header.EXPORTER._replace(turn="anticlockwise"))
    game.draw("beam", noise(1, 40, 8))
    configure(game, ("beam", {"rotate": True}), top='formats = ["json-array", "c"]')
    (error,) = game.doit(fails=True).errors
    assert "the rule for beam has rotate = true, but c turns sprites anticlockwise" in error
    configure(game, ("beam", {"rotate": True}), top='formats = "c"\nmax_size = [8, 40]')
    game.doit()
    assert np.array_equal(rgba(game.out / "a.png"), np.rot90(noise(1, 40, 8)))


VALUES = st.fixed_dictionaries(
    {},
    optional={
        "trim": st.sampled_from([True, False, "shared"]),
        "extrude": st.integers(0, 2),
        "rotate": st.booleans(),
        "pivot": st.just([0.5, 1]),
        "nine_slice": st.just([1, 2, 1, 2]),
        "grid": st.sampled_from([[6, 5], [12, 10]]),
    },
)
MATCHES = st.sampled_from(["*", "walk_*", "walk_1", "twin", "hero", "hero/arm"])


@settings(max_examples=8)
@given(st.lists(st.lists(st.tuples(MATCHES, VALUES), max_size=3), min_size=2, max_size=2))
def test_any_change_of_rules_keeps_the_pixels_and_equals_a_clean_build(tmp_path_factory, history):
    game = Game(tmp_path_factory.mktemp("rules") / "game")
    stills = {"walk_1": loose(1), "walk_2": loose(3, left=4), "twin": loose(1)}
    for name, pixels in stills.items():
        game.draw(name, pixels)
    game.write("art/hero.aseprite", layered())
    for rules in history:
        baked = bake(game, *rules, top='split_layers = true\nstable = true\neffort = "fast"')
        for name, pixels in (stills | {"hero/body": loose(1), "hero/arm": loose(2)}).items():
            cells = [baked[cell] for cell in baked.names if cell.startswith(name)]
            assert np.array_equal(sheet(cells, 2), pixels)
    game.assert_equals_clean_build()
