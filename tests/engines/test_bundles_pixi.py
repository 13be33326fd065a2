"""PixiJS's own resolver chooses among the files that `bundles.json` lists."""

import pytest
from support.browser import PIXI
from support.doc_blocks import block_with
from support.game import flat
from support.web_art import from_png, installed

RED = (200, 10, 30, 255)
VARIANTS = 'variants = [{ scale = 1, name = "-hd", image = "png" }, { scale = 0.5, name = "-sd" }]'
SHOW = """async ([lines, ratio]) => {
    window.devicePixelRatio = ratio;
    const { Assets } = PIXI;
    const sheet = await eval(`(async () => { ${lines}; return sheet })()`);
    const renderer = await PIXI.autoDetectRenderer({ preference: 'webgl' });
    const shot = await renderer.extract.base64(new PIXI.Sprite(sheet.textures.ok));
    return [sheet.resolution, sheet.textureSource.label, shot];
}"""


@pytest.mark.runs_block("engines/pixi.md", "Assets.init")
@pytest.mark.parametrize(
    ("variants", "ratio", "scale", "ending"),
    [
        ("", 0.5, 0.5, ".webp"),
        ("", 1.5, 1, ".webp"),
        (VARIANTS, 0.5, 0.5, ".webp"),
        (VARIANTS, 1, 1, ".png"),
    ],
)
def test_pixi_chooses_the_scale_and_the_type(game, browser, variants, ratio, scale, ending):
    config = block_with("engines/pixi.md", "bundles = ")
    game.configure(config.replace("scales = [0.5, 1]", variants) if variants else config)
    game.draw("ui/ok", flat(RED, 16, 8))
    game.doit()
    page = browser.open(browser.serve(game.root), installed(PIXI) / "dist/pixi.js")
    lines = block_with("engines/pixi.md", "Assets.init").partition("\n")[2]
    resolution, address, shot = page.evaluate(SHOW, [lines, ratio])
    assert resolution == scale
    assert address.endswith(ending)
    assert from_png(shot).tolist() == flat(RED, 16, 8).tolist()
    assert not browser.complaints
