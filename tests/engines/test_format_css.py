"""Chromium draws `css`."""

import html
import re

import numpy as np
import pytest
from support.game import noise
from support.web_art import (
    ODD_URL,
    PLAYS,
    SIZE,
    STILLS,
    WIDE,
    Pose,
    assert_poses,
    bake_odd_names,
    count_of,
    draw_cast,
    follow_manual,
    from_png,
)

# Many sites reset `box-sizing` like this, and a flex box squeezes what it may.
PAGE = f"""<!doctype html><link rel="icon" href="data:,">
<style>
  * {{ box-sizing: border-box; margin: 0 }}
  p {{ display: flex; align-items: start; width: {SIZE // 2 + 1}px; height: {SIZE}px }}
  p {{ padding: {SIZE // 2}px 0 0 {SIZE // 2}px }}
</style>"""


@pytest.fixture
def draw(game, browser):
    """Gives a screen for each class and style, on a page with these tags in its head."""

    def draw(head, elements):
        spans = (f'<p><span class="{html.escape(c)}" style="{s}"></span></p>' for c, s in elements)
        body = "".join(spans).encode("ascii", "xmlcharrefreplace").decode()
        game.write("build/atlases/index.html", PAGE + head + body)
        page = browser.open(browser.serve(game.out))
        shot = from_png(page.screenshot(omit_background=True, full_page=True))
        return np.split(shot[: SIZE * len(elements), :SIZE], len(elements))

    yield draw
    assert not browser.complaints


def linked(url):
    return f'<link rel="stylesheet" href="{url}.css">'


def bake_cast(game):
    draw_cast(game)
    game.set(formats="css", max_size=WIDE)
    game.doit()
    assert "a_3.png" in game.outputs()


def test_classes_draw_frames_and_turn_about_their_pivots(game, draw):
    bake_cast(game)
    elements = [(f"a-{name}", "") for name in STILLS]
    *screens, turned = draw(linked("a"), [*elements, ("a-banner", "rotate: 180deg")])
    assert_poses(screens, {name: Pose(pose.pixels) for name, pose in STILLS.items()})
    pixels, (x, y) = STILLS["banner"]
    corner = (pixels.shape[1] - 2 * x, pixels.shape[0] - 2 * y)
    assert np.array_equal(turned, Pose(np.rot90(pixels, 2), corner).on_screen)


def test_animations_keep_time_and_stop_on_their_last_frame(game, draw):
    bake_cast(game)
    moments = {("rat/bite", 5000): PLAYS["rat/bite"][-1][0]}
    for name, steps in PLAYS.items():
        start = 0
        for pose, duration in steps:
            moments[name, start + 0.1] = moments[name, start + duration - 0.1] = pose
            start += duration
    style = "animation-play-state: paused; animation-delay: -{}ms"
    screens = draw(linked("a"), [(f"a-play-{name}", style.format(ms)) for name, ms in moments])
    assert_poses(screens, {moment: Pose(pose.pixels) for moment, pose in moments.items()})


@pytest.mark.parametrize("inline", [False, True], ids=["linked", "inline"])
def test_odd_names_stay_text(game, draw, inline):
    """Linked from a page in another encoding, the sheet must name its own."""
    frames = bake_odd_names(game, '{ format = "css", prefix = "" }')
    (sheet,) = game.out.rglob("*.css")
    inlined = (
        f'<meta charset="utf-8"><base href="levels/"><style>{sheet.read_text("utf-8")}</style>'
    )
    classes = [re.sub(r"[ \n]", "-", name) for name in frames]
    head = inlined if inline else '<meta charset="latin1">' + linked(ODD_URL)
    assert_poses(draw(head, [(name, "") for name in classes]), frames)


@pytest.mark.runs_block("engines/css.md", "<link")
def test_the_manual_shows_a_sprite(game, browser):
    (snippet,) = follow_manual(game, "css")
    game.write("index.html", PAGE + snippet)
    page = browser.open(browser.serve(game.root))
    assert count_of(from_png(page.screenshot()), STILLS["hero"].pixels) == 1


def test_a_still_and_an_animation_may_share_a_name(game):
    for name in ("walk", "walk_1", "walk_2"):
        game.draw(name, noise(1))
    game.set(formats="css")
    game.doit()
    classes = re.findall(r"(?m)^\.(\S+)", (game.out / "a.css").read_text())
    assert classes == ["a-walk", "a-walk_1", "a-walk_2", "a-play-walk"]
