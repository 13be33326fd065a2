"""The lua format, in LÖVE, through the snippets of its page."""

import numpy as np
import pytest
from support import scene
from support.doc_blocks import blocks
from support.game import flat
from support.scene import FRAMES, MOMENTS, POSES, Shot

from packrat_tasks.exporters import exporter, output_paths
from packrat_tasks.model.art import Animation, Frame
from packrat_tasks.model.atlas import PackedAtlas, Page, Sprite
from packrat_tasks.model.geometry import Rect
from packrat_tasks.model.settings import FormatChoice, Recipe, Settings

pytestmark = pytest.mark.engine

ATLAS = 'local atlas = require("build.atlases.sprites")\n'


@pytest.mark.runs_block("engines/love.md", "function love.draw")
def test_the_first_snippet_shows_the_hero(game, love):
    scene.bake_as_documented(game, "love")
    _, screen = love(blocks("engines/love.md")[1])
    assert np.array_equal(screen, scene.placed(FRAMES["hero"], 100, 100, 200, 1600))


@pytest.mark.runs_block("engines/love.md", "function draw_frame")
def test_love_draws_every_pose_and_moment(game, love):
    scene.bake_scene(game, '"lua"')
    calls = [(f'"{shot.frame}"', str(shot.mirrored).lower()) for shot in POSES]
    calls += [(f'frame_at("{name}", {seconds})', "false") for name, seconds, _ in MOMENTS]
    placed = zip(calls, scene.origins(), strict=False)
    body = "".join(f"draw_frame({name}, {x}, {y}, {flip})\n" for (name, flip), (x, y) in placed)
    facts = """
    local wide, sides = atlas.frames.wide, atlas.frames["ui/panel"].nine_slice
    print(">", wide.rotated, wide.original_width, wide.original_height, atlas.premultiplied)
    print(">", sides.left, sides.top, sides.right, sides.bottom)
    """
    lines, screen = love(f"{blocks('engines/love.md')[2]}{facts}function love.draw()\n{body}end")
    scene.assert_shows(screen, [*POSES, *(Shot(frame) for *_, frame in MOMENTS)])
    assert lines == [["true", "31", "18", "false"], list(map(str, scene.BORDERS))]


def test_premultiplied_pages_say_so_and_blend_as_documented(game, love):
    game.draw("veil", flat((200, 100, 50, 102)))
    scene.bake(game, '"lua"', 'alpha = "premultiply"')
    mode = 'love.graphics.setBlendMode("alpha", atlas.premultiplied and "premultiplied" or nil)'
    _, screen = love(
        f'{blocks("engines/love.md")[2]}function love.draw() {mode} draw_frame("veil", 0, 0) end'
    )
    assert screen[0, 0].tolist() == [80, 40, 20]


def test_names_stay_text(game, love):
    frames, animations = scene.draw_odd_names(game, [*scene.ODD_NAMES, "\x011"])
    scene.bake(game, '"lua"')
    listing = 'for name in pairs(atlas.{0}) do print(">", "{0}", hex(name)) end\n'
    lines, _ = love(ATLAS + listing.format("frames") + listing.format("animations"))
    found = sorted((kind, bytes.fromhex(name).decode()) for kind, name in lines)
    assert found == [*(("animations", n) for n in animations), *(("frames", n) for n in frames)]


def test_an_empty_atlas_loads(game, love):
    scene.bake(game, '"lua"', "allow_empty = true")
    assert love(f'{ATLAS}print(">", #atlas.pages, next(atlas.frames))')[0] == [["0", "nil"]]


def test_fifty_thousand_frames_load(game, love):
    """Each has all that a frame can have and an animation of its own, and one plays them all."""
    box, count = Rect(0, 0, 4, 4), 50_000
    blank = Frame(*[None] * len(Frame._fields))
    frame = blank._replace(width=4, height=4, box=box, duration=40, pivot=(0.5, 1), centre=box)
    sprites = tuple(
        Sprite(frame._replace(name="f", number=n), 0, n, 0, False) for n in range(count)
    )
    animations = [Animation(f"a{n}", (n,)) for n in range(count)]
    animations.append(Animation("all", tuple(range(count))))
    page = Page("sprites", count, 4, sprites, 1, "sprites.png")
    atlas = PackedAtlas("sprites", "sprites", 1, (page,), sprites, tuple(animations), (), False)
    choice = FormatChoice("lua", ".lua", {"slices": False})
    paths = output_paths(Recipe("sprites", Settings())).common
    ((path, text),) = exporter("lua").export(atlas, choice, paths)
    game.write(f"build/atlases/{path.plain}", text)
    total = """
    local sum = 0
    for _, name in ipairs(atlas.animations.all.frames) do sum = sum + atlas.frames[name].x end
    print(">", sum, atlas.animations.a49999.frames[1])
    """
    assert love(ATLAS + total)[0] == [[str(sum(range(count))), "f_49999"]]
