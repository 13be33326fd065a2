"""examples/pygame, played with no display."""

import shutil

import numpy as np
import pytest
from support.game import REPO, rgba
from support.python_engines import engines_python, run, type_errors

pytestmark = pytest.mark.engine

# Holds keys for so many frames each, in the game's own loop, and prints what the panel says.
PLAYER = """
import collections, sys, types
import pygame
import game

CODES = {">": pygame.K_RIGHT, "<": pygame.K_LEFT, "^": pygame.K_SPACE, "r": pygame.K_r}
moves = [move.split(":") for move in sys.argv[1:]]
held = [keys for keys, frames in moves for _ in range(int(frames))]
said = [None]

def pressed():
    keys = held.pop(0)
    if not held:
        pygame.event.post(pygame.Event(pygame.QUIT))
    return collections.Counter(CODES[key] for key in keys)

class Font(pygame.Font):
    def render(self, words, *rest):
        if words != said[-1]:
            said.append(words)
        return super().render(words, *rest)

pygame.key.get_pressed, pygame.Font = pressed, Font
pygame.Clock = lambda: types.SimpleNamespace(tick=lambda rate: None)
game.main()
pygame.image.save(pygame.display.get_surface(), "screen.png")
print("|".join(said[1:]))
"""
FIRST_CHEESE = (">:15", ">^:1", ">:35")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("pygame")
    baked = shutil.ignore_patterns("atlases", ".packrat", ".doit.db*")
    for name in ("sample_assets", "examples/pygame"):
        shutil.copytree(REPO / name, root / name, ignore=baked)
    assert "warning" not in run(root / "examples/pygame", engines_python(), "-m", "doit")
    return root / "examples/pygame"


def play(folder, *moves):
    return run(folder, engines_python(), "-c", PLAYER, *moves).splitlines()[-1].split("|")


def test_the_game_can_be_won(folder):
    said = play(folder, *FIRST_CHEESE, ">:10", ">^:1", ">:140")
    assert said == [*(f"Cheese to find: {n}" for n in (3, 2, 1)), "You win! R plays again."]


def test_the_slime_starts_the_game_again(folder):
    said = play(folder, *FIRST_CHEESE, ">:80")
    assert said == [f"Cheese to find: {n}" for n in (3, 2, 3)]
    cheese = rgba(REPO / "sample_assets/items/cheese.png")
    drawn, opaque = rgba(folder / "screen.png")[98:112, 86:106], cheese[..., 3] == 255
    assert np.array_equal(drawn[opaque], cheese[opaque])


def test_the_game_passes_the_type_checker(folder):
    assert not type_errors(folder, "game.py")
