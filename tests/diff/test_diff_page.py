"""The page of `packrat diff --html`, opened as a file in headless Chromium."""

import numpy as np
import pytest
from support.aseprite_files import animation, slice_, tag, tags
from support.game import ATLAS, flat, margin, noise
from support.preview_page import BLUE, GREEN, RED, await_colour, expect
from support.repository import commit

MARKED, SLICE, PIVOT = (255, 45, 149, 255), (255, 111, 216, 255), (255, 255, 255, 255)
# The bounds of a colour on a canvas, and how many pixels have it.
FIND = """(canvas, colour) => {
    const { width, height } = canvas;
    const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
    const wanted = new Uint32Array(Uint8Array.from(colour).buffer)[0];
    const found = { count: 0, left: width, right: 0 };
    new Uint32Array(data.buffer).forEach((pixel, i) => {
        if (pixel !== wanted) return;
        found.count++;
        found.left = Math.min(found.left, i % width);
        found.right = Math.max(found.right, i % width + 1);
    });
    return found;
}"""


@pytest.fixture
def opened(game, browser, tmp_path):
    """Writes the page, and opens it. It may ask for nothing but itself."""
    file, asked = tmp_path / "diff.html", []

    def open_(prepare=lambda page: None, **media):
        game.packrat("diff", "--html", str(file))
        page = browser.open("about:blank")
        page.emulate_media(**media)
        page.route(file.as_uri(), lambda route: route.continue_())
        page.on("request", lambda request: asked.append(request.url))
        prepare(page)
        page.goto(file.as_uri())
        return page

    yield open_
    assert {url for url in asked if not url.startswith("data:")} == {file.as_uri()}
    assert not browser.errors


def find(page, pane, colour):
    await_colour(page, f"{pane} canvas", colour)
    return page.locator(f"{pane} canvas").evaluate(FIND, colour)


def test_a_repaint_is_shown_crisply_marked_counted_and_swiped(game, opened):
    game.draw("wall", flat(RED, 10, 10))
    commit(game.root)
    repainted = flat(RED, 10, 10)
    repainted[:3, 8:] = BLUE
    game.draw("wall", repainted)
    page = opened()
    expect(page.locator(".marked figcaption")).to_have_text("6 px changed")
    whole = find(page, ".before", RED)
    zoom = (whole["right"] - whole["left"]) // 10
    assert zoom > 4
    assert whole["count"] == 100 * zoom**2
    blue = find(page, ".after", BLUE)
    assert blue["count"] == 6 * zoom**2
    assert find(page, ".marked", MARKED) == blue

    def blue_in_swipe():
        return find(page, ".swipe", RED) and page.locator(".swipe canvas").evaluate(FIND, BLUE)

    assert blue_in_swipe() == blue
    page.locator(".swipe input").press("End")
    assert blue_in_swipe()["count"] == 0
    box = page.locator(".swipe input").bounding_box()
    page.mouse.move(box["x"] + box["width"] - 2, box["y"] + 20)
    page.mouse.down()
    page.mouse.move(box["x"] + 10, box["y"] + 20)
    assert blue_in_swipe() == blue


def test_large_art_is_fitted_and_zooms_to_one_faint_pixel(game, opened):
    art = flat(GREEN, 900, 500)
    art[100, 700] = (10, 10, 10, 1)
    game.draw("sky", art)
    commit(game.root)
    art[100, 700] = (11, 10, 10, 1)
    game.draw("sky", art)
    page = opened()
    expect(page.locator(".marked figcaption")).to_have_text("1 px changed")
    fitted = find(page, ".before", GREEN)
    assert fitted["left"] > 0
    assert find(page, ".marked", MARKED)["count"] < 50  # a frame around it
    page.click("text=Zoom to change")
    assert find(page, ".marked", MARKED)["count"] > 100
    page.click("text=Zoom to change")
    page.click("text=Enlarge")
    assert find(page, ".before", GREEN)["count"] > 4 * fitted["count"]


@pytest.mark.parametrize(
    ("grown", "aligned"), [((2, 2, 2, 2), "the centre"), ((0, 0, 4, 4), "the top left")]
)
def test_a_larger_canvas_is_aligned_with_the_old_art(game, opened, grown, aligned):
    game.draw("hero", noise(1))
    commit(game.root)
    larger = margin(noise(1), *grown)
    larger[-1, -1] = RED
    game.draw("hero", larger)
    page = opened()
    expect(page.locator(".card dl")).to_contain_text(f"16 × 16 → 20 × 20Aligned by{aligned}")
    expect(page.locator(".marked figcaption")).to_have_text("1 px changed")


def test_a_changed_map_is_shown(game, opened):
    game.configure(ATLAS + 'maps = { normal = "{name}_n" }\n')
    game.draw("barrel", flat(RED))
    game.draw("barrel_n", flat(BLUE))
    commit(game.root)
    game.draw("barrel_n", flat(GREEN))
    page = opened()
    expect(page.locator(".after figcaption")).to_contain_text("After: normal")
    await_colour(page, ".before canvas", BLUE)
    await_colour(page, ".after canvas", GREEN)


def test_pivots_and_slices_that_changed_are_drawn(game, opened):
    def draw(x, pivot):
        marks = slice_("hit", (0, (x, 1, 3, 3), None, None))
        game.write("art/door.aseprite", animation([flat(RED, 10, 10)], marks))
        game.configure(f'{ATLAS}[[atlas.a.sprite]]\nmatch = "door"\npivot = [{pivot}, 1]\n')

    draw(1, 0.2)
    commit(game.root)
    draw(6, 0.8)
    page = opened(color_scheme="dark")
    card = "#changed-cards"
    expect(page.locator(f"{card} dl")).to_contain_text("2, 10 px (0.2, 1) → 8, 10 px (0.8, 1)")
    expect(page.locator(f"{card} dl")).to_contain_text("3 × 3 at 1, 1 → 3 × 3 at 6, 1")
    for colour in (SLICE, PIVOT):
        before, after = (find(page, f"{card} {pane}", colour) for pane in (".before", ".after"))
        assert before["right"] < after["left"]


def retimed(game):
    frames, run = [flat(RED), flat(BLUE)], tags(tag("run", 0, 1))
    game.write("art/rat.aseprite", animation(frames, run, durations=[100, 900]))
    commit(game.root)
    game.write("art/rat.aseprite", animation(frames, run, durations=[700, 300]))


def test_both_animations_play_with_their_own_timing(game, opened):
    retimed(game)

    def stop_time(page):
        page.clock.install(time=0)
        page.clock.pause_at(1000)

    page = opened(stop_time)
    shown = page.locator("#animations-cards figcaption small")
    expect(page.locator("#animations-cards dl")).to_contain_text("100, 900 ms → 700, 300 ms")
    expect(page.locator("#retimed-cards figcaption")).to_have_text(["100→700 ms", "900→300 ms"])
    expect(shown).to_have_text(["1 of 2 · 100 ms", "1 of 2 · 700 ms"])
    page.clock.run_for(400)
    expect(shown).to_have_text(["2 of 2 · 900 ms", "1 of 2 · 700 ms"])
    for pane, colour in ((".before", BLUE), (".after", RED)):
        assert page.locator(f"#animations-cards {pane} canvas").evaluate(FIND, colour)["count"]
    page.clock.run_for(400)
    expect(shown).to_have_text(["2 of 2 · 900 ms", "2 of 2 · 300 ms"])


def test_an_animation_that_only_plays_differently_is_shown(game, opened):
    frames = [flat(RED), flat(BLUE)]
    game.write("art/rat.aseprite", animation(frames, tags(tag("run", 0, 1))))
    commit(game.root)
    game.write("art/rat.aseprite", animation(frames, tags(tag("run", 0, 1, "reverse", repeat=2))))
    page = opened(reduced_motion="reduce")
    expect(page.locator("#animations-cards dl")).to_contain_text("for ever → 2 times")
    await_colour(page, "#animations-cards .before canvas", RED)
    await_colour(page, "#animations-cards .after canvas", BLUE)
    expect(page.locator("#retimed-cards figcaption").first).to_have_text("In its animation")


def test_with_reduced_motion_animations_wait_and_can_be_stepped(game, opened):
    retimed(game)
    page = opened(reduced_motion="reduce")
    expect(page.locator("#pause-all")).to_have_text("Play")
    await_colour(page, "#animations-cards .before canvas", RED)
    page.get_by_label("Next frame").click()
    await_colour(page, "#animations-cards .after canvas", BLUE)
    page.click("#pause-all")
    await_colour(page, "#animations-cards .after canvas", RED)


def test_renames_totals_the_filter_and_a_narrow_window(game, opened):
    game.set(max_size=32, padding=0)
    for seed, name in enumerate(["old", "gone", "wall_" + "x" * 80]):
        game.draw(name, noise(seed))
    commit(game.root)
    (game.art / "old.png").rename(game.art / "new.png")
    (game.art / "gone.png").unlink()
    game.draw("wall_" + "x" * 80, noise(7))
    game.draw("big", noise(9, 32, 32))
    page = opened(lambda page: page.set_viewport_size({"width": 360, "height": 640}))
    expect(page.locator("#renamed-cards h3")).to_have_text("old → new")
    expect(page.locator("#removed-cards h3")).to_have_text("gone")
    expect(page.locator("#totals td").first).to_have_text("+1 1 → 2")
    expect(page.locator("#totals td").last).to_contain_text("→ 6.0 KiB")
    expect(page.locator(".marked")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    names = page.locator(".card:visible h3")
    page.click("#kinds .added")
    expect(names).to_have_text(["big"])
    page.click("#kinds .added")
    page.keyboard.type("/OLD")
    expect(names).to_have_text(["old → new"])
    page.keyboard.type("er")
    expect(page.locator("#nothing")).to_have_text("No change matches the filter.")
    page.fill("#filter", "")
    page.select_option("#background", "black")
    backdrop = page.locator(".diff-stage").first.evaluate("e => getComputedStyle(e).background")
    assert "conic-gradient(rgb(0, 0, 0)" in backdrop


def test_nothing_changed(game, opened):
    game.draw("wall", flat(RED))
    commit(game.root)
    page = opened()
    expect(page.locator("#nothing")).to_have_text(
        "No sprite changed between HEAD and the work tree."
    )
    expect(page.locator("#filter")).to_be_hidden()


def test_an_animation_that_only_gains_a_frame_keeps_its_timing(game, opened):
    game.write("art/s.aseprite", animation([flat(RED), flat(BLUE)]))
    commit(game.root)
    game.write("art/s.aseprite", animation([flat(RED), flat(BLUE), flat(GREEN)]))
    expect(opened().locator("#animations-cards .tag")).to_have_text(["frames"])


def test_names_stay_text(game, opened):
    name = "</script></noscript><img src=x onerror=alert(1)><!--<script>&amp;"
    game.set(frame_names="tag")
    for colour in (RED, GREEN):
        game.write("art/s.aseprite", animation([flat(colour), flat(BLUE)], tags(tag(name, 0, 1))))
        if colour == RED:
            commit(game.root)
    page = opened()
    for part in ("#animations-cards h3", "#changed-cards h3"):
        expect(page.locator(part)).to_contain_text(name)
    assert page.locator("img").count() == 1  # the logo


def test_of_two_thousand_sprites_only_those_in_view_hold_pixels(game, opened):
    game.configure(f'{ATLAS}numbered = "off"\n[[atlas.a.sprite]]\nmatch = "s"\ngrid = [2, 2]\n')
    game.draw("s", noise(1, 100, 80))
    commit(game.root)
    game.draw("s", np.concatenate([noise(2, 100, 78), flat(BLUE, 100, 2)]))
    page = opened()
    expect(page.locator("#kinds .changed b")).to_have_text("2,000")
    page.locator("#changed-cards .card").last.scroll_into_view_if_needed()
    await_colour(page, "#changed-cards .card:last-child .after canvas", BLUE)
    assert page.locator("canvas:not([width='0'])").count() < 200


def test_the_page_replaces_only_an_earlier_diff(game):
    game.draw("wall", flat(RED))
    commit(game.root)
    page = game.root / "new/d.html"
    game.packrat("diff", "--html", "new/d.html")
    first = page.read_bytes()
    game.draw("wall", flat(BLUE))
    game.packrat("diff", "--html", "new/d.html")
    assert page.read_bytes() != first
    assert "a:\n  changed wall (pixels)" in page.read_text()  # for where scripts may not run

    game.packrat("report", "--html", "r.html")
    for other in ("r.html", "packrat.toml"):
        before = (game.root / other).read_bytes()
        assert "is in the way" in game.packrat("diff", "--html", other, fails=True).output
        assert (game.root / other).read_bytes() == before
