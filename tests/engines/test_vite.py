"""Real Vite runs the plugin that `packrat init` writes, and Chromium plays the game."""

import json
import os
import re
import subprocess
import time
from contextlib import ExitStack

import numpy as np
import psutil
import pytest
from support.aseprite_files import animation, tag, tags
from support.browser import ENGINES
from support.doc_blocks import block_with
from support.game import margin, noise
from support.newcomer import SCRIPTS, Repository, lines_of
from support.web_art import (
    NARROW,
    PLAYS,
    STILLS,
    WIDE,
    Pose,
    count_of,
    draw_cast,
    from_png,
    installed,
)

pytestmark = pytest.mark.engine

MODULES = ENGINES / "node_modules"
PACKAGES = {"pixi.js": "pixi.js", "phaser": "phaser", "phaser3": "phaser"}  # by their folders
PAGE = (
    '<!doctype html><link rel="icon" href="data:,"><script type="module" src="/main.js"></script>'
)
OVERLAY = "vite-error-overlay"


class ViteGame(Repository):
    def __init__(self, root, node, engine):
        super().__init__(root)
        self.art, self.out = root / "art", root / "public/atlases"
        self._vite = [node, installed(MODULES / "vite") / "bin/vite.js"]
        self._env = self.environment(PATH=SCRIPTS + os.pathsep + os.defpath, NO_COLOR="1")
        self.log = root.parent / "vite.log"
        package = {"type": "module", "dependencies": {PACKAGES[engine]: "*", "vite": "*"}}
        self.write("package.json", json.dumps(package))
        (root / "node_modules").mkdir()
        (root / "node_modules" / PACKAGES[engine]).symlink_to(installed(MODULES / engine))
        self.write("index.html", PAGE)
        self.write(
            "main.js", (ENGINES / f"vite_{PACKAGES[engine].removesuffix('.js')}.js").read_text()
        )
        self.write("vite.config.js", block_with("vite.md", "plugins:"))

    def add_defaults(self, lines):
        config = (self.root / "packrat.toml").read_text()
        self.configure(config.replace("# max_size = 2048", f"{lines}\n#"))

    def serve(self, stack, *args):
        """Start `vite`, and give its address."""
        with self.log.open("w") as log:
            command = [*self._vite, "--host", "127.0.0.1", "--port", "0", *args]
            self.process = subprocess.Popen(
                command, cwd=self.root, env=self._env, stdout=log, stderr=log
            )
        stack.callback(self.process.wait, 20)
        stack.callback(self.process.terminate)
        return self.until(lambda: re.search(r"Local: +(\S+)", self.log.read_text()))[1]

    def build(self):
        command = [*self._vite, "build"]
        return subprocess.run(command, cwd=self.root, env=self._env, capture_output=True, text=True)

    def until(self, condition):
        deadline = time.monotonic() + 40
        while not (result := condition()):
            assert time.monotonic() < deadline, self.log.read_text()
            time.sleep(0.05)
        return result

    def watcher(self):
        (child,) = (
            c for c in psutil.Process(self.process.pid).children() if "watch" in c.cmdline()
        )
        return child


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


def shot(page, name, flipped=False, step=0):
    return from_png(page.evaluate("(args) => draw(...args)", [name, flipped, step]))


def shows(page, name, pose, flipped=False, step=0):
    screen = shot(page, name, flipped, step)
    return np.array_equal(screen, pose.on_screen[:, :: -1 if flipped else 1])


def assert_shows(page, stills):
    for flipped in (False, True):
        for name, pose in stills.items():
            assert shows(page, name, pose, flipped), (name, flipped)
        for step, (pose, _) in enumerate(PLAYS["rat/sway"][:4]):
            assert shows(page, "rat/sway", pose, flipped, step), (step, flipped)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.runs_block("vite.md", "plugins:")
@pytest.mark.parametrize("engine", PACKAGES)
def test_a_running_game_takes_each_save(tmp_path, program, browser, stack, engine):
    game = ViteGame(tmp_path / "game", program("node"), engine)
    draw_cast(game)
    game.init()
    turns = engine == "pixi.js"  # The `phaser` format refuses to turn sprites.
    more = "rotate = true\nhashed_names = true" if turns else ""
    game.add_defaults(f"max_size = {NARROW if turns else WIDE}\n{more}")
    page = browser.open(browser.allow(game.serve(stack)))
    page.wait_for_function("!!window.draw")
    page.evaluate("window.isFirstLoad = true")
    assert any('"rotated": true' in f.read_text() for f in game.out.glob("*.json")) == turns
    assert_shows(page, STILLS)

    # A repaint, a sprite that grows and so moves the others, and one more page.
    stills = dict(STILLS)
    for name, pixels in (
        ("cliff", noise(20, 24, 22)),
        ("hero", margin(noise(21, 22, 20), 1, 3, 2, 0)),
        ("added", noise(22, 24, 24)),
    ):
        stills[name] = Pose(pixels)
        game.draw(name, pixels)
        if name == "added":  # A game can ask for a new frame only once it has arrived.
            stills["cliff"] = Pose(noise(23, 24, 22))
            game.draw("cliff", stills["cliff"].pixels)
            name = "cliff"
        game.until(lambda name=name: shows(page, name, stills[name]))
        assert_shows(page, stills)

    (game.art / "cliff.png").rename(tmp_path / "cliff.png")
    game.until(lambda: shows(page, "cliff", Pose(np.zeros((1, 1, 4), np.uint8))))
    game.write("art/<b>.png", "no picture")
    assert "art/<b>.png" in page.locator(f"{OVERLAY} .message-body").inner_text()
    (tmp_path / "cliff.png").replace(game.art / "cliff.png")
    (game.art / "<b>.png").unlink()
    page.locator(OVERLAY).wait_for(state="detached")
    game.until(lambda: shows(page, "cliff", stills["cliff"]))
    assert_shows(page, stills)

    frames = [noise(30), noise(31)]
    game.write("art/rat.aseprite", animation(frames, tags(tag("sway", 0, 1)), durations=[10, 90]))
    game.until(lambda: count_of(shot(page, "rat/sway", step=1), frames[1]))
    if not turns:
        game.until(lambda: page.evaluate("durations('rat/sway')") == [10, 90])
    assert page.evaluate("window.isFirstLoad")
    assert not [text for text in browser.complaints if "409" not in text]

    watcher = game.watcher()
    game.process.kill() if turns else game.process.terminate()
    game.until(lambda: has_ended(watcher))


def test_a_game_outlives_an_error_at_the_start_and_a_restart(tmp_path, program, browser, stack):
    game = ViteGame(tmp_path / "game", program("node"), "pixi.js")
    draw_cast(game)
    game.init()
    bad = game.write("art/bad.png", "no picture")
    page = browser.open(browser.allow(game.serve(stack, "--base", "/play/")))
    assert "art/bad.png" in page.locator(f"{OVERLAY} .message-body").inner_text()
    bad.unlink()
    page.wait_for_function("!!window.draw")
    assert_shows(page, STILLS)
    assert not page.locator(OVERLAY).count()

    # Vite restarts when its config is saved.
    watcher = game.watcher()
    game.write("vite.config.js", block_with("vite.md", "plugins:") + "// saved\n")
    game.until(lambda: "server restarted" in game.log.read_text())
    assert has_ended(watcher)
    game.draw("cliff", noise(20))
    page = browser.open(browser.allow(re.findall(r"Local: +(\S+)", game.log.read_text())[-1]))
    page.wait_for_function("!!window.draw")
    game.until(lambda: shows(page, "cliff", Pose(noise(20))))


@pytest.mark.parametrize("engine", ["pixi.js", "phaser"])
def test_a_build_ships_the_release_or_fails(tmp_path, program, browser, engine):
    game = ViteGame(tmp_path / "game", program("node"), engine)
    game.draw("hero", noise(1))
    lines = lines_of(game.init())
    game.write(
        "main.js", lines if engine == "pixi.js" else f"import Phaser from 'phaser';\n{lines}"
    )
    bad = game.write("art/bad.png", "no picture")
    failed = game.build()
    assert failed.returncode
    assert "art/bad.png" in failed.stdout + failed.stderr
    assert not (game.root / "dist").exists()

    bad.unlink()
    built = game.build()
    assert not built.returncode, built.stderr
    page = browser.open(browser.serve(game.root / "dist"))
    assert any(count_of(from_png(page.screenshot()), noise(1)) == 1 for _ in range(100))
    assert [url[-5:] for url in browser.requests if url.endswith((".png", ".webp"))] == [".webp"]
    assert not [url for url in browser.requests if "packrat" in url]
