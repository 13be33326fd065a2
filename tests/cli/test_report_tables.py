"""The tables of `packrat report`: duplicates, scales, sorting, scrolling and the Back button."""

import json

import pytest
from support.aseprite_files import animation, tag, tags
from support.game import ATLAS, noise
from support.preview_page import expect

DUPLICATES = "#overview section:has(h2:text('Duplicated art'))"
COSTLIEST = "#overview section:has(h2:text('Costliest sprites'))"


@pytest.fixture
def opened(game, browser):
    def open_():
        file = game.root / "report.html"
        game.packrat("report", "--html", str(file))
        page = browser.open("about:blank")
        page.route(file.as_uri(), lambda route: route.continue_())
        page.goto(file.as_uri())
        return page

    yield open_
    assert not browser.errors


def duplicates(game):
    return json.loads(game.packrat("report", "--json").output)["duplicates"]


@pytest.mark.parametrize(
    "setting",
    ["alias = false", 'packer = "grid"', '[[atlas.a.sprite]]\nmatch = "twin"\nextrude = 2'],
)
def test_a_picture_stored_twice_in_one_atlas_is_waste(game, setting):
    game.draw("one", noise(1, 16, 16))
    game.draw("twin", noise(1, 16, 16))
    assert duplicates(game) == []
    game.configure(f"{ATLAS}{setting}\n")
    (duplicate,) = duplicates(game)
    assert [copy["frame"] for copy in duplicate["copies"]] == ["one", "twin"]
    assert duplicate["waste"] == 1024
    assert "The extra copies take 1.0 KiB" in game.packrat("report").output


def test_a_picture_repeated_to_keep_animations_whole_is_waste(game):
    shared = noise(1, 16, 16)
    for name, seed in (("cat", 10), ("dog", 20)):
        frames = [shared, *(noise(seed + n, 16, 16) for n in range(3))]
        game.write(f"art/{name}.aseprite", animation(frames, tags(tag("run", 0, 3))))
    game.set(max_size=32, padding=0, formats=["pixi"])
    assert [duplicate["waste"] for duplicate in duplicates(game)] == [1024]


@pytest.mark.parametrize(
    ("scales", "size", "scale"),
    [([0.5], "8x8 at 0.5x", 0.5), ([3], "48x48 at 3x", 3), ([0.5, 1], "16x16 at 1x", 1)],
)
def test_a_size_names_its_scale(game, scales, size, scale):
    game.draw("one", noise(1, 16, 16))
    game.draw("twin", noise(1, 16, 16))
    game.set(scales=scales, alias=False)
    _, costliest, wasted = game.packrat("report").output.split("\n\n")
    assert size in costliest
    assert size in wasted
    document = json.loads(game.packrat("report", "--json").output)
    assert document["atlases"][0]["costliest"][0]["scale"] == scale
    assert document["duplicates"][0]["copies"][1]["scale"] == scale


def test_the_page_lists_every_duplicate_and_keeps_names_in_view(game, opened):
    for n in range(50):
        for copy in range(6 if n == 0 else 2):
            game.draw(f"a_folder_with_a_long_name/s{n}{'abcdef'[copy]}", noise(n, 4, 4))
    game.set(alias=False)
    page = opened()
    expect(page.locator(f"{DUPLICATES} tbody")).to_have_count(50)
    expect(page.locator(f"{DUPLICATES} tbody tr")).to_have_count(104)
    expect(page.locator(DUPLICATES)).to_contain_text("The extra copies take 3.4 KiB")

    page.set_viewport_size({"width": 360, "height": 640})
    page.locator("#overview").evaluate("panel => panel.scrollTo(9999, 99999)")
    assert page.locator("#overview").evaluate("panel => panel.scrollLeft") > 100
    for part in ("tbody th", "thead th:first-child", "thead th"):
        expect(page.locator(f"{DUPLICATES} {part}").last).to_be_in_viewport(ratio=0.5)


def test_tables_sort_by_value_with_the_pointer_or_the_keys(game, opened):
    for name, side in (("s9x", 100), ("s10x", 9), ("s100x", 20)):
        game.draw(name, noise(side, side, side))
        game.draw(f"{name}_twin", noise(side, side, side))
    page = opened()
    names = page.locator(f"{COSTLIEST} tbody th")
    page.click(f"{COSTLIEST} thead button:text('Memory')")
    expect(names).to_have_text(["s9x", "s100x", "s10x"])
    page.keyboard.press("Enter")
    expect(names).to_have_text(["s10x", "s100x", "s9x"])
    expect(page.locator(f"{COSTLIEST} [aria-sort=ascending]")).to_have_text("Memory")
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Space")
    expect(names).to_have_text(["s9x", "s10x", "s100x"])

    game.set(alias=False)
    page = opened()
    page.dblclick(f"{DUPLICATES} thead button:text('Size')")
    expect(page.locator(f"{DUPLICATES} tbody th")).to_have_text(
        [name + end for name in ("s10x", "s100x", "s9x") for end in ("", "_twin")]
    )


def test_back_returns_to_the_figures_and_forward_to_the_atlas(game, opened):
    game.configure('[atlas.w]\neach = "art/*"\n')
    game.draw("a/wall", noise(1))
    game.draw("b #&/door", noise(2))
    page = opened()
    page.click("#overview button:text-is('door')")
    expect(page.locator("#selection h3")).to_have_text("door")
    page.go_back()
    expect(page.locator("#overview button:text-is('door')")).to_be_focused()
    page.go_forward()
    expect(page.locator("#overview")).to_be_hidden()
    expect(page.locator("#selection h3")).to_have_text("door")

    page.click(".atlas[title='w/a']")
    page.reload()
    expect(page.locator("#overview")).to_be_hidden()
    expect(page.locator(".atlas[aria-current=true] b")).to_have_text("w/a")
    page.go_back()
    expect(page.locator("#overview")).to_be_visible()


def test_the_page_says_at_what_scale_it_shows_an_atlas(game, opened):
    game.draw("wall", noise(1, 16, 16))
    game.set(scales=[0.5, 1])
    page = opened()
    expect(page.locator(COSTLIEST)).to_contain_text("16x16 at 1x")
    page.click("#overview button:text-is('wall')")
    expect(page.locator("#last-bake .cost")).to_have_text("1.0 KiB at 1x")
    for part in ("#selection", "#pages", ".atlas"):
        expect(page.locator(part)).to_contain_text("8 × 8 at 0.5x")
