"""The live preview and hot reload, with variants, several image types and hashed names."""

from urllib.parse import urlsplit

from support.game import flat, noise
from support.hot_reload import FOLLOW, LIME, PINK, assert_shows, play, wait
from support.preview_page import GREEN, RED, await_colour, expect


def test_the_preview_follows_the_first_edition(game, preview):
    game.set(scales=[0.5, 1], image=["webp-lossless", "png"], hashed_names=True, max_size=20)
    game.draw("big", noise(1, 20, 20))
    game.draw("wall", flat(RED, 12, 12))
    page = preview()
    expect(page.locator("#pages option")).to_have_count(1)
    assert page.inner_text("#pages").startswith("a@0.5x.")
    assert ".webp" in page.inner_text("#pages")

    page.fill("#search", "wall")
    page.keyboard.press("Enter")
    await_colour(page, "#selection canvas", RED)
    game.draw("wall", flat(GREEN, 16, 12))
    await_colour(page, "#selection canvas", GREEN)
    expect(page.locator("#selection dl")).to_contain_text("8 × 6")


def test_the_client_reads_any_edition_by_its_plain_name(game, watch, browser, tmp_path):
    game.set(scales=[1, 2], image=["png", "webp"], hashed_names=True)
    game.draw("s", noise(1, 10))
    page = browser.open(browser.serve(tmp_path))
    follow = FOLLOW.replace("}.png", "}@2x.webp").replace("}.json", "}@2x.webp.json")
    page.evaluate(follow, browser.allow(watch(game, "--serve", "0").url))
    wait(page, "heard.some((text) => text.startsWith('20 20'))")
    game.draw("s", noise(1, 15))
    wait(page, "heard.some((text) => text.startsWith('30 30'))")


def test_the_example_takes_hashed_names(example, watch, browser):
    config = (example.root / "packrat.toml").read_text()
    example.configure(f"[defaults]\nhashed_names = true\nscales = [1, 2]\n{config}")
    example.draw("items/cheese", flat(PINK, 10, 10))
    page = play(browser, example, urlsplit(browser.allow(watch(example, "--serve", "0").url)).port)
    assert_shows(page, PINK, 100)
    example.draw("items/cheese", flat(LIME, 14, 20))
    assert_shows(page, LIME, 14 * 20)
