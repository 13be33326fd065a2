"""Sample code that shows a sprite in each engine. A test compares it with docs/engines."""

import posixpath
import re
from string import Template
from typing import NamedTuple

from packrat_tasks.exporters.formats.c_text import constant


class Example(NamedTuple):
    """Real names from one atlas."""

    atlas: str
    frame: str
    region: str  # the frame's name without an index
    still: str = ""  # the frame, if it is one
    animation: str = ""
    key: str = ""  # of that animation in Phaser
    sheet: str = ""
    tag: str = ""  # of that sheet
    prefix: str = ""  # of the names in a C header


def filled(lines: str, example: Example, output: str, address: str) -> str | None:
    """The code with real names, or None if the atlas lacks something that it uses.

    `address` is the output folder as the game refers to it.
    """
    template, values = Template(lines), example._asdict()
    if not all(values.get(name, True) for name in template.get_identifiers()):
        return None
    quoted = {key: re.sub(r"""[\\'"]""", r"\\\g<0>", value) for key, value in values.items()}
    css_class = re.sub(r"\s", "-", f"{example.atlas}-{example.frame}")
    return template.substitute(
        quoted,
        output=output,
        address=address,
        folder=posixpath.dirname(f"{address}/{quoted['atlas']}"),  # that holds the pages
        module=f"{address}/{example.atlas}".replace("/", "."),
        constant=constant(f"{example.prefix}_sprite", example.frame),
        css_class=css_class.replace("&", "&amp;").replace('"', "&quot;"),
    )


_PHASER_STILL = """\
new Phaser.Game({
  scene: {
    preload() {
      this.load.multiatlas('$atlas', '$address/$atlas.phaser.json', '$folder');
      this.load.animation('$atlas-anims', '$address/$atlas.anims.json');
    },
    create() {
      this.add.image(100, 100, '$atlas', '$frame');
    },
  },
});
"""
_PHASER_ANIMATED = _PHASER_STILL.replace(
    "'$frame');\n",
    """'$frame');
      // Frames of unequal durations need Phaser 3.80 or later, other than 3.88.
      this.add.sprite(300, 100, '$atlas').play('$key');
""",
)
PHASER = (_PHASER_ANIMATED, _PHASER_STILL)

_PIXI_STILL = """\
import { Application, Assets, Sprite } from 'pixi.js';

const app = new Application();
await app.init();
document.body.append(app.canvas);
await Assets.load('$address/${atlas}_1.pixi.json');
app.stage.addChild(Sprite.from('$frame'));
"""
_PIXI_ANIMATED = _PIXI_STILL.replace("{ App", "{ AnimatedSprite, App").replace(
    "await Assets", "const sheet = await Assets"
)
_PIXI_ANIMATED += """\
app.stage.addChild(animated(sheet, '$animation')).position.set(300, 100);

// Unlike `sheet.animations`, this finds the frames on every page.
function animated(sheet, name) {
  const pages = [sheet, ...sheet.linkedSheets];
  const { data } = pages.find((page) => page.data.timing[name]);
  const { durations, repeat } = data.timing[name];
  const cycle = data.animations[name].map((frame, n) => ({
    texture: pages.find((page) => page.textures[frame]).textures[frame],
    time: durations[n],
  }));
  const textures = Array(repeat || 1).fill(cycle).flat();
  return new AnimatedSprite({ textures, loop: !repeat, updateAnchor: true, autoPlay: true });
}
"""
PIXI = (_PIXI_ANIMATED, _PIXI_STILL)


def from_bundles(lines: str) -> str:
    """Pixi's lines for a project that has `bundles.json`."""
    start = "await Assets.init({ basePath: '$address', manifest: 'bundles.json' });\n"
    lines = lines.replace("(app.canvas);\n", f"(app.canvas);\n{start}")
    return lines.replace("'$address/${atlas}_1.pixi.json'", "'$atlas'")


def _typed(lines: str) -> str:
    names = "AnimationName, FrameName" if "$animation" in lines else "FrameName"
    return (
        lines.replace("\n", f"\nimport type {{ {names} }} from './$output/$atlas';\n", 1)
        .replace("'$frame'", "'$frame' satisfies FrameName")
        .replace("(sheet, name)", "(sheet: any, name: AnimationName)")
        .replace("(frame, n)", "(frame: FrameName, n: number)")
    )


TYPESCRIPT = tuple(map(_typed, PIXI))

CSS = """\
<link rel="stylesheet" href="$address/$atlas.css">
<span class="$css_class"></span>
"""

EXOJS = """\
import { Application, Scene } from '@codexo/exojs';
import { AsepriteSheet, asepriteExtension } from '@codexo/exojs-aseprite';

class Level extends Scene {
  async load(loader) {
    this.sheet = await loader.load(AsepriteSheet, '$address/$atlas/$sheet.exojs.json');
  }

  init() {
    this.sprite = this.sheet.createAnimatedSprite().play('$tag');
    this.addChild(this.sprite);
  }

  update(delta) {
    this.sprite.update(delta);
  }

  draw(context) {
    context.backend.clear();
    context.render(this.root);
  }
}

const app = new Application({
  canvas: { element: document.querySelector('canvas'), width: 320, height: 180 },
  extensions: [asepriteExtension],
});
await app.start(new Level());
"""

_GODOT_STILL = """\
extends Sprite2D

func _ready():
    texture = load("res://$address/$atlas/$still.tres")
"""
# Only stills have files of their own.
_GODOT_ANIMATED = """\
extends Sprite2D

func _ready():
    texture = load("res://$address/$atlas.tres").get_frame_texture("$animation", 0)
"""
GODOT = (_GODOT_STILL, _GODOT_ANIMATED)
GODOT_3 = tuple(
    lines.replace("Sprite2D", "Sprite").replace("get_frame_texture", "get_frame") for lines in GODOT
)

LOVE = """\
local atlas = require("$module")
local frame = atlas.frames["$frame"]
local image = love.graphics.newImage("$folder/" .. atlas.pages[frame.page].image)
local quad = love.graphics.newQuad(frame.x, frame.y, frame.width, frame.height, image)

function love.draw()
  love.graphics.draw(image, quad, 100 + frame.left, 100 + frame.top)
end
"""

RAYLIB = """\
#include <raylib.h>
#include "$output/$atlas.h"

int main(void)
{
    InitWindow(640, 360, "$atlas");
    const PackratSprite *hero = &${prefix}_sprites[$constant];
    const PackratFrame *f = hero->frame;
    Texture2D page = LoadTexture(TextFormat("$folder/%s", ${prefix}_pages[hero->page].image));
    Rectangle source = {(float)f->x, (float)f->y, (float)f->width, (float)f->height};
    Vector2 position = {100, 100};
    while (!WindowShouldClose()) {
        BeginDrawing();
        ClearBackground(BLACK);
        DrawTextureRec(page, source, position, WHITE);
        EndDrawing();
    }
    return 0;
}
"""

LIBGDX = """\
TextureAtlas atlas = new TextureAtlas("$address/$atlas.atlas");
Sprite hero = atlas.createSprite("$region");
// In render(), between batch.begin() and batch.end():
hero.draw(batch);
"""

STARLING = """\
var assets:AssetManager = new AssetManager();
assets.enqueue(File.applicationDirectory.resolvePath("$address"));
assets.loadQueue(function():void { addChild(new Image(assets.getTexture("$frame"))); });
"""

COCOS2D = """\
for (int page = 1; ; page++) {
    std::string sheet = "$address/${atlas}_" + std::to_string(page) + ".plist";
    if (!FileUtils::getInstance()->isFileExist(sheet)) break;
    SpriteFrameCache::getInstance()->addSpriteFramesWithFile(sheet);
}
auto hero = Sprite::createWithSpriteFrameName("$frame");
hero->setPosition(100, 100);
addChild(hero);
"""

_PYGAME = """\
import pygame

from $module import Atlas

pygame.init()
screen = pygame.display.set_mode((640, 360))
clock = pygame.time.Clock()
atlas = Atlas()
while not pygame.event.get(pygame.QUIT):
    atlas.refresh()  # takes new art while `packrat watch` runs
    screen.fill("black")
    atlas.frame("$frame").draw(screen, 100, 100)
    atlas.frame_at("$animation", pygame.time.get_ticks() / 1000).draw(screen, 300, 100)
    pygame.display.flip()
    clock.tick(60)
"""

_ARCADE = """\
import arcade

from $module import Atlas

window = arcade.Window(640, 360)
atlas = Atlas()

@window.event
def on_draw():
    atlas.refresh()  # takes new art while `packrat watch` runs
    window.clear()
    atlas.frame("$frame").draw(100, 100, pixelated=True)
    atlas.frame_at("$animation", window.time).draw(300, 100, pixelated=True)

arcade.run()
"""

_PYGLET = """\
import time

import pyglet

from $module import Atlas

window = pyglet.window.Window(640, 360)
atlas = Atlas()
start = time.monotonic()

@window.event
def on_draw():
    atlas.refresh()  # takes new art while `packrat watch` runs
    window.clear()
    pyglet.sprite.Sprite(atlas.frame("$frame").image, 100, 100).draw()
    frame = atlas.frame_at("$animation", time.monotonic() - start)
    pyglet.sprite.Sprite(frame.image, 300, 100).draw()

pyglet.app.run()
"""


def _with_a_still(lines: str) -> tuple[str, str]:
    """These lines, and the same for art that has no animation."""
    return lines, re.sub(r"(?m)^(import time\n|.*(frame_at|monotonic|frame\.image).*)\n", "", lines)


PYGAME, ARCADE, PYGLET = map(_with_a_still, (_PYGAME, _ARCADE, _PYGLET))
