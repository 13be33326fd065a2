"""The preview in headless Chromium, through `packrat watch --serve`."""

from base64 import b64decode
from urllib.parse import urlsplit

import numpy as np
from support.aseprite_files import animation, key, slice_, tag, tags
from support.game import ATLAS, flat, margin, noise
from support.preview_page import BLUE, GREEN, RED, await_colour, expect

STRONGEST_CHANNEL = """(canvas) => {
    const middle = canvas.getContext("2d").getImageData(canvas.width / 2, canvas.height / 2, 1, 1);
    return middle.data.indexOf(250);
}"""
PIXELS = """(canvas) => {
    const { width, height } = canvas;
    const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
    return [height, width, btoa(Array.from(data, (n) => String.fromCharCode(n)).join(""))];
}"""


def pixels(page, canvas):
    height, width, data = page.locator(canvas).evaluate(PIXELS)
    return np.frombuffer(b64decode(data), np.uint8).reshape(height, width, 4)


def shown(page, size):
    """The frame in the close-up at its own size. It is drawn centred, at a whole scale."""
    canvas = pixels(page, "#selection canvas")
    scale = min(canvas.shape[0] // size[1], canvas.shape[1] // size[0])
    top, left = ((canvas.shape[i] - size[1 - i] * scale + scale) // 2 for i in (0, 1))
    return canvas[top::scale, left::scale][: size[1], : size[0]]


def test_a_save_shows_without_a_reload_and_the_place_is_kept(game, preview):
    game.configure(ATLAS + '[atlas.b]\nsources = ["art"]\nmax_size = 64\n')
    game.draw("big", noise(0, 64, 64))
    for n in range(40):
        game.draw(f"walk{n}_1", flat(BLUE))
        game.draw(f"walk{n}_2", flat(BLUE))
    game.draw("wall", flat(RED, 20, 20))
    page = preview()

    page.click(".atlas[title=b]")
    expect(page.locator("#pages option")).to_have_count(2)
    page.locator("#search").press_sequentially("wal")
    page.click("#matches button:text-is('wall')")
    page.click("#zoom")
    page.click("#zoom-in")
    page.locator("#animations").evaluate("list => list.scrollTop = 300")
    await_colour(page, "#page-view canvas", RED)
    number = page.input_value("#pages")

    def assert_same_place():
        expect(page.locator(".atlas[aria-current=true] b")).to_have_text("b")
        expect(page.locator("#pages")).to_have_value(number)
        expect(page.locator("#zoom")).to_have_text("200%")
        expect(page.locator("#search")).to_have_value("wal")
        expect(page.locator("#selection h3")).to_have_text("wall")
        expect(page.locator("#animations")).to_have_js_property("scrollTop", 300)

    game.draw("wall", flat(GREEN, 24, 20))
    await_colour(page, "#page-view canvas", GREEN)
    await_colour(page, "#selection canvas", GREEN)
    expect(page.locator("#last-bake")).to_contain_text("art/wall.png")
    assert_same_place()
    assert page.evaluate("neverReloaded")

    page.reload()
    assert_same_place()


def test_errors_warnings_and_a_lost_watcher_show(game, watch, browser):
    game.draw("s", flat(RED))
    watcher = watch(game, "--serve", "0")
    page = browser.open(browser.allow(watcher.url))
    expect(page.locator("#status")).to_have_text("Live")

    game.write("art/s.png", "no picture")
    expect(page.locator("#errors")).to_contain_text("art/s.png")
    expect(page).to_have_title("⚠ 1 error · a · Packrat")
    await_colour(page, "#page-view canvas", RED)

    game.write("build/atlases/a.json", "edited")
    game.draw("s", flat(GREEN))
    expect(page.locator("#errors")).to_be_hidden()
    expect(page.locator("#warnings")).to_contain_text("a.json: this output was edited")
    await_colour(page, "#page-view canvas", GREEN)

    watcher.process.terminate()
    watcher.process.wait()
    expect(page.locator("#lost")).to_be_visible()
    game.draw("s", flat(BLUE))
    watch(game, "--serve", str(urlsplit(watcher.url).port))
    await_colour(page, "#page-view canvas", BLUE)
    expect(page.locator("#lost")).to_be_hidden()


def test_an_atlas_that_cannot_be_described_shows_its_pages(game, preview):
    game.draw("s", flat(RED))
    game.doit()
    game.set(padding=5)
    game.write("art/s.png", "no picture")
    page = preview()
    await_colour(page, "#page-view canvas", RED)
    expect(page.locator("#last-bake")).to_contain_text("next good bake")


def test_names_stay_text(game, preview):
    name = "<img src=x onerror=alert(1)>&amp;"
    markup = tags(tag(name, 0, 1)), slice_(name, key(0, (0, 0, 2, 2)))
    game.write(f"art/{name}.aseprite", animation([flat(RED), flat(BLUE)], *markup))
    page = preview()
    game.write(f"art/{name}.png", "no picture")

    page.click(".animation")
    page.fill("#search", "<img")
    for part in ("#errors", ".animation", "#selection h3", "#selection dl", "#matches"):
        expect(page.locator(part)).to_contain_text(name)
    assert page.locator("img").count() == 1  # the logo


def test_an_animation_plays_in_order_and_in_time(game, watch, browser):
    def rat(*colours, durations=(50, 100, 200)):
        pictures = [flat(colour) for colour in colours]
        return animation(pictures, tags(tag("t", 0, 2, "pingpong_reverse")), durations=durations)

    game.set(max_size=4)  # a page for each frame
    game.write("art/rat.aseprite", rat(RED, GREEN, BLUE))
    page = browser.open("about:blank")
    page.clock.install()
    page.goto(browser.allow(watch(game, "--serve", "0").url))
    for colour in (RED, GREEN, BLUE):
        await_colour(page, ".animation canvas", colour)

    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 600)
    played = ""
    for _ in range(18):
        page.clock.run_for(50)
        played += "rgb"[page.locator(".animation canvas").evaluate(STRONGEST_CHANNEL)]
    assert "bbbbggrgg" in played
    page.clock.resume()

    game.write("art/rat.aseprite", rat(RED, (9, 9, 9, 255), BLUE))
    expect(page.locator("#last-bake")).to_contain_text(": 1 frame changed")
    expect(page.locator(".animation.changed")).to_be_visible()

    game.write("art/rat.aseprite", rat(RED, (9, 9, 9, 255), BLUE, durations=(10, 20, 30)))
    expect(page.locator(".animation small")).to_have_text("4 frames · 80 ms")


def test_a_turned_trimmed_premultiplied_frame_is_drawn_as_its_source(game, preview):
    source = margin(noise(1, 12, 5), left=3, top=1, right=1, bottom=4)
    source[2, 3:15, 3] = np.linspace(8, 250, 12)
    game.draw("s", source)
    game.set(rotate=True, max_size=[8, 64], alpha="premultiply")
    page = preview()
    assert game.read().records["s"]["rotated"]

    page.click("#outlines")
    page.click("#page-view canvas")
    expect(page.locator("#selection")).to_contain_text("turned")
    await_colour(page, "#selection canvas", source[1, 3].tolist())

    def on_black(picture):
        return picture[..., :3] * (picture[..., 3:] / 255)

    drawn = shown(page, (16, 10))
    assert (drawn[..., 3] == source[..., 3]).all()
    assert abs(on_black(drawn) - on_black(source)).max() < 2
