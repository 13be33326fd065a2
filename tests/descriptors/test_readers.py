"""Each format's reader gives back what a bake wrote."""

from urllib.parse import unquote

import numpy as np
import pytest
from support import scene
from support.game import ATLAS, noise, rgba
from support.web_art import bake_odd_names

from packrat_tasks.descriptors import READERS, parse_descriptor
from packrat_tasks.exporters import exporter

# For each format: the options to bake it with, and what it says of a frame besides where it lies.
FORMATS = {
    "json-array": ("", "pivot borders"),
    "json-hash": ("", "pivot borders"),
    "c": (", tables = true", ""),
    "cocos2d": ("", "pivot"),
    "css": (', prefix = ""', "pivot"),
    "defold": ("", "pivot"),
    "godot": (', textures = "all"', "pivot"),
    "godot 3": (', textures = "all", version = 3', "pivot"),
    "libgdx": (", extras = true", "pivot borders"),
    "lua": ("", "pivot borders"),
    "packrat": ("", "pivot borders"),
    "phaser": ("", "pivot borders"),
    "pixi": ("", "pivot borders"),
    "starling": ("", "pivot"),
}


def read(game, format):
    """Each frame by its name, with the path of its page."""
    found = {}
    for path in game.out.rglob(f"*{exporter(format).suffix}"):
        if not {".anims", ".manifest"} & set(path.suffixes):
            for page in parse_descriptor(path, path.read_bytes(), format).pages:
                image = path.parent / unquote(page.images[0].text())
                found |= {frame.name: (image, frame) for frame in page.frames}
    return found


def test_every_reader_is_tested_here_or_reads_sheets():
    """Unity's holds no untrimmed size, and is read in test_format_unity_defold.py."""
    assert all(name in {*FORMATS, "unity"} or exporter(name).writes_sheets for name in READERS)


@pytest.mark.parametrize("case", FORMATS)
def test_the_frames_that_are_read_give_the_art(game, case):
    format, (options, values) = case.split()[0], FORMATS[case]
    rotate = "rotate" not in exporter(format).limits
    scene.bake_scene(game, f'{{ format = "{format}"{options} }}', rotate=rotate)
    found, art = read(game, format), {}
    for name, (image, frame) in found.items():
        left, top, right, bottom = frame.covered.edges
        upright = np.rot90(rgba(image)[top:bottom, left:right], frame.rotation // 90)
        art[name] = scene.rebuilt(upright, frame.box.x, frame.box.y, *frame.size)
    scene.assert_is_the_art(art)
    assert any(frame.rotation for _, frame in found.values()) == rotate
    if "pivot" in values:
        _, rat = found["rat_0001"]
        assert np.multiply(rat.pivot, rat.size) == pytest.approx(scene.PIVOT, abs=0.01)
    if "borders" in values:
        assert found["ui/panel"][1].borders == scene.BORDERS


@pytest.mark.parametrize(
    "format", ["json-array", "json-hash", "c", "defold", "lua", "packrat", "phaser", "pixi"]
)
def test_odd_names_are_read_as_they_were(game, format):
    names = bake_odd_names(game, f'"{format}"')
    assert read(game, format).keys() == names.keys()


def test_css_names_a_frame_by_its_class(game):
    names = bake_odd_names(game, '{ format = "css", prefix = "" }')
    assert read(game, "css").keys() == {n.replace(" ", "-").replace("\n", "-") for n in names}


@pytest.mark.parametrize("scale", [0.5, 2])
def test_pixis_borders_are_read_in_the_pages_pixels(game, scale):
    """At scale 2 they are written as 0.5, 1, 1.5 and 2."""
    game.draw("panel", noise(1))
    rule = 'sprite = [{ match = "panel", nine_slice = [1, 2, 3, 4] }]'
    game.configure(f'{ATLAS}formats = "pixi"\nsource_scale = {scale}\nscales = [{scale}]\n{rule}')
    game.doit()
    assert read(game, "pixi")["panel"][1].borders == (1, 2, 3, 4)
