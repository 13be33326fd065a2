"""Sheets with gaps, colour keys, split slices, repeats, and a rule's `source_scale`."""

import json

import numpy as np
import pytest
from support import aseprite_files as ase
from support.doc_blocks import block_with
from support.game import ATLAS, flat, noise, restored, rgba

MAGENTA = (255, 0, 255, 255)
NORMAL = 'maps = { normal = "{name}_n" }\n'
HALVES = 'variants = [{ scale = 1 }, { scale = 0.5, name = "-sd" }]\n'
ICONS = noise(1, 16, 8)


def rule(match, *lines):
    return "\n".join(["[[atlas.a.sprite]]", f'match = "{match}"', *lines, ""])


def bake(game, *parts):
    game.configure(ATLAS + "".join(parts))
    game.doit()
    game.assert_equals_clean_build()
    return game.read()


def error(game, *parts):
    game.configure(ATLAS + "".join(parts))
    (line,) = game.doit(fails=True).errors
    return line


def map_of(game, name):
    return restored(rgba(game.out / "a.normal.png"), game.read().records[name])


def draw_icons(game, *more):
    close = ase.slice_("close", ase.key(0, (1, 2, 4, 4), pivot=(1, 3)))
    panel = ase.slice_("panel", ase.key(0, (8, 0, 8, 6), center=(2, 2, 4, 2)))
    game.write("art/icons.aseprite", ase.animation([ICONS], close, panel, *more))


def repeats(game, atlas="a"):
    listed = json.loads((game.out / f"{atlas}.packrat.json").read_text())["animations"]
    pairs = listed.items() if isinstance(listed, dict) else ((a["name"], a) for a in listed)
    return {name: animation["repeat"] for name, animation in pairs}


def test_a_sheet_with_gaps_and_a_colour_key(game):
    sheet = noise(1, 40, 16)
    sheet[:3, 17:20] = MAGENTA
    game.draw("dungeon", sheet)
    game.configure(block_with("rules.md", "dungeon"))
    game.doit()
    baked = game.read("world")
    sheet[:3, 17:20] = 0
    assert baked.names == ["dungeon_0000", "dungeon_0001"]
    assert np.array_equal(baked["dungeon_0001"], sheet[:, 17:33])


def test_a_map_is_cut_by_the_grid_and_keeps_the_keyed_colour(game):
    game.draw("s", noise(1, 13, 7))
    game.draw("s_n", flat(MAGENTA, 13, 7))
    config = NORMAL, HALVES, 'color_key = "#FF00FF"\n'
    grid = rule("s", "grid = { size = 3, margin = 2, spacing = 1 }")
    baked = bake(game, *config, grid)
    assert len(baked.names) == 3
    assert baked["s_0002"].shape == (4, 4, 4)
    assert np.array_equal(baked["s_0002"][:3, :3], noise(1, 13, 7)[2:5, 10:13])
    assert (map_of(game, "s_0002")[:3, :3] == MAGENTA).all()
    game.draw("s_n", flat(MAGENTA, 14, 7))
    assert "is 14x7, but its sprite is 13x7" in error(game, *config, grid)


def test_a_rule_turns_the_colour_key_off(game):
    game.draw("p", flat(MAGENTA))
    game.draw("q", flat(MAGENTA))
    baked = bake(game, 'color_key = "ff00ff"\n', rule("q", "color_key = false"))
    assert not baked["p"].any()
    assert (baked["q"] == MAGENTA).all()


def test_slices_become_sprites(game):
    draw_icons(game)
    game.draw("plain", noise(2))
    game.configure(block_with("aseprite.md", "split_slices"))
    game.doit()
    baked = game.read("ui")
    assert baked.names == ["icons/close", "icons/panel", "plain"]
    assert np.array_equal(baked["icons/close"], ICONS[2:6, 1:5])
    assert baked.records["icons/close"]["pivot"] == {"x": 0.25, "y": 0.75}
    assert baked.records["icons/panel"]["scale9Borders"] == {"x": 2, "y": 2, "w": 4, "h": 2}
    game.draw("plain", noise(3))
    game.doit()
    game.assert_equals_clean_build()


def test_rules_names_and_maps_reach_slices(game):
    draw_icons(game)
    game.draw("icons_n", normals := noise(2, 16, 8))
    config = NORMAL, HALVES, 'split_slices = true\nrename = ["^icons/", ""]\n'
    assert bake(game, *config).names == ["close", "panel"]
    game.draw("icons_n", normals := normals[::-1].copy())
    bake(game, *config)
    assert np.array_equal(map_of(game, "panel"), normals[:6, 8:])
    rules = rule("icons/panel", "grid = [8, 2]"), rule("icons/close", "source_scale = 2")
    assert bake(game, *config, *rules)["close"].shape == (2, 2, 4)
    assert np.array_equal(map_of(game, "panel_0001"), normals[2:4, 8:])


def test_a_slice_moves_grows_and_hides(game):
    keys = ase.key(0, (0, 0, 2, 2)), ase.key(1, (4, 4, 4, 3)), ase.key(2, (0, 0, 0, 0))
    chunks = ase.slice_("eye", *keys), ase.slice_("hit", ase.key(0, (0, 0, 1, 1)))
    game.write("art/s.aseprite", ase.animation([ICONS] * 3, *chunks))
    game.draw("s_n", noise(2, 16, 8))
    baked = bake(game, NORMAL, 'split_slices = "eye"')
    assert baked.names == ["s/eye_0000", "s/eye_0001", "s/eye_0002"]
    assert baked["s/eye_0000"][..., 3].sum() == 4 * 255
    assert np.array_equal(baked["s/eye_0001"], ICONS[4:7, 4:8])
    assert not baked["s/eye_0002"].any()
    assert np.array_equal(map_of(game, "s/eye_0001"), noise(2, 16, 8)[4:7, 4:8])


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ("split_slices = true", "2 slices named `close`"),
        ('split_slices = "Panel"', "matches no slice here, but is close to 'panel'"),
        (rule("icons", "grid = { spacing = 1 }"), "Add the `size`"),
        (rule("icons", "grid = { size = 32 }"), "finds no whole cell in its 16x8"),
        (rule("icons", 'tags = "run"'), "only narrows `repeat`"),
        ('color_key = "pink"', "#ff00ff"),
    ],
)
def test_mistakes_are_named(game, config, words):
    draw_icons(game, ase.slice_("close", ase.key(0, (0, 0, 1, 1))))
    assert words in error(game, config)


def test_nine_slice_false_makes_plain_pictures(game):
    draw_icons(game)
    game.draw("radar_0.9.png", noise(1))
    game.draw("radar_0", noise(2))
    baked = bake(game, rule("*", "nine_slice = false"))
    assert baked.names == ["icons", "radar_0", "radar_0.9"]
    assert np.array_equal(baked["radar_0.9"], noise(1))
    assert "scale9Borders" not in baked.records["icons"]


def test_repeats_add_up_by_tag(game):
    tags = ase.tags(ase.tag("die", 0, 0), ase.tag("idle", 1, 1), ase.tag("run", 2, 2))
    game.write("art/hero.aseprite", ase.animation([ICONS] * 3, tags))
    for name in ("walk_1", "walk_2", "strip"):
        game.draw(name, noise(1))
    more = rule("hero", 'tags = "run"', "repeat = 2") + rule("walk_*", "repeat = 3")
    more += rule("strip", "grid = 8", "repeat = 4")
    block = block_with("rules.md", "attack*") + "\n" + more.replace(".a.", ".game.")
    game.configure('[defaults]\nformats = "packrat"\n' + block)
    game.doit()
    due = {"hero/die": 1, "hero/idle": 0, "hero/run": 2, "strip": 4, "walk": 3}
    assert repeats(game, "game") == due
    game.assert_equals_clean_build()


def test_a_rule_gives_its_own_source_scale_and_padding(game):
    game.draw("big", noise(1, 10, 10))
    game.draw("small", noise(2, 6, 6))
    baked = bake(game, HALVES, rule("big", "source_scale = 2"))
    assert baked["big"].shape == baked["small"].shape == (6, 6, 4)
    assert game.read("a-sd")["big"].shape == (3, 3, 4)
