"""The manual's lines for browsers that no engine's page has, in Chromium."""

import re

import pytest
from support.doc_blocks import block_with
from support.game import noise
from support.web_art import count_of, from_png


@pytest.mark.runs_block("../README.md", "<!doctype html>")
def test_the_readme_shows_a_sprite(game, browser, phaser):
    game.draw("hero", noise(1))
    for name in ("dodo.py", "packrat.toml"):
        (game.root / name).unlink()
    command = re.search(r"(?m)^packrat ([^#\n]*)", block_with("../README.md", "\npackrat init"))[1]
    printed = re.search(r"(?s)\nThen, in .*?:\n\n(.*)", game.packrat(*command.split()).output)[1]
    game.doit()
    html = block_with("../README.md", "<!doctype html>")
    game.write("index.html", re.sub(r"// the lines.*", lambda _: printed, html))
    game.write("node_modules/phaser/dist/phaser.min.js", phaser.read_bytes())
    page = browser.open(browser.serve(game.root))
    assert any(count_of(from_png(page.screenshot()), noise(1)) == 1 for _ in range(100))


@pytest.mark.runs_block("hot-reload.md", "client.js")
def test_the_client_hands_over_each_bake(game, watch, browser, tmp_path):
    game.configure('[atlas.ui]\nsources = "art"\n[atlas.other]\nsources = "art"\n')
    game.draw("ok", noise(1, 10))
    url = browser.allow(watch(game, "--serve", "0").url)
    lines = re.sub(r'http://[^"]*/', url, block_with("hot-reload.md", "client.js"))
    page = browser.open(browser.serve(tmp_path))
    page.evaluate(
        f"""async () => {{
            const replaceTexture = (name, image, [{{ frame }}]) =>
                window.replaced = `${{name}} ${{image.width}} ${{frame.w}}`;
            {lines}
        }}"""
    )
    page.wait_for_function("window.replaced === 'ui 10 10'")
    game.draw("ok", noise(1, 20))
    page.wait_for_function("window.replaced === 'ui 20 20'")
