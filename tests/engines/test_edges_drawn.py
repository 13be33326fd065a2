"""With default settings and linear filtering, a sprite drawn from the page looks like its file."""

import json

import numpy as np
import pytest
from support.browser import PIXI
from support.doc_blocks import blocks
from support.game import flat, margin, noise
from support.web_art import from_png, installed

pytestmark = pytest.mark.engine

WIDTH, HEIGHT = 200, 800
VIEWS = [(1.37, 0), (2, 0), (1, 0.5), (1.37, 0.5), (2, 0.5)]  # a scale, and a shift in pixels
ROW = HEIGHT // len(VIEWS)  # Each has tiles on black above, and a disc on white below.
BARE = {"extrude": 0, "alpha": "clear"}
WHITE = (255, 255, 255, 255)


def draw_art(game, side):
    """Give what to draw: each sprite's name, x, y and scale."""
    for n, name in enumerate(("snow", "ice", "salt", "chalk")):
        game.draw(name, flat((255, 255 - n, 255, 255), side, side))
    game.draw("rock", noise(1, side, side))
    game.draw("moss", noise(2, side, side))
    disc = flat(WHITE, 22, 22)
    disc[..., 3] = np.clip(255 * (11 - np.hypot(*np.ogrid[-10.5:11, -10.5:11])), 0, 255)
    game.draw("disc", margin(np.where(disc[..., 3:] > 0, disc, 0), 2, 2, 2, 2))
    places = {"snow": (0, 0), "ice": (1, 0), "salt": (0, 1), "chalk": (1, 1)}
    places |= {"rock": (2, 0), "moss": (2, 1)}
    shots = []
    for row, (scale, shift) in enumerate(VIEWS):
        left, top, step = 4 + shift, row * ROW + 4 + shift, side * scale
        shots += [(n, left + x * step, top + y * step, scale) for n, (x, y) in places.items()]
        shots.append(("disc", left, top + ROW // 2, scale))
    return shots


def darkest(screen, side):
    """Among the white tiles, and around the white disc."""
    tiles, discs = [], []
    for row, (scale, _) in enumerate(VIEWS):
        top, end = row * ROW, int(2 * side * scale) + 3
        tiles.append(screen[top + 6 : top + end, 6:end, :3].min())
        discs.append(screen[top + ROW // 2 + 1 : top + ROW - 1, 1:-1, :3].min())
    return min(tiles), min(discs)


def assert_like_loose_files(game, format, draw, side=18, has_rim=False, **settings):
    """`draw` takes the shots, and whether they come from the page."""
    shots = draw_art(game, side)
    game.set(formats=format, **settings)
    game.doit()
    page, loose = (draw(shots, from_page)[..., :3].astype(int) for from_page in (True, False))
    seam, rim = darkest(page, side)
    assert (seam >= 252, rim >= 254) == (True, True)
    tiles = np.arange(HEIGHT) % ROW < ROW // 2
    assert np.abs(page - loose)[tiles].max() <= 3

    game.set(formats=format, **settings, **BARE)
    game.doit()
    seam, rim = darkest(draw(shots, True), side)
    assert (seam < 210, rim < 230) == (True, has_rim)


PHASER = """([width, height, row, shots, fromPage]) => new Promise((resolve) => {
  const scene = {
    preload() {
      if (fromPage) this.load.multiatlas('a', 'build/atlases/a.phaser.json', 'build/atlases');
      else for (const name of new Set(shots.map(([name]) => name))) this.load.image(name, `art/${name}.png`);
    },
    create() {
      for (let y = row / 2; y < height; y += row) this.add.rectangle(0, y, width, row / 2, 0xffffff).setOrigin(0);
      for (const [name, x, y, scale] of shots) {
        this.add.image(x, y, ...(fromPage ? ['a', name] : [name])).setOrigin(0).setScale(scale);
      }
      this.game.events.once('postrender', () => resolve(this.game.canvas.toDataURL()));
    },
  };
  const render = { antialiasGL: false, roundPixels: false };
  new Phaser.Game({ type: Phaser.WEBGL, width, height, render, banner: false, audio: { noAudio: true }, scene });
})"""  # noqa: E501

PIXI_JS = """async ([width, height, row, shots, fromPage]) => {
  const renderer = await PIXI.autoDetectRenderer({ width, height, preference: 'webgl' });
  const stage = new PIXI.Container(), white = stage.addChild(new PIXI.Graphics());
  for (let y = row / 2; y < height; y += row) white.rect(0, y, width, row / 2).fill(0xffffff);
  const sheet = fromPage && await PIXI.Assets.load('build/atlases/a.pixi.json');
  for (const [name, x, y, scale] of shots) {
    const texture = fromPage ? sheet.textures[name] : await PIXI.Assets.load(`art/${name}.png`);
    stage.addChild(new PIXI.Sprite({ texture, x, y, scale }));
  }
  renderer.render(stage);
  return renderer.canvas.toDataURL();
}"""


def in_browser(game, browser, engine, script):
    def draw(shots, from_page):
        page = browser.open(browser.serve(game.root), engine)
        screen = from_png(page.evaluate(script, [WIDTH, HEIGHT, ROW, shots, from_page]))
        assert not browser.complaints
        page.close()
        return screen

    return draw


def test_phaser(game, browser, phaser):
    assert_like_loose_files(game, "phaser", in_browser(game, browser, phaser, PHASER))


def test_phaser_on_a_page_whose_sides_would_be_powers_of_two(game, browser, phaser):
    """It would repeat such a page, and so blend the sprites at opposite edges."""
    shots = [shot for shot in draw_art(game, 31) if shot[0] not in ("disc", "ice", "salt")]
    for name in ("disc", "ice", "salt"):
        (game.art / f"{name}.png").unlink()
    formats = ["phaser", "json-array"]
    assert game.bake(formats=formats, max_size=[64, 100], **BARE).sizes == [(64, 64)]
    game.bake(formats=formats, max_size=[64, 100])
    draw = in_browser(game, browser, phaser, PHASER)
    assert np.abs(draw(shots, True).astype(int) - draw(shots, False)).max() <= 3


def test_pixi(game, browser):
    draw = in_browser(game, browser, installed(PIXI) / "dist/pixi.js", PIXI_JS)
    assert_like_loose_files(game, "pixi", draw, rotate=True)


def test_love(game, love):
    def draw(shots, from_page):
        lines = [
            f'g.rectangle("fill", 0, {y}, {WIDTH}, {ROW // 2})'
            for y in range(ROW // 2, HEIGHT, ROW)
        ]
        for name, x, y, scale in shots:
            loose = f'g.draw(g.newImage("art/{name}.png"))'
            call = f"draw_frame({json.dumps(name)}, 0, 0)" if from_page else loose
            lines.append(f"g.push() g.translate({x}, {y}) g.scale({scale}) {call} g.pop()")
        functions = blocks("engines/love.md")[2].replace("atlases.sprites", "atlases.a")
        body = "\n".join(lines)
        return love(f"{functions}local g = love.graphics\nfunction love.draw()\n{body}\nend")[1][
            :HEIGHT
        ]

    assert_like_loose_files(game, "lua", draw, has_rim=True)
