"""What the preview shows of broken art, of warnings, and when its watcher has gone."""

import json
import shutil
from urllib.request import urlopen

from support import aseprite_files as ase
from support.game import flat
from support.preview_page import BLUE, GREEN, RED, await_colour, await_middle, expect

PAGE = "#page-view canvas"
EACH = '[atlas.w]\neach = "art/*"\n'
GHOST = ase.sprite(
    ase.frame(ase.palette([ase.CLEAR, ase.RED]), ase.layer(opacity=9), ase.cel(0, [[1]])),
    depth=ase.INDEXED,
)


def warned_of(watcher):
    with urlopen(f"{watcher.url}events") as events:
        data = next(line for line in events if line.startswith(b"data: "))
    return [warning["file"] for warning in json.loads(data[6:])["warnings"]]


def test_a_start_on_broken_art_shows_the_error_over_the_last_good_bake(game, preview):
    game.configure(EACH)
    game.draw("a/s", flat(RED))
    game.write("art/a/ghost.ase", GHOST)
    game.doit()
    game.write("art/a/empty.png", "")
    game.draw("a/s", flat(GREEN))
    game.write("art/new/empty.png", "")
    page = preview()
    expect(page.locator("#own-errors")).to_contain_text("art/a/empty.png")
    expect(page.locator("#warnings")).to_contain_text("art/a/ghost.ase")
    await_colour(page, PAGE, RED)
    summary = page.text_content("#last-bake")
    assert "Last good bake" in summary
    assert "Baked in" not in summary
    assert ".png" not in summary

    expect(page.locator(".atlas.failing b")).to_have_text(["w/a", "w/new"])
    page.click(".atlas[title='w/new']")
    expect(page.locator("#empty")).to_have_text("This atlas has no good bake to show.")
    expect(page.locator("#own-errors")).to_contain_text("art/new/empty.png")
    game.draw("new/empty", flat(BLUE))
    await_colour(page, PAGE, BLUE)
    expect(page.locator("#last-bake")).to_contain_text("Baked in")


def test_the_last_good_bake_is_shown_without_a_cache(game, preview):
    game.configure(EACH + "scales = [1, 2]\n")
    game.draw("a/s", flat(RED))
    game.draw("b/s", flat(RED))
    game.doit()
    shutil.rmtree(game.root / ".packrat")
    (game.out / "w/b.png").write_bytes((game.out / "w/b@2x.png").read_bytes())
    game.write("art/a/empty.png", "")
    game.write("art/b/empty.png", "")
    page = preview()
    await_colour(page, PAGE, RED)
    expect(page.locator("#last-bake")).to_contain_text("Last good bake")
    assert "full" not in page.text_content("#last-bake")
    expect(page.locator(".atlas[title='w/b']")).to_contain_text("Not baked")
    game.draw("a/empty", flat(BLUE))
    await_colour(page, PAGE, BLUE)
    expect(page.locator("#last-bake")).to_contain_text("2 frames")


def test_warnings_last_as_long_as_their_cause(game, watch):
    game.write("art/ghost.ase", GHOST)
    game.doit()
    watcher = watch(game, "--serve", "0")
    assert not watcher.bakes
    assert warned_of(watcher) == ["art/ghost.ase"]
    assert watcher.output.count("warning: art/ghost.ase") == 1

    game.write("art/empty.png", "")
    watcher.until(lambda: watcher.errors)
    assert warned_of(watcher) == ["art/ghost.ase"]
    game.write("art/ghost.ase", ase.animation([flat(RED)]))
    watcher.until(lambda: not warned_of(watcher))


def test_offline_no_atlas_shows_anothers_art(game, watch, browser):
    game.configure(EACH)
    game.draw("a/s", flat(RED))
    game.draw("b/s", flat(GREEN))
    watcher = watch(game, "--serve", "0")
    page = browser.open(browser.allow(watcher.url))
    await_middle(page, PAGE, RED)
    watcher.process.terminate()
    expect(page.locator("#lost")).to_be_visible()

    page.click(".atlas[title='w/b']")
    expect(page.locator("#empty")).to_contain_text("until the watcher runs again")
    await_middle(page, PAGE, (0, 0, 0, 0))
    expect(page.locator("#last-bake")).to_be_hidden()
    page.fill("#search", "s")
    expect(page.locator("#match-note")).to_contain_text("could not be searched")
    page.click(".atlas[title='w/a']")
    await_middle(page, PAGE, RED)


def test_other_atlases_errors_are_folded_and_code_is_code(game, preview):
    game.configure(EACH + '[atlas.x]\nsources = "art/a"\nmax_size = 2\n')
    game.draw("a/s", flat(RED))
    for n in range(20):
        game.write(f"art/b/`<b>{n}`.png", "")
    page = preview()
    page.set_viewport_size({"width": 360, "height": 640})
    band = page.locator("#other-errors summary")
    expect(band).to_have_text("21 errors in 2 other atlases: w/b, x")
    assert page.locator("#notices").bounding_box()["height"] < 40
    band.click()
    expect(page.locator("#errors .file").first).to_be_in_viewport()
    expect(page.locator("#errors")).to_contain_text("art/b/`<b>0`.png")

    page.select_option("#atlas-menu", "x")
    expect(page.locator("#own-errors code:text-is('max_size')")).to_be_visible()
    assert "`" not in page.inner_text("#own-errors")
    page.click("#own-errors summary")
    expect(page.locator("#own-errors li")).to_be_hidden()
