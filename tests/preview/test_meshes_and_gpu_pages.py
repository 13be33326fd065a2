"""What the preview and the report show of meshes, and of pages that browsers cannot decode."""

import json

import numpy as np
import pytest
from PIL import Image, ImageFilter
from support import mesh_art
from support.game import ATLAS, flat, margin
from support.preview_page import BLUE, GREEN, RED, expect
from support.web_art import from_png

AWAIT_NEAR = """async (canvas, colour) => {
    for (const end = Date.now() + 60000; Date.now() < end; ) {
        await new Promise(requestAnimationFrame);
        if (!canvas.width) continue;
        const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        for (let i = 0; i < data.length; i += 4) {
            const isNear = colour.every((part, c) => Math.abs(data[i + c] - part) < 8);
            if (isNear) return canvas.toDataURL();
        }
    }
}"""


def shot(page, canvas, colour):
    """The canvas, once it shows about this colour."""
    return from_png(page.locator(canvas).evaluate(AWAIT_NEAR, colour))


def where(pixels, colour):
    """The left, top, right and bottom of what has about this colour."""
    ys, xs = np.nonzero((abs(pixels.astype(int) - colour) < 8).all(axis=2))
    return np.array([xs.min(), ys.min(), xs.max(), ys.max()])


def is_line(pixels):
    """Where a mesh's outline is. It is smoothed, so its cyan is mixed with what lies below."""
    red, green, blue, alpha = np.moveaxis(pixels.astype(int), 2, 0)
    return (alpha > 150) & (green > 160) & (abs(green - blue) < 20) & (red < green - 50)


def flag(top, bottom):
    return np.vstack([flat(top, 16, 8), flat(bottom, 16, 8)])


def assert_upright(page, top, bottom):
    for canvas in ("#page-view canvas", "#selection canvas"):
        pixels = shot(page, canvas, top)
        assert where(pixels, top)[3] < where(pixels, bottom)[1]


def select(page, name):
    page.fill("#search", name)
    page.keyboard.press("Enter")


def figures(game):
    return json.loads(game.packrat("report", "--json").output)["atlases"]


@pytest.mark.parametrize("format", ["json-array", "libgdx"])
def test_the_outline_lies_on_a_turned_sprite(game, preview, format):
    hook = flat(RED, 40, 20)
    hook[:14, 6:] = 0
    game.draw("hook", margin(hook, 3, 1, 2, 6))
    game.set(formats=[format], mesh=6, rotate=True, max_size=[24, 64])
    page = preview()
    select(page, "hook")
    expect(page.locator("#selection dl")).to_contain_text("turned")
    for canvas in ("#page-view canvas", "#selection canvas"):
        pixels = shot(page, canvas, RED)
        art = Image.fromarray((pixels == RED).all(axis=2))
        near = np.array(art.convert("L").filter(ImageFilter.MaxFilter(7))) > 0
        assert near[is_line(pixels)].all()
        left, top, right, bottom = where(pixels, RED)
        assert is_line(pixels)[top + 4 : bottom - 4, left + 4 : right - 4].sum() > right - left
    assert pixels[bottom - 2, (left + right) // 2, 3] == 255  # The player shows it upright.
    assert pixels[top + 4, right - 4, 3] == 0
    assert "6 corners, 60% less drawn" in page.inner_text("#selection dl")

    page.click("#meshes")
    page.evaluate("() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
    for canvas in ("#page-view canvas", "#selection canvas"):
        assert not is_line(shot(page, canvas, RED)).any()


def test_the_preview_decodes_a_page_for_the_gpu(game, preview):
    game.draw("flag", flag(RED, BLUE))
    game.set(image="astc", mipmaps=True, bottom_up=True, hashed_names=True)
    page = preview()
    expect(page.locator("#pages")).to_contain_text(".astc.ktx")
    expect(page.locator("#meshes")).to_be_hidden()
    select(page, "flag")
    assert_upright(page, RED, BLUE)
    game.draw("flag", flag(GREEN, BLUE))
    assert_upright(page, GREEN, BLUE)


def test_the_reports_page_shows_both(game, browser):
    game.draw("flag", flag(RED, BLUE))
    game.set(image="bc7", mesh=True, alpha="premultiply")
    file = game.root / "report.html"
    game.packrat("report", "--html", str(file))
    page = browser.open("about:blank")
    page.route(file.as_uri(), lambda route: route.continue_())
    page.goto(file.as_uri())
    expect(page.locator("#overview")).to_contain_text("0% less")
    page.click("#overview button:text-is('flag')")
    expect(page.locator("#last-bake")).to_contain_text("Overdraw")
    assert_upright(page, RED, BLUE)
    assert is_line(shot(page, "#selection canvas", RED)).any()
    assert not browser.errors


def test_the_report_gives_the_overdraw_saved(game):
    mesh_art.draw_art(game)
    rule = 'sprite = [{ match = "hook", mesh = 6 }]\n'
    game.configure(f'{ATLAS}{rule}[atlas.b]\nsources = "art"\n')
    meshed, plain = (atlas["editions"][0] for atlas in figures(game))
    saved = 12 * 18 / (1 + 16 * 22 + 28 * 14 + 8 * 6 + 26 * 12)  # the inside of the hook
    assert meshed["overdraw_saved"] == pytest.approx(saved, abs=0.01)
    assert "overdraw_saved" not in plain
    _, head, first, second, *_ = game.packrat("report").output.splitlines()
    assert head.endswith("Memory  Overdraw")
    assert first.endswith(f"{meshed['overdraw_saved']:.0%} less")
    assert second.endswith("KiB")
    assert "Overdraw" not in game.packrat("report", "b").output


@pytest.mark.parametrize(("mipmaps", "blocks"), [(False, 64), (True, 64 + 16 + 4 + 1 + 1 + 1)])
def test_the_report_counts_a_byte_a_pixel_and_the_mipmaps(game, mipmaps, blocks):
    game.draw("s", flat(RED, 32, 32))
    game.set(image="bc7", mipmaps=mipmaps, padding=0, align=1, extrude=0)
    (atlas,) = figures(game)
    assert atlas["editions"][0]["memory"] == 16 * blocks
    assert f"{blocks / 64:.1f} KiB  32x32" in game.packrat("report").output


def test_phasers_gpu_pages_are_premultiplied_beside_straight_ones(game, preview):
    veil = (200, 100, 40, 128)
    game.draw("veil", flat(veil, 16, 16))
    phaser = '{ format = "phaser", version = "4" }'
    game.configure(f'{ATLAS}formats = [{phaser}]\nimage = ["astc", "png"]\n')
    page = preview()
    select(page, "veil")
    pixels = shot(page, "#selection canvas", veil)
    assert pixels[len(pixels) // 2, pixels.shape[1] // 2] == pytest.approx(veil, abs=4)
