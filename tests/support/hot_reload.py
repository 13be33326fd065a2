"""A web game that takes new art as it runs: starting it, and waiting for what it shows."""

import shutil

import pytest

from support.game import REPO

PINK, LIME = (251, 1, 201, 255), (101, 251, 1, 255)
TIMEOUT_MS = 60_000
COUNT_PIXELS = """async (colour) => {
    const shot = await new Promise((taken) => game.renderer.snapshot(taken));
    const context = new OffscreenCanvas(shot.width, shot.height).getContext("2d");
    context.drawImage(shot, 0, 0);
    const pixels = new Uint32Array(context.getImageData(0, 0, shot.width, shot.height).data.buffer);
    const wanted = new Uint32Array(Uint8Array.from(colour).buffer)[0];
    return pixels.filter((pixel) => pixel === wanted).length;
}"""
AWAIT_PIXELS = f"""async ([colour, count]) => {{
    let found;
    for (const end = Date.now() + {TIMEOUT_MS}; found !== count && Date.now() < end; ) {{
        found = await ({COUNT_PIXELS})(colour);
    }}
    return found;
}}"""
FOLLOW = """async (url) => {
    const { watch } = await import(url + "client.js");
    window.heard = [];
    watch({
        async onAtlas(atlas) {
            heard.push("begun");
            await window.gate;
            const { width } = await atlas.image(`${atlas.name}.png`);
            const { meta } = await atlas.json(`${atlas.name}.json`);
            heard.push(`${width} ${meta.size.w} ${atlas.changed.sort()}`);
        },
        onRemoved: (name) => heard.push(`removed ${name}`),
        onErrors: (errors) => heard.push(`${errors.length} errors`),
        onConnection: (connected) => heard.push(connected ? "connected" : "lost"),
    });
}"""


@pytest.fixture
def example(game, phaser):
    """The example, with the sample art copied to its folder `art`."""
    shutil.copytree(REPO / "sample_assets", game.art, dirs_exist_ok=True)
    for file in (REPO / "examples/phaser").iterdir():
        if file.suffix in (".html", ".js", ".py", ".toml"):
            game.write(file.name, file.read_text().replace("../../sample_assets", "art"))
    game.write("node_modules/phaser/dist/phaser.min.js", phaser.read_bytes())
    return game


def play(browser, example, port):
    page = browser.open(f"{browser.serve(example.root)}?packrat={port}")
    page.evaluate("async () => { window.game = (await import('./game.js')).game }")
    wait(page, "game.scene.scenes[0]?.rat?.anims.isPlaying")
    return page


def wait(page, condition, argument=None):
    page.wait_for_function(condition, arg=argument, timeout=TIMEOUT_MS)


def assert_shows(page, colour, count):
    assert page.evaluate(AWAIT_PIXELS, [colour, count]) == count
