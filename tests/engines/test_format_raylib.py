"""The c format's extras, in raylib, through the snippets of its page.

Debian has no raylib, but the Python package's module exports all of it. A program is therefore
built as a library against that module, and its `main` is called from Python.
"""

import numpy as np
import pytest
from support import scene
from support.doc_blocks import blocks
from support.scene import FRAMES, MOMENTS, POSES, Shot

pytestmark = pytest.mark.engine


def constant(kind, name):
    return f"PACKRAT_{kind}_{name.replace('/', '_').upper()}"


@pytest.mark.runs_block("engines/raylib.md", "int main")
def test_the_first_snippet_shows_the_hero(game, raylib):
    scene.bake_as_documented(game, "raylib")
    trimmed = FRAMES["hero"][1:7, 2:12]
    assert np.array_equal(
        raylib(blocks("engines/raylib.md")[1]), scene.placed(trimmed, 100, 100, 640, 360)
    )


@pytest.mark.runs_block("engines/raylib.md", "void draw_sprite")
def test_raylib_draws_every_pose_and_moment(game, raylib):
    scene.bake_scene(game, '{ format = "c", enum = true }')
    calls = [(constant("SPRITE", shot.frame), shot.mirrored) for shot in POSES]
    calls += [(f"sprite_at({constant('ANIMATION', a)}, {time})", False) for a, time, _ in MOMENTS]
    placed = zip(calls, scene.origins(), strict=False)
    body = "".join(f"draw_sprite({id}, {x}, {y}, {flip:d});\n" for (id, flip), (x, y) in placed)
    screen = raylib(
        f'#include <raylib.h>\n#include "build/atlases/sprites.h"\n{blocks("engines/raylib.md")[2]}'
        'int main(void) {\nInitWindow(200, 1400, "");\nload_pages();\nBeginDrawing();\n'
        f"ClearBackground(BLACK);\n{body}EndDrawing();\nreturn 0;\n}}\n"
    )
    scene.assert_shows(screen, [*POSES, *(Shot(frame) for *_, frame in MOMENTS)])
