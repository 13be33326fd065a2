"""An artist at work in the preview: stepping, following a sprite, searching, and a small window."""

import numpy as np
from support.aseprite_files import animation, key, slice_, tag, tags
from support.game import ATLAS, flat, margin, noise
from support.preview_page import (
    BLUE,
    GREEN,
    RED,
    await_colour,
    await_middle,
    expect,
    middle,
    search,
)

PAGE, CLOSE_UP = "#page-view canvas", "#selection canvas"
EACH = '[atlas.w]\neach = "art/*"\n'
CLEAR = (0, 0, 0, 0)


def draw_rat(game, path="art/rat.aseprite", name="run"):
    """It plays blue, green, red, green. Its hitbox moves in the last stored frame."""
    keys = key(0, (0, 0, 2, 2), pivot=(1, 1)), key(2, (1, 1, 3, 2), pivot=(2, 0))
    markup = tags(tag(name, 0, 2, "pingpong_reverse")), slice_("hit", *keys)
    pictures = [flat(colour, 16, 16) for colour in (RED, GREEN, BLUE)]
    game.write(path, animation(pictures, *markup, durations=(50, 100, 200)))


def assert_step(page, number, colour, duration):
    expect(page.locator("#step")).to_have_text(f"frame {number} of 4")
    expect(page.locator("#step-facts")).to_contain_text(f"Duration{duration} ms")
    await_middle(page, CLOSE_UP, colour)


def test_an_animation_is_stepped_in_playing_order(game, preview):
    game.configure(ATLAS + 'max_size = 16\nsprite = [{ match = "rat", pivot = [0.25, 1.0] }]\n')
    draw_rat(game)
    page = preview()
    page.click("#pause")
    page.click(".animation")
    assert_step(page, 1, BLUE, 200)
    expect(page.locator("#step-facts")).to_contain_text("Pivot4, 16")
    expect(page.locator("#step-facts")).to_contain_text("hit: 3 × 2 at 1, 1; pivot 2, 0")

    page.keyboard.press(".")
    assert_step(page, 2, GREEN, 100)
    expect(page.locator("#step-facts")).to_contain_text("hit: 2 × 2 at 0, 0; pivot 1, 1")
    page.get_by_label("Next frame").click()
    assert_step(page, 3, RED, 50)
    await_middle(page, PAGE, RED)  # Each frame has a page of its own.
    page.keyboard.press("ArrowRight")
    assert_step(page, 4, GREEN, 100)
    page.keyboard.press(".")
    assert_step(page, 1, BLUE, 200)
    page.get_by_label("Previous frame").click()
    page.keyboard.press(",")
    assert_step(page, 3, RED, 50)

    draw_rat(game, name="dash")
    expect(page.locator("#selection h3")).to_have_text("rat/dash")
    assert_step(page, 3, RED, 50)

    page.click(PAGE)
    expect(page.locator("#selection-kind")).to_have_text("Frame")
    page.keyboard.press(".")
    assert_step(page, 4, GREEN, 100)


def test_speed_and_pausing(game, watch, browser):
    draw_rat(game)
    page = browser.open("about:blank")
    page.clock.install()
    page.goto(browser.allow(watch(game, "--serve", "0").url))
    page.click("#pause")
    page.click(".animation")
    assert_step(page, 1, BLUE, 200)
    page.select_option("#speed", "0.5")
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 600)

    def step_after(ms):
        page.clock.run_for(ms)
        return page.inner_text("#step").split()[1]

    page.locator(".animation").press("Space")
    assert [step_after(ms) for ms in (390, 20, 180, 20)] == ["1", "2", "2", "3"]
    page.keyboard.press("Space")
    assert step_after(250) == "3"
    assert middle(page, CLOSE_UP) == RED


def test_onion_skin_shows_the_neighbours(game, preview):
    for n in range(3):
        game.draw(f"walk_{n}", margin(flat(GREEN, 4, 12), left=4 * n, right=8 - 4 * n))
    page = preview()
    page.click("#pause")
    page.click(".animation")
    page.keyboard.press(".")
    await_middle(page, CLOSE_UP, GREEN)
    assert middle(page, CLOSE_UP, -60) == middle(page, CLOSE_UP, 60) == CLEAR

    page.click("#onion")
    before, after = middle(page, CLOSE_UP, -60), middle(page, CLOSE_UP, 60)
    assert (np.argmax(before[:3]), np.argmax(after[:3])) == (0, 2)
    assert 0 < before[3] == after[3] < 255
    assert middle(page, CLOSE_UP) == GREEN
    page.keyboard.press("o")
    assert middle(page, CLOSE_UP, -60) == CLEAR


def test_the_view_follows_the_selection(game, preview):
    game.set(max_size=64)
    game.draw("gem", flat(RED, 6, 6))
    for n in range(3):
        game.draw(f"rock{'abc'[n]}", noise(n, 20, 20))
    page = preview()
    search(page, "gem")
    for _ in range(3):
        page.keyboard.press("+")
    await_middle(page, PAGE, RED)
    zoom = page.inner_text("#zoom")

    def assert_follows(saved, name="gem"):
        expect(page.locator("#last-bake")).to_contain_text(saved)
        expect(page.locator("#selection h3")).to_have_text(name)
        await_middle(page, PAGE, RED)
        assert page.inner_text("#zoom") == zoom

    place = page.inner_text("#facts")
    game.draw("boulder", noise(5, 36, 36))
    assert_follows("boulder.png")
    assert page.inner_text("#facts") != place

    game.draw("cliff", noise(6, 64, 64))
    assert_follows("cliff.png")
    expect(page.locator("#pages")).to_have_value("1")

    (game.art / "gem.png").rename(game.art / "ruby.png")
    assert_follows("ruby.png", "ruby")

    # A twin that was there already is another sprite, but a later arrival is the same one.
    game.draw("twin", flat(RED, 6, 6))
    assert_follows("twin.png", "ruby")
    (game.art / "ruby.png").unlink()
    expect(page.locator("#gone")).to_have_text("ruby is no longer in this atlas.")
    game.draw("jewel", flat(RED, 6, 6))
    assert_follows("jewel.png", "jewel")


def test_the_selection_is_followed_through_a_rename_with_a_repaint(game, preview):
    game.configure(ATLAS.replace('"art"', '"art/now"'))
    for folder, names, colour in (("now", "gem rock", RED), ("then", "ruby stone", BLUE)):
        gem, rock = names.split()
        game.draw(f"{folder}/{gem}", flat(colour, 6, 6))
        game.draw(f"{folder}/{rock}", noise(1, 6, 6))
    game.draw("last/stone", noise(1, 6, 6))
    game.draw("last/tree", flat(GREEN, 9, 9))
    page = preview()
    search(page, "gem")
    expect(page.locator("#selection h3")).to_have_text("gem")
    game.configure(ATLAS.replace('"art"', '"art/then"'))  # It all changes in one bake.
    expect(page.locator("#selection h3")).to_have_text("ruby")
    await_middle(page, CLOSE_UP, BLUE)
    game.configure(ATLAS.replace('"art"', '"art/last"'))
    expect(page.locator("#gone")).to_have_text("ruby is no longer in this atlas.")


def test_sizes_name_their_scale(game, preview):
    game.set(scales=[0.5, 1])
    game.draw("gem", flat(RED, 8, 8))
    page = preview()
    search(page, "gem")
    expect(page.locator("#facts")).to_contain_text("4 × 4 at 0.5x")
    expect(page.locator("#atlases")).to_contain_text("at 0.5x")


def test_search_ranks_reaches_every_atlas_and_keeps_the_focus(game, preview):
    game.configure(EACH)
    for name in ("a/blue_grass", "a/bluegrass", "a/grass", "a/grassy", "a/shield_wall", "b/grass"):
        game.draw(name, flat(GREEN))
    game.draw("items/shield", flat(RED))
    page = preview()
    rows, chosen = page.locator("#matches button"), page.locator("#selection h3")

    search(page, "shield")  # before the other atlases' names have arrived
    expect(chosen).to_have_text("shield")
    page.click(".atlas[title='w/a']")

    search(page, "Grass")
    ranked = ["grass", "grassin w/b", "grassy", "blue_grass", "bluegrass"]
    expect(rows).to_have_text(ranked)
    expect(chosen).to_have_text("grass")
    expect(rows.first).to_be_focused()
    page.keyboard.press("ArrowDown")
    expect(page.locator("#facts")).to_contain_text("art/b/grass.png")
    page.keyboard.press("ArrowDown")
    expect(chosen).to_have_text("grassy")
    expect(rows).to_have_text(ranked)
    expect(rows.nth(2)).to_be_focused()

    page.click("#close")
    expect(rows.nth(2)).to_be_focused()
    for _ in range(3):
        page.keyboard.press("ArrowUp")
    expect(page.locator("#search")).to_be_focused()

    for path in ("items/shield.png", "art\\items\\shield.png", str(game.art / "items/shield.png")):
        search(page, path)
        expect(rows).to_have_count(1)
        expect(chosen).to_have_text("shield")
    await_colour(page, PAGE, RED)

    for name in ("b/moss_1", "b/moss_2"):
        game.draw(name, flat(BLUE))
    page.fill("#search", "moss")
    expect(rows).to_have_text(["mossanimation in w/b", "moss_1in w/b", "moss_2in w/b"])
    page.fill("#search", "moss_1.png")
    expect(rows).to_have_text(["moss_1in w/b"])
    page.fill("#search", "")
    page.click("#close")
    expect(page.locator(PAGE)).to_be_focused()
    page.click("#elsewhere")
    expect(page.locator(PAGE)).to_be_focused()


def test_matches_and_details_need_no_scrolling_at_360_px(game, preview):
    for n in range(12):
        draw_rat(game, f"art/rat{n}.aseprite")
    page = preview()
    page.set_viewport_size({"width": 360, "height": 640})

    def assert_in_view(*parts):
        for part in parts:
            expect(page.locator(part).first).to_be_in_viewport(ratio=0.99)

    search(page, "run")
    assert_in_view("#matches button", PAGE, CLOSE_UP, "#onion", "#selection h3", "#step-facts dd")
    assert page.evaluate("document.querySelector('main').scrollWidth") == 360

    page.fill("#search", "")
    page.locator(".animation").last.click()
    assert_in_view(CLOSE_UP, "#next", "#selection h3")
