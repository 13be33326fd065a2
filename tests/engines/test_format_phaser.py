"""Real Phaser 3 and 4, in headless Chromium, draw `phaser` and `json-hash`."""

from urllib.parse import urlsplit

import numpy as np
import pytest
from support.browser import ENGINES
from support.doc_blocks import block_with
from support.game import ATLAS, REPO, flat, noise
from support.hot_reload import LIME, PINK, assert_shows, wait
from support.web_art import (
    ODD_ATLAS,
    ODD_URL,
    PLAYS,
    SIZE,
    STILLS,
    STRETCHED,
    WIDE,
    Pose,
    assert_play,
    assert_poses,
    bake_odd_names,
    count_of,
    draw_cast,
    follow_manual,
    from_png,
    from_shot,
)


class Stage:
    """A scene that has made the given calls of its loader, each a method and its arguments."""

    def __init__(self, page, calls):
        self.page = page
        page.evaluate(
            """async ([size, calls]) => {
                window.scene = await stage(size, size, (load) => {
                    for (const [method, ...args] of calls) load[method](...args);
                });
            }""",
            [SIZE, calls],
        )

    def show(self, kind, *args):
        return from_shot(self._with(kind, args, "shoot(scene.game)"))

    def play(self, texture, name):
        shots = self._with("sprite", [texture], "film(shown.play(name), 6)", name)
        return [(from_shot(shot), shot["duration"]) for shot in shots]

    def _with(self, kind, args, result, name=None):
        return self.page.evaluate(
            f"""([middle, kind, args, name]) => {{
                const shown = scene.add[kind](middle, middle, ...args);
                if (!shown.frame.customPivot) shown.setOrigin(0);
                const result = {result};
                shown.destroy();
                return result;
            }}""",
            [SIZE // 2, kind, args, name],
        )


@pytest.fixture
def load(game, browser, phaser):
    """Gives a stage on the game's outputs. The engine must have no complaint."""
    scripts = (phaser, ENGINES / "phaser_stage.js")
    yield lambda *calls: Stage(browser.open(browser.serve(game.out), *scripts), calls)
    assert not browser.complaints


def test_phaser_draws_and_plays_several_pages(game, load):
    draw_cast(game)
    game.configure(ATLAS + f'max_size = {WIDE}\nformats = {{ format = "phaser", key = "cast" }}\n')
    game.doit()
    assert "a_3.png" in game.outputs()
    stage = load(["multiatlas", "cast", "a.phaser.json"], ["animation", "moves", "a.anims.json"])
    assert_poses((stage.show("image", "cast", name) for name in STILLS), STILLS)
    assert np.array_equal(stage.show("nineslice", "cast", "panel", 32, 22), STRETCHED.on_screen)
    for name in PLAYS:
        assert_play(stage.play("cast", name), name)


def test_one_frames_pivot_does_not_stay_for_the_next(game, load):
    game.draw("strip", noise(1, 48, 16))
    rule = '[[atlas.a.sprite]]\nmatch = "strip"\n'
    game.configure(f'{ATLAS}formats = "phaser"\n{rule}grid = 16\n{rule}frames = 1\npivot = [1, 1]')
    game.doit()
    stage = load(["multiatlas", "a", "a.phaser.json"], ["animation", "moves", "a.anims.json"])
    origins = """() => {
        const sprite = scene.add.sprite(0, 0, 'a').play('strip');
        return [1, 2, 0].map(() => sprite.anims.nextFrame().originX);
    }"""
    assert stage.page.evaluate(origins) == [1, 0.5, 0.5]


def test_even_frames_take_their_time_from_the_total(game, load):
    for n in range(3):
        game.draw(f"walk_{n}", noise(n))
    game.configure(f'{ATLAS}formats = "phaser"\n[[atlas.a.sprite]]\nmatch = "*"\nduration = 70')
    game.doit()
    assert (game.out / "a.anims.json").read_text().count('"duration"') == 1
    stage = load(["multiatlas", "a", "a.phaser.json"], ["animation", "moves", "a.anims.json"])
    assert [duration for _, duration in stage.play("a", "walk")] == pytest.approx([70] * 6, abs=1)


def test_phaser_draws_json_hash(game, load):
    draw_cast(game)
    game.set(formats="json-hash")
    game.doit()
    stage = load(["atlas", "a", "a.png", "a.hash.json"])
    assert_poses((stage.show("image", "a", name) for name in STILLS), STILLS)
    assert np.array_equal(stage.show("nineslice", "a", "panel", 32, 22), STRETCHED.on_screen)


def test_odd_names_stay_text(game, load):
    run = {number: Pose(noise(90 + number, 4, 4)) for number in (1, 2)}
    for number, pose in run.items():
        game.draw(f'{ODD_ATLAS}/"go".on_{number}.png', pose.pixels)
    frames = bake_odd_names(game, '{ format = "phaser", animations_prefix = "{atlas}/" }')
    stage = load(
        ["multiatlas", ODD_ATLAS, f"{ODD_URL}.phaser.json", "levels"],
        ["animation", "moves", f"{ODD_URL}.anims.json"],
    )
    assert_poses((stage.show("image", ODD_ATLAS, name) for name in frames), frames)
    steps = stage.play(ODD_ATLAS, f'{ODD_ATLAS}/"go".on')
    assert_poses((screen for screen, _ in steps[:2]), run)


def test_an_empty_atlas_loads(game, load):
    game.set(formats="phaser", allow_empty=True)
    game.doit()
    stage = load(["multiatlas", "a", "a.phaser.json"], ["animation", "moves", "a.anims.json"])
    assert stage.page.evaluate("scene.textures.get('a').getFrameNames()") == []


@pytest.mark.runs_block("engines/phaser.md", "'sprites', 'hero'")
def test_the_manual_shows_a_sprite(game, browser, phaser):
    script, *_ = follow_manual(game, "phaser")
    page = browser.open(browser.serve(game.root), phaser, ENGINES / "phaser_stage.js")
    shot = page.evaluate("async (script) => shoot((await adopt(script)).game)", script)
    assert count_of(from_shot(shot), STILLS["hero"].pixels) == 1
    assert not browser.complaints


@pytest.mark.runs_block("engines/phaser.md", "<!doctype html>")
def test_the_manuals_page_shows_any_art(game, browser, phaser):
    _, html, *_ = follow_manual(game, "phaser")
    game.write("index.html", html)
    (game.root / "node_modules").mkdir()
    (game.root / "node_modules/phaser").symlink_to(phaser.parent.parent)
    page = browser.open(browser.serve(game.root))
    first_frame, (last_step, _) = STILLS["banner"], PLAYS["rat/bite"][-1]
    for _ in range(100):
        screen = from_png(page.screenshot())
        if count_of(screen, last_step.pixels):
            break
    assert [count_of(screen, pose.pixels) for pose in (first_frame, last_step)] == [1, 1]
    assert not browser.complaints


def test_the_example_reloads_this_format_as_it_gains_a_page(game, watch, browser, phaser):
    script, *_ = follow_manual(game, "phaser")
    example = REPO / "examples/phaser"
    call = block_with("../examples/phaser/README.md", "hotReload(")
    game.write("hot-reload.js", (example / "hot-reload.js").read_bytes())
    playing = "window.rat = this.add.sprite(300, 100, 'sprites').play('rat/sway');"
    script = script.replace("'hero');", f"'hero'); {playing} {call}")
    port = urlsplit(browser.allow(watch(game, "--serve", "0").url)).port
    page = browser.open(f"{browser.serve(game.root)}?packrat={port}", phaser)
    start = "import { hotReload } from './hot-reload.js'; window.game = "
    page.add_script_tag(type="module", content=start + script)
    wait(page, "window.rat")

    game.draw("hero", flat(PINK, 10, 10))
    assert_shows(page, PINK, 100)
    game.configure((game.root / "packrat.toml").read_text() + f"max_size = {WIDE}\n")
    wait(page, "game.textures.get('sprites').source.length > 1")
    game.draw("hero", flat(LIME, 12, 12))
    assert_shows(page, LIME, 144)
    assert page.evaluate("rat.anims.isPlaying && rat.anims.currentAnim.key") == "rat/sway"
    assert not [error for error in browser.errors if "409" not in error]


@pytest.mark.parametrize("more", ["", "hashed_names = true\nimage = ['webp', 'png']\nscales = 2"])
def test_two_atlases_with_one_animation_key_are_an_error(game, more):
    def configure(options):
        formats = f'formats = [{{ format = "phaser"{options} }}]'
        game.configure(f'[atlas.who]\neach = "art/*"\n{formats}\n{more}\n')

    for n, name in enumerate(("hero/walk_1", "hero/walk_2", "foe/walk_1", "foe/walk_2")):
        game.draw(name, noise(n))
    configure("")
    for _ in range(2):
        (error,) = game.doit(fails=True).errors
        assert "`who/foe` and `who/hero` both give Phaser an animation `walk`" in error
    assert game.packrat("check", fails=True).errors == [error]
    for fix in (', animations_prefix = "{atlas}/"', ', key = "skin"'):
        configure(fix)
        game.doit()
