"""Lighting and tile maps in Phaser, tilesets in Tiled, and maps in the preview and the report."""

import json
import os
import shutil
import subprocess

import numpy as np
import pytest
from support.game import ATLAS, flat, noise, rgba
from support.preview_page import GREEN, RED, await_colour
from support.web_art import from_png

pytestmark = pytest.mark.engine

NORMALS = 'maps = { normal = "{name}_n" }\n'
CUT = '[[atlas.a.sprite]]\nmatch = "tiles"\ngrid = 16\n'
SCENE = """(data) => new Promise((resolve) => {
  const scene = {
    preload() { %s },
    create() {
      %s
      this.game.events.once('postrender', () => resolve(this.game.canvas.toDataURL()));
    },
  };
  const render = { antialiasGL: false, roundPixels: false };
  const quiet = { banner: false, audio: { noAudio: true } };
  new Phaser.Game({ type: Phaser.WEBGL, width: 128, height: 128, render, ...quiet, scene });
})"""
LIT = SCENE % (
    "this.load.multiatlas('a', 'build/atlases/a.phaser.json', 'build/atlases');",
    """const image = this.add.image(64, 64, 'a', 'roof');
      if (image.setLighting) image.setLighting(true);
      else image.setPipeline('Light2D');
      this.lights.enable().setAmbientColor(0).addLight(data, 64, 400, 0xffffff, 1);""",
)
TILE_MAP = SCENE % (
    "this.load.image('a', 'build/atlases/a.png'); this.load.tilemapTiledJSON('map', data);",
    """const map = this.make.tilemap({ key: 'map' });
      map.createLayer(0, map.addTilesetImage('a', 'a'));
      this.cameras.main.setOrigin(0).setZoom(1.37);""",
)


def drawn(game, browser, phaser, script, data):
    page = browser.open(browser.serve(game.root), phaser)
    screen = from_png(page.evaluate(script, data))[..., :3].astype(int)
    assert not browser.complaints
    page.close()
    return screen


def tile_map(tileset, ids):
    size = {"width": len(ids[0]), "height": len(ids)}
    layer = {"type": "tilelayer", "name": "ground", "x": 0, "y": 0, "opacity": 1, "visible": True}
    layer |= size | {"data": [number + 1 for row in ids for number in row]}
    head = {"type": "map", "orientation": "orthogonal", "tilewidth": 16, "tileheight": 16}
    return head | size | {"layers": [layer], "tilesets": [{"firstgid": 1, **tileset}]}


def test_phaser_lights_the_side_that_faces_the_lamp(game, browser, phaser):
    game.draw("roof", flat((255, 255, 255, 255), 32, 32))
    slopes = [flat((x, 128, 218, 255), 16, 32) for x in (38, 218)]
    game.draw("roof_n", np.hstack(slopes))
    game.draw("other", noise(1, 40, 40))
    game.configure(f'{ATLAS}{NORMALS}formats = "phaser"\n')
    game.doit()
    for lamp, near, far in ((0, 60, 68), (128, 68, 60)):
        row = drawn(game, browser, phaser, LIT, lamp)[64, :, 0]
        assert row[near] > row[far] + 80


def test_a_phaser_tile_map_has_seams_only_without_extrusion(game, browser, phaser):
    sheet = flat((0, 0, 0, 255), 48, 48)
    sheet[16:32, 16:32] = 255
    game.draw("tiles", sheet)
    darkest = []
    for extrude in (1, 0):
        game.configure(f'{ATLAS}formats = "tiled"\npadding = 0\nextrude = {extrude}\n{CUT}')
        game.doit()
        level = tile_map(json.loads((game.out / "a.tsj").read_bytes()), [[4] * 8] * 8)
        darkest.append(drawn(game, browser, phaser, TILE_MAP, level).min())
    assert darkest[0] >= 254
    assert darkest[1] < 210 or phaser.parts[-3] != "phaser3"  # Phaser 4 clamps each tile itself.


def test_tiled_draws_the_tiles_and_reads_their_animation(game):
    if not shutil.which("tmxrasterizer"):
        pytest.skip("needs Tiled")
    sheet = noise(1, 48, 32)
    game.draw("tiles", sheet)
    game.configure(f'{ATLAS}formats = "tiled"\nextrude = 2\nborder = 1\n{CUT}duration = 250\n')
    game.doit()
    level = tile_map({"source": "build/atlases/a.tsj"}, [[0, 1, 2], [3, 4, 5]])
    game.write("map.tmj", json.dumps(level))
    home = {f"XDG_{kind}_HOME": str(game.root / "home") for kind in ("CONFIG", "DATA", "CACHE")}
    env = os.environ | home | {"QT_QPA_PLATFORM": "offscreen"}
    for command in (
        ["tmxrasterizer", "map.tmj", "map.png"],
        ["tiled", "--export-tileset", "tsx", "build/atlases/a.tsj", "a.tsx"],
    ):
        subprocess.run(command, cwd=game.root, env=env, check=True, timeout=60)
    assert np.array_equal(rgba(game.root / "map.png"), sheet)
    assert '<frame tileid="5" duration="250"/>' in (game.root / "a.tsx").read_text()


def test_the_preview_and_the_report_switch_to_a_map(game, browser, preview):
    game.draw("s", flat(RED))
    game.draw("s_n", flat(GREEN))
    game.configure(ATLAS + NORMALS)
    game.packrat("report", "--html", "report.html")
    report = browser.open(f"{browser.serve(game.root).rstrip('/')}/report.html")
    report.click("#figures")
    for page in (report, preview()):
        await_colour(page, "#page-view canvas", RED)
        page.select_option("#maps", "normal")
        await_colour(page, "#page-view canvas", GREEN)
    game.draw("s_n", flat(RED))
    page.locator("#last-bake", has_text=": 1 frame changed").wait_for()
