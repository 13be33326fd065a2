"""Listed animations, and animations and meshes that survive unpacking and baking again."""

import json
import re

import numpy as np
import pytest
from support.game import ATLAS, Game, noise

LISTS = """
[atlas.a.animations]
blink = ["open", "shut", "open"]
'say "hi".é' = { frames = ["walk_2", "open"], repeat = 2 }
back = { frames = ["walk_1", "walk_2", "walk_3"], direction = "pingpong" }
tile = []
"""
FAST = 'fast = { frames = ["open", "shut"], duration = [20, 30] }\n'


@pytest.fixture
def drawn(game):
    for n, name in enumerate(["open", "shut", "walk_1", "walk_2", "walk_3", "tile_1", "tile_2"]):
        game.draw(name, noise(n, 8, 8))
    return game


def load(game, name):
    return json.loads((game.out / name).read_bytes())


def again(game, descriptor, settings, *options):
    """A new project, from what was unpacked and the rules that came with it."""
    new = Game(game.root.parent / "again")
    new.unpacked = new.packrat("unpack", descriptor, "a", *options)
    rules = "".join(path.read_text("utf-8") for path in new.root.glob("a/*.rules.toml"))
    new.configure(f'[atlas.a]\nsources = "a"\n{settings}\n{rules}')
    new.doit()
    return new


def test_lists_are_played_beside_the_numbered_runs(drawn):
    drawn.configure(f'{ATLAS}formats = ["pixi", "css", "lua", "godot", "python"]\n{LISTS}{FAST}')
    drawn.doit()
    sheet = load(drawn, "a.pixi.json")
    assert sheet["animations"] == {
        "back": ["walk_1", "walk_2", "walk_3", "walk_2"],
        "blink": ["open", "shut", "open"],
        "fast": ["open", "shut"],
        'say "hi".é': ["walk_2", "open"],
        "walk": ["walk_1", "walk_2", "walk_3"],
    }
    assert sheet["timing"]["fast"] == {"durations": [20, 30], "repeat": 0}
    assert sheet["timing"]['say "hi".é'] == {"durations": [100, 100], "repeat": 2}
    drawn.draw("open", noise(9, 8, 8))
    drawn.doit()
    drawn.configure(f'{ATLAS}formats = "pixi"\n{LISTS}')
    drawn.doit()
    drawn.assert_equals_clean_build()


def test_a_list_stays_on_one_page(drawn):
    lists = 'animations = { one = ["open", "tile_2"], two = ["shut", "walk_1"] }'
    drawn.configure(f'{ATLAS}formats = "pixi"\nnumbered = "off"\nmax_size = [18, 8]\n{lists}')
    drawn.doit()
    pages = [json.loads(path.read_bytes()) for path in drawn.out.glob("*.pixi.json")]
    assert [set(p["frames"]) for p in pages if "one" in p["animations"]] == [{"open", "tile_2"}]


@pytest.mark.parametrize(
    ("settings", "told"),
    [
        ('animations = { x = ["open", "shot"] }', "`x` lists `shot`, which is no frame"),
        (
            'animations = { x = { frames = ["open"], duration = [1, 2] } }',
            "Give `x` one `duration`",
        ),
        ('animations = { x = { frames = ["open"], direction = "up" } }', "For `direction`, use"),
        ("animations = { x = { repeat = 1 } }", "Give `x` its `frames`"),
        (f'formats = "aseprite"\n[atlas.a.animations]\n{FAST}', "holds only one for each frame"),
    ],
)
def test_a_wrong_list_is_an_error(drawn, settings, told):
    drawn.configure(ATLAS + settings)
    (error,) = drawn.doit(fails=True).errors
    assert told in error


@pytest.mark.parametrize(
    ("format", "file", "keys"),
    [
        ("pixi", "a.pixi.json", ("animations", "timing")),
        ("phaser", "a.anims.json", ("anims",)),
        ("packrat", "a.packrat.json", ("animations",)),
    ],
)
@pytest.mark.parametrize("extension", ["false", "true"])
def test_animations_come_back(drawn, format, file, keys, extension):
    settings = f'formats = "{format}"\nkeep_extension = {extension}'
    drawn.configure(f"{ATLAS}{settings}\n{LISTS}{FAST}")
    drawn.doit()
    new = again(drawn, drawn.out / f"a.{format}.json", settings)
    assert not new.unpacked.warnings
    for key in keys:
        assert load(new, file)[key] == load(drawn, file)[key]


def test_phasers_own_file_gives_rates_yoyos_and_repeats(drawn):
    drawn.bake()
    steps = [{"key": "a", "frame": name} for name in ("shut", "open", "tile_1")]
    anims = [
        {"key": "once", "frames": steps, "frameRate": 20},
        {"key": "yoyo", "frames": steps, "frameRate": 5, "repeat": -1, "yoyo": True},
        {"key": "other", "frames": [{"key": "b", "frame": "elsewhere"}]},
    ]
    file = drawn.write("all.json", json.dumps({"anims": anims}))
    new = again(drawn, drawn.out / "a.json", 'formats = "pixi"', "--animations", file)
    assert '"other" is left out, as none of its frames' in new.unpacked.warnings[0]
    sheet = load(new, "a.pixi.json")
    assert sheet["animations"]["yoyo"] == ["shut", "open", "tile_1", "open"]
    assert sheet["timing"] == {
        "once": {"durations": [50] * 3, "repeat": 1},
        "yoyo": {"durations": [200] * 4, "repeat": 0},
    }


def test_tags_come_back_with_their_directions_and_durations(game):
    for n in range(4):
        game.draw(f"hero_{n}", noise(n, 8, 8))
    game.set(formats="aseprite")
    game.doit()
    sheet = load(game, "a/hero.aseprite.json")
    sheet["frames"][1]["duration"] = 250
    sheet["meta"]["frameTags"] = tags = [
        {"name": "walk", "from": 0, "to": 2, "direction": "pingpong", "repeat": "3"},
        {"name": "fall", "from": 2, "to": 3, "direction": "reverse"},
    ]
    path = game.write("build/atlases/a/hero.aseprite.json", json.dumps(sheet))
    new = again(game, path, 'formats = ["aseprite", "pixi"]')
    baked = load(new, "a/hero.aseprite.json")
    assert baked["meta"]["frameTags"] == tags
    assert [frame["duration"] for frame in baked["frames"]] == [100, 250, 100, 100]
    assert list(load(new, "a.pixi.json")["animations"]) == ["hero/fall", "hero/walk"]


@pytest.mark.parametrize(
    ("outer", "inner", "played", "repeat"),
    [
        ({}, {"repeat": "2"}, "012123", 0),
        ({"repeat": "3"}, {"direction": "reverse"}, "0213", 3),
        ({"direction": "reverse"}, {"repeat": "2"}, "321210", 0),
        ({"direction": "pingpong"}, {"repeat": "2"}, "0121232121", 0),
    ],
)
def test_an_outer_tag_plays_its_inner_tags_their_own_way(game, outer, inner, played, repeat):
    for n in range(4):
        game.draw(f"hero_{n}", noise(n, 8, 8))
    game.set(formats="aseprite")
    game.doit()
    sheet = load(game, "a/hero.aseprite.json")
    sheet["meta"]["frameTags"] = [
        {"name": "hit", "from": 1, "to": 2, **inner},
        {"name": "all", "from": 0, "to": 3, **outer},
    ]
    path = game.write("build/atlases/a/hero.aseprite.json", json.dumps(sheet))
    new = again(game, path, 'formats = ["aseprite", "pixi"]')
    assert not new.unpacked.warnings
    baked = load(new, "a.pixi.json")
    assert "".join(name[-1] for name in baked["animations"]["hero/all"]) == played
    assert baked["timing"]["hero/all"]["repeat"] == repeat


@pytest.mark.parametrize("is_split", [True, False])
def test_an_animation_that_linked_pages_share_comes_back_whole(drawn, is_split):
    drawn.configure(f'{ATLAS}formats = "pixi"\nnumbered = "off"\nmax_size = [18, 8]')
    drawn.doit()
    walk, paths = ["walk_1", "walk_2", "walk_3"], sorted(drawn.out.glob("*.pixi.json"))
    for path in paths:
        sheet = json.loads(path.read_bytes())
        own = [name for name in walk if name in sheet["frames"] or not is_split]
        path.write_text(json.dumps(sheet | {"animations": {"go": own}}))
    new = again(drawn, paths[0], 'formats = "pixi"')
    assert not new.unpacked.warnings
    assert load(new, "a.pixi.json")["animations"] == {"go": walk}


@pytest.mark.parametrize(
    ("frame", "repeat", "told"), [("far.png", 0, "`go` lists `far`"), ("shut", 99_999, "`go`")]
)
def test_an_animation_that_cannot_play_stops_the_bake(drawn, frame, repeat, told):
    drawn.bake()
    anims = [{"key": "go", "frames": [{"frame": "open"}, {"frame": frame}], "repeat": repeat}]
    drawn.write("build/atlases/a.anims.json", json.dumps({"anims": anims}))
    (warning,) = drawn.packrat("unpack", drawn.out / "a.json", "b").warnings
    assert '"go"' in warning
    rules = (drawn.root / "b/a.json.rules.toml").read_text()
    drawn.configure(f'[atlas.b]\nsources = "b"\n{rules}')
    assert told in drawn.doit(fails=True).errors[0]


def test_a_tag_whose_name_is_taken_is_kept_under_another(drawn):
    (sheet,) = drawn.bake().sheets
    sheet["meta"]["frameTags"] = [{"name": "go", "from": n, "to": n + 1} for n in (0, 2)]
    new = again(drawn, drawn.write("build/atlases/a.json", json.dumps(sheet)), 'formats = "pixi"')
    assert '"go" became "go_2"' in new.unpacked.warnings[0]
    lists = load(new, "a.pixi.json")["animations"]
    assert lists == {"go": ["open", "shut"], "go_2": ["tile_1", "tile_2"]}


def test_a_rule_restores_the_indexes_of_libgdx_and_no_others(drawn):
    rule = 'sprite = [{ match = "walk_[13]", numbered = "suffix" }]'
    drawn.configure(f'{ATLAS}formats = "libgdx"\n{rule}')
    drawn.doit()
    text = (drawn.out / "a.atlas").read_text()
    assert (text.count("index: 1\n"), text.count("index: 3\n"), text.count("index: -1")) == (
        1,
        1,
        5,
    )
    new = again(drawn, drawn.out / "a.atlas", 'formats = "libgdx"')
    assert re.sub("xy.*", "", (new.out / "a.atlas").read_text()) == re.sub("xy.*", "", text)


@pytest.mark.parametrize("corners", [3, 7, 16])
def test_meshes_come_back_with_as_many_corners(game, corners):
    y, x = np.ogrid[-30:30, -30:30]
    game.draw("ball", noise(1, 60, 60) * (x * x + y * y < 200)[..., None])
    game.draw("slope", noise(2, 30, 20) * np.tri(20, 30, 3, np.uint8)[..., None])
    old = game.bake(mesh=corners).records
    new = again(game, game.out / "a.json", "").read().records
    assert all(len(new[name]["vertices"]) == len(old[name]["vertices"]) for name in old)
