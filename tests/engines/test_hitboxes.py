"""In each engine, the manual's `hitbox` finds the very pixels of the fist that the engine draws.

The pages have a palette, so each engine also shows that it loads those.
"""

import numpy as np
import pytest
from PIL import Image
from support import scene
from support.boxer import FISTS, FRAMES, NOTE, draw_boxer, red_box
from support.browser import ENGINES, PIXI
from support.doc_blocks import block_with
from support.game import noise
from support.web_art import from_png, from_shot, installed

pytestmark = pytest.mark.engine

ROW = 48  # Each pose is drawn in a row of its own.
POSES = [(frame, mirrored) for frame in range(len(FISTS)) for mirrored in ("false", "true")]


def bake(game, format, settings=""):
    draw_boxer(game)
    game.draw("floor", noise(1, 100, 100) & np.uint8((0, 128, 128, 255)))  # worth a palette
    common = 'palette = true\nscale_filter = "nearest"\n'
    scene.bake(game, f"{{ format = {format}, slices = true }}", common + settings)
    with Image.open(game.out / "sprites.png") as page:
        assert page.mode == "P"


def assert_on_the_fists(boxes, screens, frames):
    """A box is None where the frame has no fist."""
    assert [box is None for box in boxes] == [FISTS[n] is None for n in frames]
    assert boxes == [red_box(screen) for screen in screens]


def assert_in_rows(lines, screen, frames):
    """Each line has the numbers of a box on the screen, if there is one."""
    boxes = [[float(n) for n in line] or None for line in lines]
    boxes = [box and [box[0], box[1] - n * ROW, *box[2:]] for n, box in enumerate(boxes)]
    rows = [screen[n * ROW : (n + 1) * ROW] for n in range(len(frames))]
    assert_on_the_fists(boxes, rows, frames)


@pytest.mark.runs_block("engines/phaser.md", "function hitbox")
def test_phaser(game, browser, phaser):
    bake(game, '"phaser"', "scales = [1, 0.5]")
    page = browser.open(browser.serve(game.out), phaser, ENGINES / "phaser_stage.js")
    page.add_script_tag(content=block_with("engines/phaser.md", "function hitbox"))
    found = page.evaluate(
        """async (frames) => {
            const keys = ['sprites', 'sprites@0.5x'];
            const scene = await stage(96, 96, (load) => {
                for (const key of keys) load.multiatlas(key, `${key}.phaser.json`);
            });
            const sprite = scene.add.sprite(40, 50, 'sprites').setScale(2);
            return keys.flatMap((key) => frames.map((frame) => {
                const box = hitbox(sprite.setTexture(key, frame), 'fist');
                const note = sprite.frame.customData.slices[1]?.data;
                return [box && [box.x, box.y, box.width, box.height], shoot(scene.game), note];
            }));
        }""",
        FRAMES,
    )
    boxes, shots, notes = map(list, zip(*found, strict=True))
    assert_on_the_fists(boxes, map(from_shot, shots), [0, 1, 2] * 2)
    assert notes[1] == NOTE
    assert not browser.complaints


@pytest.mark.runs_block("engines/pixi.md", "function hitbox")
@pytest.mark.parametrize("variant", ["", "@0.5x"])
def test_pixi(game, browser, variant):
    bake(game, '"pixi"', "scales = [1, 0.5]")
    scripts = installed(PIXI) / "dist/pixi.js", ENGINES / "pixi_stage.js"
    page = browser.open(browser.serve(game.out), *scripts)
    script = block_with("engines/pixi.md", "function hitbox")
    page.add_script_tag(
        content=script.replace("import", "const").replace("from 'pixi.js'", "= PIXI")
    )
    found = page.evaluate(
        """async (file) => {
            const [sheet, shoot] = [await PIXI.Assets.load(file), await camera(96)];
            return sheet.animations['boxer/jab'].map((texture) => {
                const sprite = new PIXI.Sprite(texture);
                const box = hitbox(sheet, sprite, 'fist');
                return [box && [box.x + 48, box.y + 48, box.width, box.height], shoot(sprite)];
            });
        }""",
        f"sprites{variant}.pixi.json",
    )
    assert_on_the_fists([box for box, _ in found], [from_png(s) for _, s in found], range(3))
    assert not browser.complaints


@pytest.mark.runs_block("engines/godot.md", "func hitbox")
def test_godot(game, godot):
    bake(game, '"godot", version = "3"')
    script = block_with("engines/godot.md", "func hitbox")
    game.write("box.gd", script.replace("sprite_frames.get_frame_texture", "frames.get_frame"))
    lines = ['var boxes = load("res://box.gd").new()', "var box"]
    for n in range(3):
        lines += [
            f"node = add(AnimatedSprite.new(), 40, {n * ROW + 20})",
            f'node.frames = frames; node.animation = "boxer/jab"; node.frame = {n}',
            'node.offset = Vector2(3, 1); box = boxes.hitbox(node, "fist")',
            "if box: box.position += node.position",
            'print("> ", str(box).replace("(", "").replace(")", "") if box else "")',
        ]
    note = 'frames.get_frame("boxer/jab", 1).get_meta("slices")[1].data'
    (*printed, text), screen = godot([*lines, f'print("> ", {note}.to_utf8().hex_encode())'])
    assert_in_rows([line.replace(",", " ").split() for line in printed], screen, range(3))
    assert bytes.fromhex(text).decode() == NOTE


@pytest.mark.runs_block("engines/love.md", "function hitbox")
def test_love(game, love):
    bake(game, '"lua"', "rotate = true")
    code = (block_with("engines/love.md", f"function {name}") for name in ("draw_frame", "hitbox"))
    body = 'print(">", hex(atlas.frames.boxer_0001.slices[2].data), #atlas.frames.wall.slices)\n'
    for n, (frame, mirrored) in enumerate(POSES):
        name, place = f'"{FRAMES[frame]}"', f"40, {n * ROW + 20}, {mirrored}"
        body += f'draw_frame({name}, {place}) print(">", "", hitbox({name}, "fist", {place}))\n'
    (facts, *lines), screen = love(f"{''.join(code)}function love.draw()\n{body}end")
    assert_in_rows([line[1:] for line in lines], screen, [frame for frame, _ in POSES])
    assert facts == [NOTE.encode().hex(), "0"]


@pytest.mark.runs_block("engines/raylib.md", "Rectangle hitbox")
def test_raylib(game, raylib):
    bake(game, '"c", enum = true', "rotate = true")
    drawing = block_with("engines/raylib.md", "void draw_sprite").partition("/* The sprite that")[0]
    body = ""
    for n, (frame, mirrored) in enumerate(POSES):
        name, place = f"PACKRAT_SPRITE_{FRAMES[frame].upper()}", f"40, {n * ROW + 20}, {mirrored}"
        body += f"""
            draw_sprite({name}, {place});
            box = hitbox({name}, "fist", {place});
            if (box.width > 0) fprintf(file, "%f %f %f %f", box.x, box.y, box.width, box.height);
            fputs("\\n", file);"""
    screen = raylib(
        f"""#include <stdio.h>
        #include <raylib.h>
        #include "build/atlases/sprites.h"
        {drawing}{block_with("engines/raylib.md", "Rectangle hitbox")}
        int main(void) {{
            FILE *file = fopen("boxes.txt", "w");
            Rectangle box;
            InitWindow(200, 400, "");
            load_pages();
            BeginDrawing();
            ClearBackground(BLACK);
            {body}
            EndDrawing();
            fputs(packrat_sprite_slices[PACKRAT_SPRITE_BOXER_0001].slices[1].data, file);
            return fclose(file);
        }}
        """
    )
    *lines, note = (game.root / "boxes.txt").read_text("utf-8").split("\n", len(POSES))
    assert_in_rows([line.split() for line in lines], screen, [frame for frame, _ in POSES])
    assert note == NOTE
