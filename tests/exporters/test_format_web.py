"""What the web formats refuse, and what `packrat check` reads of them."""

import json

import pytest
from support.aseprite_files import animation, tag, tags
from support.game import ATLAS, noise
from support.web_art import NARROW, WIDE, draw_cast


def errors(game, format):
    game.set(formats=format)
    return game.doit(fails=True).errors


@pytest.mark.parametrize("format", ["phaser", "css"])
@pytest.mark.parametrize("setting", ["rotate = true", 'alpha = "premultiply"'])
def test_what_cannot_be_drawn_is_refused(game, format, setting):
    game.configure(f'{ATLAS}formats = "{format}"\n{setting}\n')
    assert f"{setting}, which readers of {format} cannot draw" in game.doit(fails=True).output


@pytest.mark.parametrize(
    ("format", "refused"),
    [
        ("pixi", ["__proto__", "__proto___1"]),
        ("phaser", ["__BASE", "__proto__", "__proto___1", "hasOwnProperty", "hasOwnProperty_1"]),
    ],
)
def test_names_that_break_the_engine_are_refused(game, format, refused):
    for stem in ("__BASE", "__proto__", "hasOwnProperty"):
        for ending in ("", "_1", "_2"):
            game.draw(stem + ending, noise(1))
    files = [error.split(": ")[1] for error in errors(game, format)]
    assert sorted(files) == [f"art/{name}.png" for name in refused]


@pytest.mark.parametrize("format", ["pixi", "phaser", "css"])
def test_two_animations_of_one_name_are_refused(game, format):
    moves = tags(tag("idle", 0, 0), tag("idle", 1, 1), tag("walk", 0, 1))
    game.write("art/rat.aseprite", animation([noise(1), noise(2)], moves))
    game.draw("rat/walk_1", noise(3))
    game.draw("rat/walk_2", noise(4))
    in_two, in_one_file = errors(game, format)
    assert all(part in in_one_file for part in ("art/rat.aseprite", "rat/walk/idle`"))
    assert all(part in in_two for part in ("art/rat.aseprite", "art/rat/walk_1.png", "rat/walk`"))


def test_two_names_for_one_class_are_refused(game):
    for name in ("a b", "a-b", "play-run", "run_1", "run_2"):
        game.draw(name, noise(1))
    frames, frame_and_animation = errors(game, "css")
    assert "art/a-b.png: it and art/a b.png" in frames
    assert "art/run_1.png: it and art/play-run.png" in frame_and_animation


def test_an_empty_atlas_has_the_files_that_need_no_page(game):
    game.set(formats=["json-hash", "pixi", "phaser", "css", "typescript"], allow_empty=True)
    game.doit()
    endings = {name.removeprefix("a.") for name in game.outputs()}
    assert endings == {"phaser.json", "anims.json", "css", "ts", "manifest.json"}


def test_json_hash_holds_the_records_of_json_array(game):
    draw_cast(game)
    game.draw("__proto__", noise(1))
    baked = game.bake(formats=["json-array", "json-hash"], rotate=True, max_size=NARROW)
    for number, sheet in enumerate(baked.sheets, 1):
        frames = {record.pop("filename"): record for record in sheet["frames"]}
        written = json.loads((game.out / f"a_{number}.hash.json").read_bytes())
        assert written == {"frames": frames, "meta": sheet["meta"]}


def test_check_names_a_repainted_sprite_by_its_class(game):
    draw_cast(game)
    game.set(formats="css", max_size=WIDE)
    game.doit()
    game.draw("boulder", noise(9, 24, 24))
    lines = [line.split() for line in game.packrat("check", fails=True).output.splitlines()]
    sprites = [line for line in lines if line[0] in ("added", "removed", "changed")]
    assert sprites == [["changed", "a-boulder"]]


def test_pixi_gets_a_variants_borders_in_screen_units(game):
    """It divides every other length by `meta.scale`."""
    game.draw("panel", noise(1))
    rule = 'sprite = [{ match = "panel", nine_slice = [2, 4, 6, 8] }]'
    game.configure(f'{ATLAS}formats = "pixi"\nscales = [0.5, 1, 2]\n{rule}')
    game.doit()
    for mark in ("@0.5x", "", "@2x"):
        panel = json.loads(game.outputs()[f"a{mark}.pixi.json"])["frames"]["panel"]
        assert panel["borders"] == {"left": 2, "top": 4, "right": 6, "bottom": 8}
