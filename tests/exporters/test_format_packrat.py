"""The packrat format, read as its page in the manual says, and held to its schema."""

import json
from importlib.resources import files

import numpy as np
import pytest
from jsonschema import Draft202012Validator
from support import aseprite_files as ase
from support import scene
from support.doc_blocks import block_with
from support.game import margin, noise, rgba

SCHEMA = files("packrat_tasks").joinpath("atlas.schema.json").read_text("utf-8")


def closed(table):
    """Readers ignore unknown keys, but Packrat must write none that the schema lacks."""
    return table | {"additionalProperties": False} if "required" in table else table


def load(game, name="sprites"):
    atlas = json.loads((game.out / f"{name}.packrat.json").read_bytes())
    schema = json.loads(SCHEMA, object_hook=closed)
    Draft202012Validator(schema).validate(atlas)
    return atlas


def by_name(records):
    return {record["name"]: record for record in records}


def drawn(game, atlas, frame):
    x, y, width, height = frame["rect"].values()
    cut = rgba(game.out / atlas["pages"][frame["page"]]["image"])[y : y + height, x : x + width]
    upright = np.rot90(cut) if frame["rotated"] else cut
    return scene.rebuilt(upright, *frame["offset"].values(), *frame["size"].values())


def test_it_gives_back_the_art_and_how_it_plays(game):
    Draft202012Validator.check_schema(json.loads(SCHEMA))
    scene.bake_scene(game, '"packrat"')
    atlas = load(game)
    frames, animations = by_name(atlas["frames"]), by_name(atlas["animations"])
    scene.assert_is_the_art({name: drawn(game, atlas, frame) for name, frame in frames.items()})
    assert frames["wide"]["rotated"]
    assert {name: played["frames"] for name, played in animations.items()} == scene.CYCLES
    assert {name: played["repeat"] for name, played in animations.items()} == scene.REPEATS
    assert {name: frames[name]["duration"] for name in scene.RAT} == scene.DURATIONS
    assert tuple(frames["rat_0001"]["pivot"].values()) == scene.PIVOT
    assert tuple(frames["ui/panel"]["nine_slice"].values()) == scene.BORDERS
    assert by_name(atlas["sheets"])["rat"]["frames"] == scene.RAT


@pytest.mark.runs_block("formats.md", '"format": "packrat"')
def test_the_manual_shows_what_is_written(game):
    marks = ase.tags(ase.tag("idle", 0, 0)), ase.slice_("bite", ase.key(0, (9, 2, 4, 3)))
    cel = ase.cel(0, margin(noise(1, 10, 6), 2, 1, 4, 5))
    game.write(
        "art/rat.aseprite", ase.sprite(ase.frame(ase.layer("body"), *marks, cel), size=(16, 12))
    )
    scene.bake(game, '"packrat"', name="ui")
    assert load(game, "ui") == json.loads(block_with("formats.md", '"format": "packrat"'))


def draw_fighter(game, reach=6):
    note = ase.user_data('say "hi"\n', colour=(1, 2, 3, 255), properties={"damage": 3})
    keys = ase.key(1, (2, 4, reach, 8), center=(2, 2, 2, 4), pivot=(2, 2)), ase.key(2, (0, 0, 0, 0))
    marks = ase.tags(ase.tag("jab", 0, 2, "pingpong")), note, ase.slice_("fist", *keys), note
    game.write("art/boxer.aseprite", ase.animation([noise(n) for n in range(3)], *marks))


def test_slices_follow_their_frames_and_the_scale_with_their_user_data(game):
    draw_fighter(game)
    settings = 'frame_names = "tag"\nscales = [1, 0.5]\nsprite = [{ match = "*", pivot = [0, 1] }]'
    scene.bake(game, '"packrat", "aseprite"', settings)
    user = {"color": "#010203ff", "data": 'say "hi"\n', "properties": {"damage": 3}}
    for name, n in (("sprites", 2), ("sprites@0.5x", 1)):
        atlas = load(game, name)
        fist = {"name": "fist", "x": n, "y": 2 * n, "width": 3 * n, "height": 4 * n}
        fist["pivot"] = {"x": 2 * n, "y": 3 * n}
        fist["center"] = {"x": 2 * n, "y": 3 * n, "width": n, "height": 2 * n}
        assert [frame.get("slices") for frame in atlas["frames"]] == [None, [fist | user]] * 2
        assert atlas["sheets"][0]["tags"][0].items() >= user.items()

    draw_fighter(game, reach=10)
    game.doit()
    assert load(game)["frames"][1]["slices"][0]["width"] == 10
    game.assert_equals_clean_build()


def test_a_nine_patch_keeps_its_content_margins(game):
    patch = margin(noise(1, 10, 10), 1, 1, 1, 1)
    patch[0, 3:8] = patch[2:9, 0] = patch[-1, 2:10] = (0, 0, 0, 255)
    game.draw("box.9.png", patch)
    scene.bake(game, '"packrat"')
    (frame,) = load(game)["frames"]
    assert frame["nine_slice"] == {"left": 2, "top": 1, "right": 3, "bottom": 2}
    assert frame["content"] == {"left": 1, "top": 1, "right": 1, "bottom": 2}


def test_it_holds_an_empty_atlas_and_tags_of_one_name(game):
    scene.bake(game, '"packrat"', "allow_empty = true")
    assert load(game)["frames"] == []
    twice = ase.tags(ase.tag("x", 0, 0), ase.tag("x", 1, 1))
    game.write("art/a.aseprite", ase.animation([noise(1), noise(2)], twice))
    game.doit()
    assert [played["frames"] for played in load(game)["animations"]] == [["a_0000"], ["a_0001"]]


def test_it_unpacks_unless_it_is_newer(game):
    scene.bake_scene(game, '"packrat"')
    path = game.out / "sprites.packrat.json"
    game.packrat("unpack", path, "loose")
    scene.assert_is_the_art({name: rgba(game.root / f"loose/{name}.png") for name in scene.FRAMES})
    path.write_text(json.dumps(load(game) | {"version": 2}))
    (error,) = game.packrat("unpack", path, "other", fails=True).errors
    assert "`version` is 2, which is newer than this Packrat" in error
