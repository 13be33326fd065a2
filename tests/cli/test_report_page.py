"""The page of `packrat report --html`, opened as a file in headless Chromium."""

import pytest
from support.aseprite_files import animation, tag, tags
from support.game import flat
from support.preview_page import BLUE, GREEN, RED, await_colour, expect


@pytest.fixture
def opened(game, browser, tmp_path):
    """Writes the page, and opens it. It may ask for nothing but itself."""
    file, asked = tmp_path / "report.html", []

    def open_(fails=False):
        game.packrat("report", "--html", str(file), fails=fails)
        page = browser.open("about:blank")
        page.route(file.as_uri(), lambda route: route.continue_())
        page.on("request", lambda request: asked.append(request.url))
        page.goto(file.as_uri())
        return page

    yield open_
    assert [url for url in asked if not url.startswith("data:")] == [file.as_uri()]
    assert not browser.errors


def test_the_figures_lead_to_the_art(game, opened):
    game.configure('[atlas.w]\neach = "art/*"\nmax_size = 20\nbudget = { pages = 1 }\n')
    game.write("art/a/rat.aseprite", animation([flat(RED), flat(BLUE)]))
    game.draw("b/big", flat(RED, 20, 20))
    game.draw("b/wall", flat(GREEN, 19, 19))
    game.write("art/c/bad.png", "no picture")
    page = opened(fails=True)
    expect(page.locator("#errors")).to_contain_text("art/c/bad.png")
    expect(page.locator("tr.alarming")).to_contain_text("OVER: pages by 1")
    expect(page.locator(".atlas.failing b")).to_have_text(["w/b", "w/c"])

    page.click("#overview button:text-is('wall')")
    expect(page.locator("#selection h3")).to_have_text("wall")
    await_colour(page, "#page-view canvas", GREEN)
    expect(page.locator("#last-bake")).to_contain_text("2 of 1")
    page.click("#last-bake button:has-text('big')")
    await_colour(page, "#page-view canvas", RED)

    page.click("#figures")
    page.click(".atlas[title='w/a']")
    expect(page.locator("#overview")).to_be_hidden()
    for colour in (RED, BLUE):
        await_colour(page, ".animation canvas", colour)
    expect(page.locator(".animation.changed")).to_have_count(0)


@pytest.mark.parametrize("image", ["webp-lossless", "avif", "jpeg"])
def test_it_draws_the_first_edition(game, opened, image):
    white = (255, 255, 255, 255)
    game.draw("s", flat(white, 16, 16))
    game.set(scales=[2, 1], image=[image, "png"], hashed_names=True)
    page = opened()
    page.click("#figures")
    page.click("#outlines")
    await_colour(page, "#page-view canvas", white)
    expect(page.locator("#pages")).to_contain_text("32 × 32")
    expect(page.locator("#last-bake dl")).to_have_count(4)


def test_names_stay_text(game, opened):
    name = "</script></noscript><img src=x onerror=alert(1)><!--<script>&amp;"
    game.set(frame_names="tag")
    game.write("art/s.aseprite", animation([flat(RED), flat(BLUE)], tags(tag(name, 0, 1))))
    page = opened()
    page.locator("#overview button", has_text=name).first.click()
    for part in ("#selection h3", ".animation", "#last-bake"):
        expect(page.locator(part)).to_contain_text(name)
    assert page.locator("img").count() == 1  # the logo


@pytest.mark.parametrize("sandbox", ["allow-scripts", ""])
def test_the_figures_show_in_a_sandbox(game, browser, sandbox):
    game.draw("wall", flat(RED))
    game.packrat("report", "--html", "site/r.html")
    game.write("site/index.html", f'<iframe src="r.html" sandbox="{sandbox}"></iframe>')
    frame = browser.open(browser.serve(game.root / "site")).frame_locator("iframe")
    figures = frame.locator("#overview" if sandbox else "pre")
    expect(figures).to_be_visible()
    assert "art/wall.png" in figures.inner_text()
