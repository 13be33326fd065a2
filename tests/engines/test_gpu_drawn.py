"""Engines draw the pages for the GPU that their formats allow, with the lines of the manual.

Each draws `hero` on black at its size and, with mipmaps, at a quarter of it.
"""

import json
import re
import subprocess

import numpy as np
import pytest
from support.browser import ENGINES
from support.doc_blocks import DOCS, block_with, blocks, prose
from support.game import flat, margin
from support.web_art import from_png, installed

pytestmark = pytest.mark.engine
both_ways = pytest.mark.parametrize("mipmaps", [False, True], ids=["plain", "mipmaps"])

LEAST_DB = {"astc": 40, "bc7": 38, "bc3": 32, "etc2": 30, "png": 45}
EXTENSIONS = {"astc": "astc", "bc7": "bptc", "bc3": "s3tc", "etc2": "etc", "png": "none"}
# Makes the browser a device that has one kind of compression.
DEVICE = """(kind) => {
    delete Navigator.prototype.gpu;
    for (const { prototype } of [WebGLRenderingContext, WebGL2RenderingContext]) {
        const { getExtension } = prototype;
        prototype.getExtension = function (name) {
            const lacks = /compress/.test(name) && !name.endsWith(`_${kind}`);
            return lacks ? null : getExtension.call(this, name);
        };
    }
}"""
# Stands in for the watcher: swaps in what the output folder holds now.
SWAP = """async () => (await reread({
    json: (link) => get(link ?? '').then((file) => file.json()),
    blob: (link) => get(link).then((file) => file.blob()),
}))()"""
FOLLOW = """
window.get = (link) => fetch(new URL(link, new URL(descriptor, location)), { cache: 'reload' });
window.onLoad = (src, read) => Object.assign(window, { descriptor: src, reread: read });
"""


def hero(width=72, height=48):
    """It fades downward. Its stripes average out only in a mipmap, and not in plain filtering."""
    y, x = np.mgrid[:height, :width]
    stripes = 50 * np.isin(x % 4, (1, 2))
    art = np.dstack([190 - x + stripes, 60 + y + stripes, 30 + stripes, 255 - 4 * y])
    return margin(art.astype(np.uint8), 8, 4, 4, 4)


def bake(game, config, art=None):
    game.draw("hero", hero() if art is None else art)
    game.draw("wall", flat((0, 255, 255, 255), 37, 21))
    game.configure(config)
    game.doit()


def one_atlas(format_, image, mipmaps, name="sprites"):
    keys = f"formats = [{format_}]\nimage = {image}\nmipmaps = {str(mipmaps).lower()}"
    return f'[atlas.{name}]\nsources = "art"\n{keys}\n'


def assert_drawn(screen, image, mipmaps, art=None):
    """`screen` has the frame at its top left, and the small one 100 pixels to the right."""
    art = hero() if art is None else art
    whole, (height, width) = art[..., :3] * (art[..., 3:] / 255), art.shape[:2]
    small = whole.reshape(height // 4, 4, width // 4, 4, 3).mean((1, 3))
    for left, due in [(0, whole), (100, small)][: 1 + mipmaps]:
        drawn = screen[: due.shape[0], left : left + due.shape[1], :3]
        decibels = 10 * np.log10(255**2 / max(np.mean((drawn - due) ** 2), 1e-9))
        assert decibels >= LEAST_DB[image] - 4 * bool(left), (image, left, decibels)


@pytest.fixture(scope="module")
def pixi_script(tmp_path_factory, program):
    """The manual's imports and its lines for bundles, joined by a bundler as in a game."""
    folder, modules = tmp_path_factory.mktemp("pixi"), ENGINES / "node_modules"
    (folder / "node_modules").symlink_to(installed(modules))
    (folder / "main.js").write_text(
        block_with("gpu.md", "pixi.js/ktx")
        + "import * as PIXI from 'pixi.js';\n"
        + f"import {{ followPixi }} from '{DOCS.parent}/packrat_tasks/preview/swap_pixi.js';\n"
        + f"{FOLLOW}followPixi(PIXI, onLoad);\n"
        + block_with("engines/pixi.md", "Assets.init")
        + """
        const renderer = await PIXI.autoDetectRenderer({ width: 160, height: 80 });
        const texture = [sheet, ...sheet.linkedSheets].find((s) => s.textures.hero).textures.hero;
        const scale = sheet.resolution;
        const sprites = [{ texture, scale }, { texture, x: 100, scale: scale / 4 }];
        const stage = new PIXI.Container({ children: sprites.map((s) => new PIXI.Sprite(s)) });
        window.shoot = () => (renderer.render(stage), renderer.canvas.toDataURL());
        export const address = texture.source.label;"""
    )
    bundler = [program("node"), modules / "rolldown/bin/cli.mjs", "--no-codeSplitting"]
    subprocess.run([*bundler, "main.js", "-o", "game.js"], cwd=folder, check=True)
    return (folder / "game.js").read_bytes()


def in_pixi(game, browser, script, image, ratio=1):
    game.write("game.js", script)
    page = browser.open(browser.serve(game.root))
    page.evaluate(DEVICE, EXTENSIONS[image])
    page.evaluate(f"window.devicePixelRatio = {ratio}")
    return page, page.evaluate("async () => (await import('/game.js')).address")


@both_ways
@pytest.mark.runs_block("gpu.md", "pixi.js/ktx")
def test_pixi_picks_and_draws_what_the_device_has(game, browser, pixi_script, mipmaps):
    bake(game, 'bundles = "pixi"\n' + one_atlas('"pixi"', [*LEAST_DB], mipmaps, "ui"))
    for image in LEAST_DB:
        page, address = in_pixi(game, browser, pixi_script, image)
        assert f"/ui.{image}" in address
        assert_drawn(from_png(page.evaluate("shoot()")), image, mipmaps and image != "png")
    assert not browser.complaints


@pytest.mark.parametrize("image", ["bc7", "bc3"])
def test_pixi_draws_a_variant_on_several_pages_and_swaps_it(game, browser, pixi_script, image):
    table = f'{{ type = "{image}", container = "ktx" }}' if image == "bc7" else f'"{image}"'
    config = 'bundles = "pixi"\n' + one_atlas('"pixi"', table, True, "ui")
    config += "source_scale = 2\nmax_size = [80, 64]\nnumber_pages = true\n"
    config += 'variants = [{ scale = 2 }, { scale = 1, image = "png" }]'
    bake(game, config)
    assert in_pixi(game, browser, pixi_script, image)[1].endswith(".png")
    page, _ = in_pixi(game, browser, pixi_script, image, ratio=2)
    assert_drawn(from_png(page.evaluate("shoot()")), image, True)
    bake(game, config, smaller := hero(48, 28)[:, ::-1])
    page.evaluate(SWAP)
    assert_drawn(from_png(page.evaluate("shoot()")), image, True, smaller)
    assert not browser.complaints


def test_pixi_draws_a_descriptor_that_it_loads_from_a_folder_named_for_a_scale(
    game, browser, pixi_script
):
    config = one_atlas('"pixi"', '"bc7"', False, "ui") + "source_scale = 2\nscales = [2]\n"
    config += 'page_name = "{variant}/{atlas}"\ndescriptor_name = "{variant}/{atlas}"'
    bake(game, config)
    direct = {"name": "ui", "assets": [{"alias": "ui", "src": "@2x/ui.pixi.json"}]}
    game.write("build/atlases/bundles.json", json.dumps({"bundles": [direct]}))
    page, _ = in_pixi(game, browser, pixi_script, "bc7")
    assert_drawn(from_png(page.evaluate("shoot()")), "bc7", False)
    assert not browser.complaints


@both_ways
@pytest.mark.runs_block("gpu.md", "this.load.texture")
def test_phaser_picks_and_draws_what_the_device_has(game, browser, phaser, mipmaps):
    version = "3" if "phaser3" in phaser.parts else "4"
    config = block_with("gpu.md", "[atlas.sprites]").replace('"4"', f'"{version}"')
    bake(game, config := config if mipmaps else config.replace("mipmaps = true", ""))
    game.write("swap.js", (DOCS.parent / "packrat_tasks/preview/swap_phaser.js").read_bytes())
    (filter_,) = re.findall(r"`(mipmapFilter: .*?)`", prose(DOCS / "gpu.md"))
    start = f"""async () => {{
        {FOLLOW} (await import('/swap.js')).followPhaser(Phaser, onLoad);
        await new Promise((done) => new Phaser.Game({{
            type: Phaser.WEBGL, width: 160, height: 80, audio: {{ noAudio: true }}, {filter_},
            scene: {{
                preload() {{ {block_with("gpu.md", "this.load.texture")} }},
                create() {{
                    this.add.image(0, 0, 'sprites', 'hero').setOrigin(0);
                    this.add.image(100, 0, 'sprites', 'hero').setOrigin(0).setScale(0.25);
                    window.shoot = () => (this.game.step(0, 0), this.game.canvas.toDataURL());
                    this.game.loop.stop();
                    done();
                }},
            }},
        }}));
        return descriptor;
    }}"""
    address = browser.serve(game.root)
    for image in reversed(LEAST_DB):
        page = browser.open(address, phaser)
        page.evaluate(DEVICE, EXTENSIONS[image])
        assert f"sprites.{image}." in page.evaluate(start)
        assert_drawn(from_png(page.evaluate("shoot()")), image, mipmaps)
    bake(game, config, smaller := hero(48, 28)[:, ::-1])
    page.evaluate(SWAP)
    assert_drawn(from_png(page.evaluate("shoot()")), image, False, smaller)
    assert not browser.complaints


@both_ways
def test_love_draws_every_type_in_every_container(game, love, mipmaps):
    kinds = [(image, "ktx") for image in LEAST_DB if image != "png"]
    kinds += [("bc7", "dds"), ("bc3", "dds")]
    (option,) = re.findall(r"pass `(.*?)` to `newImage`", prose(DOCS / "gpu.md"))
    lines = blocks("engines/love.md")[2]
    lines = lines.replace("page.image)", f"page.image, {option})") if mipmaps else lines
    config, body = "", ""
    for n, kind in enumerate(kinds):
        table = '{{ type = "{}", container = "{}" }}'.format(*kind)
        config += one_atlas('"lua"', table, mipmaps, f"kind{n}")
        body += f"""do {lines.replace("sprites", f"kind{n}")} draw_frame("hero", 0, {80 * n})
            love.graphics.scale(0.25) draw_frame("hero", 400, {320 * n}) love.graphics.scale(4) end
        """
    bake(game, config)
    _, screen = love(f"function love.draw()\n{body}end")
    for n, (image, _) in enumerate(kinds):
        assert_drawn(screen[80 * n :], image, mipmaps)


@both_ways
def test_raylib_draws_bc3(game, raylib, mipmaps):
    config, _, lines, *_ = blocks("engines/raylib.md")
    bake(game, f'{config}image = "bc3"\nmipmaps = {str(mipmaps).lower()}')
    screen = raylib(
        f"""#include <raylib.h>\n#include "build/atlases/sprites.h"\n{lines}
        int main(void) {{
            const Camera2D far = {{{{100, 0}}, {{0, 0}}, 0, 0.25f}};
            InitWindow(160, 80, ""); load_pages(); BeginDrawing(); ClearBackground(BLACK);
            draw_sprite(PACKRAT_SPRITE_HERO, 0, 0, false);
            BeginMode2D(far); draw_sprite(PACKRAT_SPRITE_HERO, 0, 0, false); EndDrawing();
            (void)sprite_at;
            return 0;
        }}"""
    )
    assert_drawn(screen, "bc3", mipmaps)
