"""The editor in headless Chromium, through `packrat watch --serve --edit`."""

import pytest
from support.aseprite_files import animation, tag, tags
from support.game import ATLAS, flat
from support.preview_page import BLUE, RED, await_colour, expect

RULE = "\n[[atlas.a.sprite]]\n"
POST = """async ([url, type]) => {
    const body = JSON.stringify({ action: "show", atlas: "a", kind: "frame", name: "s" });
    const sent = fetch(url, { method: "POST", body, headers: { "Content-Type": type } });
    return sent.then((response) => response.status, () => "blocked");
}"""


class Editing:
    def __init__(self, game, watcher, page):
        self.game, self.watcher, self.page = game, watcher, page

    def open(self, name):
        expect(self.page.locator("#last-bake")).to_be_visible()
        self.page.fill("#search", name)
        self.page.press("#search", "Enter")
        expect(self.page.locator("#selection h3")).to_have_text(name)
        self.page.click("#edit")
        expect(self.page.locator("#editor-stage")).to_be_visible()

    def place(self, handle):
        box = self.page.locator(f"#{handle}-handle").bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def drag(self, handle, across, down, *, meanwhile=lambda: None):
        (x, y), mouse = self.place(handle), self.page.mouse
        mouse.move(x, y)
        mouse.down()
        mouse.move(x + across, y + down, steps=3)
        meanwhile()
        mouse.up()

    def zoom(self, width):
        """The screen pixels for each of the art's. It leaves the pivot at the centre."""
        self.page.click("#anchors [title=Left]")
        left = self.place("pivot")[0]
        self.page.click("#anchors [title=Centre]")
        return 2 * (self.place("pivot")[0] - left) / width

    def until_saved(self, text):
        def is_saved():
            self.page.title()  # Playwright lets requests through only while it is being called.
            return (self.game.root / "packrat.toml").read_text() == text

        self.watcher.until(is_saved)
        expect(self.page.locator("#editor-saved")).not_to_have_text("Saving…")


@pytest.fixture
def edit(game, watch, browser):
    def start(name, *options):
        watcher = watch(game, "--serve", "0", "--edit", *options)
        editing = Editing(game, watcher, browser.open(browser.allow(watcher.url)))
        editing.open(name)
        return editing

    yield start
    expected = ("Failed to load resource", "CORS")
    assert not [error for error in browser.errors if not any(e in error for e in expected)]


def test_dragging_typing_nudging_and_undoing_at_half_scale(game, edit):
    game.draw("s", flat(RED, 40, 20))
    game.configure(start := ATLAS + "scales = [0.5, 1]  # both\n")
    editing = edit("s")
    page, rule = editing.page, start + RULE + 'match = "s"\n'
    await_colour(page, "#editor-stage canvas", RED)
    zoom = editing.zoom(40)

    editing.drag("pivot", -9.8 * zoom, 5.2 * zoom)
    editing.until_saved(rule + "pivot = [0.25, 0.75]\n")
    page.select_option("#snap", "0.5")
    editing.drag("pivot", 0.6 * zoom, 0)
    editing.until_saved(rule + "pivot = [0.2625, 0.75]\n")
    editing.drag("pivot", 9.5 * zoom + 7, 5 * zoom - 5)  # Near the middle of the bottom edge.
    editing.until_saved(rule + "pivot = [0.5, 1]\n")
    page.keyboard.press("ArrowUp")
    page.keyboard.press("ArrowUp")
    editing.until_saved(rule := rule + "pivot = [0.5, 0.95]\n")

    page.click("#toggle-borders")
    editing.drag("left", -3 * zoom, 0)
    editing.drag("bottom", 0, -18 * zoom)  # It stops a pixel short of the top border.
    page.fill("#border-right", "2")
    page.press("#border-right", "Enter")
    editing.until_saved(rule + "nine_slice = [7, 5, 2, 14]\n")
    page.keyboard.press("Control+z")
    editing.until_saved(rule + "nine_slice = [7, 5, 10, 14]\n")
    expect(page.locator("#border-right")).to_have_value("10")
    page.keyboard.press("Control+Shift+z")
    editing.until_saved(rule + "nine_slice = [7, 5, 2, 14]\n")
    editing.watcher.until_equal_to_clean_build()

    for _ in range(11):
        page.keyboard.press("Control+z")
    editing.until_saved(start)
    page.keyboard.press("Escape")
    expect(page.locator("#editor")).to_be_hidden()
    expect(page.locator("#edit")).to_be_focused()


def test_a_change_made_during_a_drag_is_kept_and_the_page_recovers(game, edit):
    game.write("art/hero.aseprite", animation([flat(BLUE, 20, 20)] * 3, tags(tag("hit", 1, 2))))
    editing = edit("hero/hit")
    page, rule = editing.page, ATLAS + RULE + 'match = "hero"\ntags = "hit"\n'
    page.set_viewport_size({"width": 360, "height": 640})
    expect(page.locator("#editor-frames button")).to_have_count(2)
    zoom = editing.zoom(20)
    editing.until_saved(rule + "pivot = [0.5, 0.5]\n")

    def type_in_the_config():
        game.configure(rule + "pivot = [0.25, 0.25]\n")
        expect(page.locator("#step-facts")).to_contain_text("5, 5")

    editing.drag("pivot", 3 * zoom, 0, meanwhile=type_in_the_config)
    expect(page.locator("#editor-problems")).to_contain_text("changed elsewhere")
    expect(page.locator("#pivot-x")).to_have_value("5")
    editing.until_saved(rule + "pivot = [0.25, 0.25]\n")
    page.keyboard.press("ArrowRight")
    editing.until_saved(rule + "pivot = [0.3, 0.25]\n")
    expect(page.locator("#editor-problems")).to_be_empty()
    page.dblclick("#editor-stage")
    editing.until_saved(rule + "pivot = [0.5, 0.5]\n")


def test_one_frame_one_tag_or_the_whole_file_is_dragged(game, edit):
    marks = tags(tag("idle", 0, 0), tag("walk", 1, 2))
    game.write("art/hero.aseprite", animation([flat(BLUE, 20, 20)] * 3, marks))
    editing = edit("hero/walk")
    page, walk = editing.page, RULE + 'match = "hero"\ntags = "walk"\n'
    expect(page.locator("#editor-reach")).to_contain_text("the 2 frames below")
    zoom = editing.zoom(20)
    editing.until_saved(start := ATLAS + walk + "pivot = [0.5, 0.5]\n")
    page.click("#editor-close")

    editing.open("hero_0002")
    expect(page.locator("#editor-reach")).to_contain_text("hero_0002 alone")
    editing.drag("pivot", 5 * zoom, 0)
    editing.until_saved(one := start + walk + "frames = 1\npivot = [0.75, 0.5]\n")
    page.get_by_label("Change all 3 frames of art/hero.aseprite").check()
    expect(page.locator("#editor-frames button")).to_have_count(3)
    page.keyboard.press("ArrowRight")
    editing.until_saved(ATLAS + RULE + 'match = "hero"\npivot = [0.8, 0.5]\n')

    page.keyboard.press("Control+z")
    editing.until_saved(one)
    page.uncheck("#editor-widen")
    expect(page.locator("#editor-frames")).to_be_hidden()
    page.click("#toggle-pivot")
    editing.until_saved(start)
    expect(page.locator("#pivot-x")).to_have_value("10")
    editing.watcher.until_equal_to_clean_build()


def test_large_art_is_zoomed_to_reach_an_exact_pixel(game, edit):
    game.draw("s", flat(RED, 2000, 1000))
    editing = edit("s")
    page, rule = editing.page, ATLAS + RULE + 'match = "s"\n'
    page.click("#anchors [title=Bottom]")
    editing.until_saved(rule + "pivot = [0.5, 1]\n")
    for key in "1+++":  # Four times its size, around the pivot.
        page.keyboard.press(key)
    editing.drag("pivot", 4 * 7, -4 * 20)
    editing.until_saved(rule + "pivot = [0.5035, 0.98]\n")

    x, y = editing.place("pivot")
    page.mouse.move(x + 100, y - 100)
    page.mouse.down()
    page.mouse.move(x + 60, y - 60, steps=2)
    page.mouse.up()
    assert editing.place("pivot") == (x - 40, y + 40)
    page.mouse.move(x - 40, y + 40)
    page.mouse.wheel(0, -150)
    page.mouse.wheel(0, -150)  # Each pair doubles it.
    page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
    editing.drag("pivot", 8 * 3, 0)
    editing.until_saved(rule + "pivot = [0.505, 0.98]\n")
    page.click("#editor-fit")
    page.dblclick("#editor-stage")
    editing.until_saved(rule + "pivot = [0.5, 0.5]\n")


def test_keys_reach_the_handles_and_escape_drops_an_edit_in_progress(game, edit):
    game.draw("walk_1", flat(RED, 20, 20))
    game.draw("walk_2", flat(BLUE, 40, 20))
    editing = edit("walk")
    page, rule = editing.page, ATLAS + RULE + 'match = ["walk_1", "walk_2"]\n'
    expect(page.locator("#editor-title")).to_be_focused()
    expect(page.locator("#editor-reach")).to_contain_text("They differ in size")
    page.click("#toggle-pivot")
    page.keyboard.press("ArrowRight")
    editing.until_saved(rule := rule + "pivot = [0.55, 0.5]\n")
    page.keyboard.press(".")
    expect(page.locator("#pivot-x")).to_have_value("22")

    editing.drag("pivot", 90, 0, meanwhile=lambda: page.keyboard.press("Escape"))
    page.fill("#pivot-x", "3")
    page.keyboard.press("Escape")
    expect(page.locator("#pivot-x")).to_have_value("22")
    page.click("#toggle-borders")
    page.keyboard.press("ArrowRight")
    editing.until_saved(rule + "nine_slice = [6, 5, 5, 5]\n")
    expect(page.locator("#pause")).to_have_attribute("aria-pressed", "false")


def test_undo_shows_its_sprite_in_whichever_atlas(game, edit):
    game.configure(start := '[atlas.w]\neach = "art/*"\n')
    game.draw("a/red", flat(RED))
    game.draw("b/blue", flat(BLUE))
    editing = edit("red")
    page = editing.page
    page.click("#toggle-pivot")
    expect(page.locator("#editor-saved")).to_have_text("Saved in packrat.toml")
    page.click("#editor-close")
    editing.open("blue")
    page.keyboard.press("Control+z")
    editing.until_saved(start)
    expect(page.locator("#editor-title")).to_have_text("red")
    await_colour(page, "#editor-stage canvas", RED)
    page.keyboard.press("Control+y")
    expect(page.locator("#pivot-x")).to_have_value("2")
    page.keyboard.press("Escape")
    expect(page.locator("#selection h3")).to_have_text("red")


def test_the_editor_returns_once_the_config_is_mended(game, edit):
    game.draw("s", flat(RED))
    editing = edit("s")
    page = editing.page
    page.focus("#toggle-pivot")
    game.configure(ATLAS + "oops")
    expect(page.locator("#editor-problems")).to_contain_text("not valid TOML")
    expect(page.locator("#editor-title")).to_be_focused()
    game.configure(mended := "# mended\n" + ATLAS)
    page.click("#toggle-pivot")
    editing.until_saved(mended + RULE + 'match = "s"\npivot = [0.5, 0.5]\n')


def test_the_flag_alone_starts_the_server(game, watch, browser):
    game.draw("s", flat(RED))
    free = "from packrat_tasks.watch import command; command.DEFAULT_PORT = 0"
    start = f"{free}; import runpy; runpy.run_module('packrat_tasks', run_name='__main__')"
    watcher = watch(game, "--edit", command=("-c", start, "watch"))
    Editing(game, watcher, browser.open(browser.allow(watcher.url))).open("s")


def test_other_pages_cannot_ask(game, edit, browser, tmp_path):
    game.draw("s", flat(RED))
    editing = edit("s", "--allow-origin", "*")
    url = editing.watcher.url + "_/edit"
    other = browser.open(browser.serve(tmp_path))
    assert other.evaluate(POST, [url, "text/plain"]) == 403
    assert other.evaluate(POST, [url, "application/json"]) in (403, "blocked")
    assert editing.page.evaluate(POST, [url, "application/json"]) == 200


def test_there_is_no_editor_without_the_flag(game, preview):
    game.draw("s", flat(RED))
    page = preview()
    page.fill("#search", "s")
    page.press("#search", "Enter")
    expect(page.locator("#selection")).to_be_visible()
    expect(page.locator("#edit, #editor")).to_have_count(0)
