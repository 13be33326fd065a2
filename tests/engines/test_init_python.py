"""The lines that `packrat init` prints for a Python game draw its art in the real engine."""

import pytest
from support import scene
from support.game import noise, rgba
from support.newcomer import Repository, lines_of
from support.python_engines import engines_python
from support.web_art import count_of

pytestmark = pytest.mark.engine

# Each saves the first frame that the game shows, and ends it.
PYGAME = """import os, pygame
os.environ["SDL_AUDIODRIVER"] = "dummy"
def shoot():
    pygame.image.save(pygame.display.get_surface(), "screen.png")
    os._exit(0)
pygame.display.flip = shoot
"""
PYGLET = """import os, pyglet
def shoot(_):
    window.switch_to()
    window.dispatch_event("on_draw")
    shot = pyglet.image.get_buffer_manager().get_color_buffer().get_image_data()
    shot.save("screen.png")
    os._exit(0)
pyglet.clock.schedule_once(shoot, 0)
"""


@pytest.mark.parametrize("is_animated", [False, True])
@pytest.mark.parametrize("engine", ["pygame", "arcade", "pyglet"])
def test_the_printed_lines_draw_the_art(tmp_path, program, engine, is_animated):
    program("xvfb-run")
    repo = Repository(tmp_path / "repo")
    hero, bat = noise(1, 4, 4).repeat(4, 0).repeat(4, 1), noise(2, 4, 4).repeat(4, 0).repeat(4, 1)
    repo.draw("art/hero", hero)
    for name in ("art/bat_1", "art/bat_2") if is_animated else ():
        repo.draw(name, bat)
    repo.write("game/main.py", f"import {engine}")
    lines = lines_of(repo.init())
    assert repo.config["atlas"]["sprites"]["palette"]
    repo.packrat("bake")
    repo.write("game/main.py", (PYGAME if engine == "pygame" else PYGLET) + lines)
    scene.on_screen(repo.root, engines_python(), "game/main.py")
    screen = rgba(repo.root / "screen.png")
    assert (count_of(screen, hero), count_of(screen, bat)) == (1, is_animated)
