"""Chromium decodes every image type, and real PixiJS loads what a web game would ship."""

import numpy as np
import pytest
from support.browser import ENGINES, PIXI
from support.game import flat, noise
from support.page_images import FILES, error, glow, opaque
from support.web_art import from_png, installed

# A 2D canvas would premultiply, and so round, what the decoder gave.
DECODE = """async (url) => {
    const options = { premultiplyAlpha: 'none', colorSpaceConversion: 'none' };
    const bitmap = await createImageBitmap(await (await fetch(url)).blob(), options);
    const gl = new OffscreenCanvas(1, 1).getContext('webgl2');
    const texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, bitmap);
    gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
    const pixels = new Uint8Array(4 * bitmap.width * bitmap.height);
    gl.readPixels(0, 0, bitmap.width, bitmap.height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    return [[bitmap.height, bitmap.width, 4], pixels.join()];
}"""


def in_chromium(browser, game, name):
    shape, values = browser.open(browser.serve(game.out)).evaluate(DECODE, name)
    return np.array(values.split(","), int).reshape(shape)


@pytest.fixture
def pixi(browser, game):
    """Runs a script in a page that has Pixi. The engine must have no complaint."""
    scripts = (installed(PIXI) / "dist/pixi.js", ENGINES / "pixi_stage.js")
    yield lambda *call: browser.open(browser.serve(game.out), *scripts).evaluate(*call)
    assert not browser.complaints


@pytest.mark.parametrize("image", FILES)
@pytest.mark.parametrize("effort", ["fast", "best"])
def test_chromium_decodes_each_type(game, browser, image, effort):
    art = opaque(glow(75)) if image == "jpeg" else glow(75)
    game.draw("glow", art)
    (by_pillow,) = game.bake(image=image, effort=effort).pages
    seen = in_chromium(browser, game, f"a.{FILES[image][0]}")
    if image == "avif" and not np.array_equal(seen[..., 3], art[..., 3]):
        # Debian 12's build takes any AVIF still's alpha to run from 16 to 235, whatever it says.
        art[..., 3] = by_pillow[..., 3] = np.rint((art[..., 3] - 16.0) * 255 / 219).clip(0, 255)
    assert np.array_equal(seen[..., 3], by_pillow[..., 3])
    assert error(seen, by_pillow) <= (0 if image in ("png8", "webp-lossless") else 1)
    assert error(seen, art) < 5


@pytest.mark.parametrize("colours", [2, 4, 16])
def test_chromium_decodes_each_depth_of_png8(game, browser, colours):
    art = glow(16)[np.arange(colours), 0][noise(1, 13, 5)[..., 0] % colours]
    game.draw("art", art)
    game.bake(image="png8")
    assert np.array_equal(in_chromium(browser, game, "a.png"), art)


@pytest.mark.parametrize(("mark", "scale"), [("@0.5x", 0.5), ("", 1), ("@2x", 2)])
def test_pixi_draws_every_webp_variant_at_one_size(game, pixi, mark, scale):
    art = flat(0, 24, 16)
    art[4:12, 8:20] = (40, 160, 240, 255)
    game.draw("box", art)
    game.set(formats="pixi", image="webp", source_scale=2, scales=[0.5, 1, 2])
    game.doit()
    *measures, shot = pixi(
        """async (url) => {
            const sheet = await PIXI.Assets.load(url);
            const { resolution, textureSource } = sheet;
            const sprite = PIXI.Sprite.from('box');
            const shot = (await camera(32))(sprite);
            return [resolution, textureSource.pixelWidth, sprite.width, sprite.height, shot];
        }""",
        f"a{mark}.pixi.json",
    )
    assert measures == [scale, 6 * scale, 12, 8]
    expected = flat(0, 32, 32)
    expected[18:22, 20:26] = art[4, 8]
    assert abs(from_png(shot).astype(int) - expected).max() <= 3


def test_pixi_follows_hashed_names_over_three_pages(game, browser, pixi):
    art = {name: noise(seed) for seed, name in enumerate(["ant", "bee", "cat"])}
    for name, pixels in art.items():
        game.draw(name, pixels)
    game.set(formats="pixi", image="webp-lossless", max_size=20, hashed_names=True)
    game.doit()
    shots = pixi(
        """async (frames) => {
            const { names } = await (await fetch('a.manifest.json')).json();
            await PIXI.Assets.load(names['a_1.pixi.json']);
            const shoot = await camera(32);
            return frames.map((name) => shoot(PIXI.Sprite.from(name)));
        }""",
        [*art],
    )
    for shot, pixels in zip(shots, art.values(), strict=True):
        assert np.array_equal(from_png(shot)[16:, 16:], pixels)
    fetched = {url.rpartition("/")[2] for url in browser.requests}
    assert len(game.outputs()) == 7
    assert fetched >= set(game.outputs())
