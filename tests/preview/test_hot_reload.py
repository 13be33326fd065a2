"""Games take new art as they run: `client.js`, examples/phaser, and the docs' C snippet."""

import ctypes
import socket
import subprocess
from urllib.parse import urlsplit

import pytest
from support.aseprite_files import animation, tag, tags
from support.doc_blocks import block_with
from support.game import ATLAS, flat, noise
from support.hot_reload import FOLLOW, LIME, PINK, assert_shows, play, wait


def test_the_example_swaps_pixels_sizes_and_timing_and_outlives_lost_art(example, watch, browser):
    url = browser.allow(watch(example, "--serve", "0").url)
    page = play(browser, example, urlsplit(url).port)

    example.draw("items/cheese", flat(PINK, 10, 10))
    assert_shows(page, PINK, 100)
    places = example.read("world").records
    example.draw("items/cheese", flat(LIME, 14, 60))
    assert_shows(page, LIME, 14 * 60)
    assert example.read("world").records["grass"] != places["grass"]
    frame = page.evaluate("game.scene.scenes[0].children.list[0].frame.cutY")
    assert frame == example.read("world").records["grass"]["frame"]["y"]

    both = tags(tag("idle", 0, 1), tag("run", 0, 1))
    rat = animation([flat(PINK, 5, 5), flat(PINK, 5, 5)], both, durations=[30, 70])
    example.write("art/characters/rat.aseprite", rat)
    assert_shows(page, PINK, 25)
    timing = "game.scene.scenes[0].rat.anims.currentAnim.frames.map((frame) => frame.duration)"
    assert page.evaluate(timing) == [30, 70]
    playing = "game.scene.scenes[0].children.list.filter((o) => o.anims?.isPlaying).length"
    assert page.evaluate(playing) == 3

    # Art that the game uses goes away for a while: a frame, a whole sheet and a tag.
    for name in ("items/cheese.png", "characters/bat"):
        (example.art / name).rename(example.root / name.partition("/")[2])
    example.write("art/characters/rat.aseprite", animation([flat(PINK, 6, 6)] * 2))
    assert_shows(page, PINK, 36)
    assert_shows(page, LIME, 0)
    (example.root / "cheese.png").rename(example.art / "items/cheese.png")
    example.write("art/characters/rat.aseprite", rat)
    assert_shows(page, LIME, 14 * 60)
    assert_shows(page, PINK, 25)
    wait(page, f"{playing} === 3")
    assert not [error for error in browser.errors if "409" not in error]


def test_the_example_runs_without_the_watcher(example, browser):
    example.draw("items/cheese", flat(PINK, 10, 10))
    example.doit()
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        port = deaf.getsockname()[1]
        browser.allow(f"http://127.0.0.1:{port}/")
        assert_shows(play(browser, example, port), PINK, 100)
    assert not [error for error in browser.errors if "Failed to load resource" not in error]


def test_the_client_never_mixes_bakes_and_misses_nothing(game, watch, browser, tmp_path):
    def hears(text):
        wait(page, "(text) => heard.includes(text)", text)
        return page.evaluate("heard.splice(0)")

    everything = "a.json,a.manifest.json,a.png"
    game.draw("s", noise(1, 10))
    watcher = watch(game, "--serve", "0")
    page = browser.open(browser.serve(tmp_path))
    page.evaluate(FOLLOW, browser.allow(watcher.url))
    assert hears(f"10 10 {everything}")[0] == "connected"

    # The game dawdles over one revision while the next is baked, which changes only the page.
    page.evaluate("() => { window.gate = new Promise((open) => window.openGate = open) }")
    game.draw("s", noise(1, 20))
    hears("begun")
    game.draw("s", noise(2, 20))
    watcher.until_baked("s", noise(2, 20))
    page.evaluate("openGate()")
    assert hears(f"20 20 {everything}")[0] == "begun"

    watcher.process.terminate()
    watcher.process.wait()
    hears("lost")
    game.draw("s", noise(3, 20))
    watch(game, "--serve", str(urlsplit(watcher.url).port))
    assert "removed a" not in hears("20 20 a.manifest.json,a.png")

    game.write("art/bad.png", "no picture")
    hears("1 errors")
    (game.art / "bad.png").unlink()
    hears("0 errors")
    game.configure(ATLAS.replace("atlas.a", "atlas.b"))
    hears("removed a")


@pytest.mark.runs_block("hot-reload.md", "atlas_changed")
def test_the_c_snippet_sees_each_change_once(game, program, tmp_path):
    code = block_with("hot-reload.md", "atlas_changed")
    flags = ["-std=c99", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", "-xc", "-"]
    command = [program("cc"), *flags, "-o", tmp_path / "poll.so"]
    subprocess.run(command, input=code, text=True, check=True)
    library, seen = ctypes.CDLL(str(tmp_path / "poll.so")), ctypes.c_uint64()

    def changed():
        return library.atlas_changed(bytes(game.out / "a.manifest.json"), ctypes.byref(seen))

    assert not changed()
    for seed in (1, 2):
        game.draw("s", noise(seed))
        game.doit()
        assert (changed(), changed()) == (1, 0)
