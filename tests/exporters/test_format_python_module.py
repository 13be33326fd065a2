"""The python format, as far as it can be tested without an engine."""

import ast
import sys

import pytest
from support import scene
from support.game import noise


@pytest.mark.parametrize("engine", ["pygame", "arcade", "pyglet"])
def test_a_module_imports_only_its_engine_and_the_standard_library(game, engine):
    scene.bake_scene(game, f'{{ format = "python", engine = "{engine}" }}')
    nodes = list(ast.walk(ast.parse((game.out / "sprites.py").read_bytes())))
    imported = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    imported |= {name.name for node in nodes if isinstance(node, ast.Import) for name in node.names}
    assert {name.partition(".")[0] for name in imported} - sys.stdlib_module_names == {engine}


def test_an_incremental_bake_equals_a_clean_one(game):
    scene.bake_scene(game, '"python"')
    module = game.outputs()["sprites.py"]
    game.draw("plank", noise(30, 25, 5))
    game.doit()
    assert game.outputs()["sprites.py"] == module
    game.assert_equals_clean_build()
    game.draw("plank", noise(30, 5, 5))
    game.doit()
    assert game.outputs()["sprites.py"] != module
    game.assert_equals_clean_build()


@pytest.mark.parametrize(
    ("formats", "settings", "words"),
    [
        ('"python"', 'alpha = "premultiply"', "readers of python cannot draw"),
        ('"python"', 'image = "avif"', "pygame-ce cannot load AVIF"),
        ('{ format = "python", engine = "pygam" }', "", "pygame"),
    ],
)
def test_what_no_engine_can_load_is_refused(game, formats, settings, words):
    game.draw("hero", noise(1))
    (error,) = scene.bake(game, formats, settings, fails=True).errors
    assert words in error
