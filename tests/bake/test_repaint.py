"""A repaint reuses the names, places and descriptors of an earlier bake, but only where it may."""

import tempfile
import threading
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.game import ATLAS, Game, flat, noise

from packrat_tasks.pages.encode import webp

NAMES = ["a", "b", "walk_1", "walk_2"]
# All of one size, so that only which are alike or blank tells them apart.
PICTURES = [noise(1, 1, 1), noise(2, 1, 1), noise(3, 1, 1), flat(0, 1, 1)]
CASES = {
    "plain": {},
    "no aliases": {"alias": False},
    "stable": {"stable": True},
    "shared trim": {"trim": "shared"},
    "hashed names": {"hashed_names": True},
    "variants": {"scales": [1, 2], "image": ["webp", "png"], "formats": ["pixi", "typescript"]},
    "parts": {"formats": ["godot", "aseprite"], "max_size": 4},
}


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
@settings(max_examples=3)
@given(st.lists(st.tuples(st.sampled_from(NAMES), st.integers(0, 3)), min_size=4, max_size=6))
def test_repaints_that_make_or_break_aliases_and_blanks_equal_a_clean_build(case, repaints):
    with tempfile.TemporaryDirectory() as folder:
        game = Game(Path(folder) / "game")
        for number, name in enumerate(NAMES):
            game.draw(name, PICTURES[number % 3])
        game.set(**case)
        game.doit()
        for name, picture in repaints:
            game.draw(name, PICTURES[picture])
            game.doit()
            game.assert_equals_clean_build()


def test_repainting_one_of_many_sources_equals_a_clean_build(game):
    for number in range(150):
        game.draw(f"s{number}x", noise(number % 140, 4, 4))
    game.bake(max_size=48)
    for number, seed in [(149, 200), (70, 201), (0, 70), (71, 3)]:
        game.draw(f"s{number}x", noise(seed, 4, 4))
        game.doit()
    game.assert_equals_clean_build()


def test_a_repaint_loads_no_code_for_naming_or_placing(game):
    game.draw("s", noise(1))
    game.doit()
    game.draw("s", noise(2))
    run = game.shell(PYTHONPROFILEIMPORTTIME="1")
    assert run["a"]["written"] == ["a.png", "a.manifest.json"]
    assert "packrat_tasks.pages.draw" in run.output
    assert "frames.naming" not in run.output
    assert "bake.place" not in run.output


def test_a_repaint_repeats_the_warnings_and_restores_a_lost_descriptor(game):
    game.draw("what?", noise(1))
    game.draw("s", noise(1))
    game.set(formats=["json-array", "godot"])
    first = game.doit()
    (game.out / "a.json").unlink()
    game.draw("s", noise(2))
    game.doit()
    game.draw("s", noise(3))
    (game.out / "a.json").unlink()
    assert game.doit().warnings == first.warnings != []
    game.assert_equals_clean_build()


def test_a_repaint_can_take_an_atlas_over_its_budget(game):
    game.configure(ATLAS + "budget = { bytes = 4000 }")
    game.draw("s", flat(255, 64, 64))
    game.doit()
    game.draw("s", noise(1, 64, 64))
    (error,) = game.doit(fails=True).errors
    assert "over its budget" in error
    assert "`s` (64x64)" in error


def test_the_slow_pages_of_two_variants_are_encoded_side_by_side(game, monkeypatch):
    both = threading.Barrier(2, timeout=20)

    def encode(*arguments, real=webp.encode, **options):
        both.wait()
        return real(*arguments, **options)

    game.draw("s", noise(1))
    game.set(scales=[1, 0.5], image="webp")
    with monkeypatch.context() as patch:
        patch.setattr(webp, "encode", encode)
        game.doit(PACKRAT_JOBS="2")
    game.assert_equals_clean_build()
