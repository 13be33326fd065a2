"""The option `slices`. The engines read it in tests/engines/test_hitboxes.py."""

import pytest
from support import aseprite_files as ase
from support import scene
from support.boxer import FISTS, draw_boxer
from support.game import noise

from packrat_tasks.descriptors import parse_descriptor
from packrat_tasks.exporters import exporter

FORMATS = ['"pixi"', '"phaser"', '"godot"', '"godot", version = "3"', '"lua"', '"c"']


def frames(game, format):
    name = format.split('"')[1]
    path = game.out / f"sprites{exporter(name).suffix}"
    (page,) = parse_descriptor(path, path.read_bytes(), name).pages
    return [frame._replace(field=None) for frame in page.frames]


@pytest.mark.parametrize("format", FORMATS)
def test_it_adds_only_slices_and_follows_an_edit_to_one(game, format):
    def bake(slices):
        scene.bake(game, f"{{ format = {format}, slices = {slices} }}", "scales = [1, 0.5]")
        return game.outputs()

    draw_boxer(game)
    assert not [path for path, data in bake("false").items() if b"fist" in data]
    plain, before = frames(game, format), bake("true")
    assert frames(game, format) == plain

    # Only the slice changes, so the pages and all the frames' geometry stay as they are.
    path = game.art / "boxer.aseprite"
    old, new = (ase.slice_("fist", ase.key(1, (*FISTS[1][:2], n, 4)))[-16:] for n in (6, 10))
    path.write_bytes(path.read_bytes().replace(old, new))
    game.doit()
    changed = {path for path, data in game.outputs().items() if data != before[path]}
    assert len(changed - {"sprites.manifest.json"}) == 2
    game.assert_equals_clean_build()


@pytest.mark.parametrize("format", ["c", "godot"])
def test_a_text_that_the_engine_would_cut_short_is_refused(game, format):
    box = ase.slice_("box", ase.key(0, (0, 0, 1, 1))), ase.user_data("a\0b")
    game.write("art/a.aseprite", ase.animation([noise(1)], *box))
    scene.bake(game, f'"{format}"')
    (error,) = scene.bake(game, f'{{ format = "{format}", slices = true }}', fails=True).errors
    assert error.startswith("error: art/a.aseprite: ")
    assert "slice's name or user data" in error


def test_godot_4_has_them_as_metadata(game):
    draw_boxer(game)
    scene.bake(game, '{ format = "godot", slices = true, textures = "all" }')
    feet = '{"name": "feet", "rect": Rect2(4, 10, 6, 4), "pivot": Vector2(6, 14)}'
    due = f"metadata/pivot = Vector2(6, 14)\nmetadata/slices = [{feet}]\n"
    assert game.outputs()["sprites/boxer_0000.tres"].decode().endswith(due)
    assert game.outputs()["sprites/wall.tres"].endswith(b"metadata/slices = []\n")
