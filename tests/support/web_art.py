"""Art that shows up every way in which a web engine can be misled, and how it should look."""

import base64
import io
import json
from typing import NamedTuple
from urllib.parse import quote

import numpy as np
import pytest

from support.aseprite_files import animation, key, slice_, tag, tags
from support.browser import PIXI
from support.doc_blocks import blocks
from support.game import margin, noise, rgba
from support.scene import rebuilt

SIZE = 80  # of the square screen, at whose middle a sprite's pivot is put
WIDTH, HEIGHT = 20, 14  # of the `poses`


class Pose(NamedTuple):
    pixels: np.ndarray
    pivot: tuple[int, int] = (0, 0)

    @property
    def on_screen(self):
        return rebuilt(self.pixels, *(SIZE // 2 - n for n in self.pivot), SIZE, SIZE)


def panel(columns, rows):
    """Uneven borders with a clear margin, around a flat centre that stretches exactly."""
    art = margin(noise(7, 5, 5), left=1, top=1)
    return art.repeat([1, 1, 1, columns, 1, 1], axis=1).repeat([1, 1, rows, 1, 1, 1], axis=0)


def poses(seed, count):
    """Frames whose art differs in size and place, and touches no edge."""
    arts = (noise(seed + n, 3 + n, 9 - n % 4) for n in range(count))
    return [rebuilt(art, 1 + n % 3, 1 + n % 2, WIDTH, HEIGHT) for n, art in enumerate(arts)]


_RAT = [Pose(image, (5 + n, 12 - n)) for n, image in enumerate(poses(10, 5))]
_RAT[1] = _RAT[1]._replace(pixels=np.zeros_like(_RAT[1].pixels))
_TIMES = [30, 50, 20, 70, 40]
STILLS = {
    "hero": Pose(margin(noise(1, 10, 6), 2, 1, 4, 5)),
    "hero/alias": Pose(margin(noise(1, 10, 6), 5, 3, 1, 1)),
    "banner": Pose(margin(noise(2, 30, 7), 1, 2, 3, 4), (9, 4)),  # must turn on a narrow page
    "boulder": Pose(noise(3, 24, 24)),
    "cliff": Pose(noise(4, 24, 22)),
}
STRETCHED = Pose(panel(27, 17))  # `panel` at 32 by 22
PLAYS = {  # the first six steps, or all
    name: [(_RAT[n], _TIMES[n]) for n in order]
    for name, order in {"rat/sway": [0, 1, 2, 1, 0, 1], "rat/bite": [4, 3, 4, 3]}.items()
}
WIDE, NARROW = [40, 24], [24, 40]  # limits for pages, each too small for all of this

ODD_NAMES = [
    *('say "hi"', "it's", "back\\slash", "two\nlines", "line\u2028end", "</style>", "*/ x {}"),
    *("0", "1up", "-", "constructor", "猫/ねこ", "🐀", "50% #a?", "${x}`", "{atlas}"),
]
ODD_ATLAS = "levels/c:d #1 50%? é"
ODD_URL = quote(ODD_ATLAS)


def draw_cast(game):
    for name, still in STILLS.items():
        if still.pivot == (0, 0):
            game.draw(name, still.pixels)
        else:
            game.write(f"art/{name}.aseprite", animation([still.pixels], _pivots([still])))
    moves = tags(tag("sway", 0, 2, "pingpong"), tag("bite", 3, 4, "reverse", repeat=2))
    images = [pose.pixels for pose in _RAT]
    game.write("art/rat.aseprite", animation(images, moves, _pivots(_RAT), durations=_TIMES))
    borders = slice_("panel", key(0, (1, 1, 6, 7), center=(2, 1, 2, 3)))
    game.write("art/panel.aseprite", animation([panel(2, 3)], borders))


def _pivots(frames):
    return slice_("feet", *(key(n, (0, 0, 1, 1), pivot=f.pivot) for n, f in enumerate(frames)))


def bake_odd_names(game, format):
    """Bake `ODD_ATLAS` to several pages, and give each frame's pose by name."""
    frames = {name: Pose(noise(n, 8, 6)) for n, name in enumerate(ODD_NAMES)}
    for name, pose in frames.items():
        game.draw(f"{ODD_ATLAS}/{name}.png", pose.pixels)
    game.configure(f'[atlas.levels]\neach = "art/levels/*"\nmax_size = 24\nformats = [{format}]\n')
    assert not game.doit().warnings
    return frames


def follow_manual(game, engine):
    """Bake the cast as an engine's page says, and give that page's other blocks of code."""
    config, *code = blocks(f"engines/{engine}.md")
    draw_cast(game)
    game.configure(config)
    game.doit()
    return code


def installed(path):
    return path if path.exists() else pytest.skip(f"needs {path.name}: run `make engines`")


def from_png(png):
    """The pixels of a screenshot or of a canvas's data URL."""
    return rgba(
        io.BytesIO(base64.b64decode(png.partition(",")[2]) if isinstance(png, str) else png)
    )


def from_shot(shot):
    """The pixels that `shoot` in phaser_stage.js gave."""
    data = np.frombuffer(base64.b64decode(shot["rgba"]), np.uint8)
    return data.reshape(shot["height"], shot["width"], 4)


def assert_poses(screens, expected):
    for screen, (name, pose) in zip(screens, expected.items(), strict=True):
        assert np.array_equal(screen, pose.on_screen), name


def assert_play(steps, name):
    """`steps` holds each screen that an animation showed, and for how long."""
    assert [duration for _, duration in steps] == [duration for _, duration in PLAYS[name]], name
    poses = {(name, n): pose for n, (pose, _) in enumerate(PLAYS[name])}
    assert_poses((screen for screen, _ in steps), poses)


def count_of(screen, pixels):
    """How often the opaque part of a picture is on the screen."""
    ys, xs = np.nonzero(pixels[..., 3])
    art = pixels[ys.min() : ys.max() + 1, xs.min() : xs.max() + 1]
    height, width, _ = art.shape
    corners = np.argwhere((screen == art[0, 0]).all(axis=2))
    return sum(np.array_equal(screen[y : y + height, x : x + width], art) for y, x in corners)


def run_in_pixi(game, browser, lines):
    (game.root / "pixi").symlink_to(installed(PIXI) / "dist")
    page = browser.open(browser.serve(game.root))
    imports = json.dumps({"imports": {"pixi.js": "./pixi/pixi.mjs"}})
    page.add_script_tag(type="importmap", content=imports)
    page.add_script_tag(type="module", content=f"{lines}app.render(); window.shown = true;")
    page.wait_for_function("window.shown")
    return page
