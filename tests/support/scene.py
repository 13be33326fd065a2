"""One set of art that shows the mistakes a format can make, and how an engine should draw it."""

import shutil
import subprocess
from typing import NamedTuple

import numpy as np

from support.aseprite_files import animation, key, slice_, tag, tags
from support.doc_blocks import blocks
from support.game import flat, margin, noise

FRAMES = {
    "blank": flat((0, 0, 0, 0), 5, 4),
    "hero": margin(noise(1, 10, 6), 2, 1, 4, 5),
    "plank": noise(2, 25, 5),
    "rat_0000": margin(noise(3, 23, 7), 1, 2, 4, 7),
    "rat_0001": margin(noise(4, 9, 12), 12, 3, 7, 1),
    "rat_0002": margin(noise(5, 14, 5), 0, 9, 14, 2),
    "rat_0003": margin(noise(6, 6, 6), 3, 4, 19, 6),  # in no tag
    "ui/panel": noise(7, 10, 11),
    "wide": margin(noise(8, 26, 9), 1, 2, 4, 7),
}
RAT = [name for name in FRAMES if name.startswith("rat")]
DURATIONS = dict(zip(RAT, (100, 250, 50, 70), strict=True))
PIVOT = (7, 12)  # the rat's, which is 28 by 16
BORDERS = (1, 2, 3, 4)  # the panel's
BITE = [RAT[2], RAT[1]]
CYCLES = {"rat/bite": BITE, "rat/walk": [RAT[0], *BITE * 2]}  # as played, with the inner tag
REPEATS = {"rat/bite": 2, "rat/walk": 0}
MOMENTS = [  # an animation, the seconds since its start, and the frame that is due
    *(("rat/walk", ms / 1000, RAT[n]) for ms, n in ((90, 0), (140, 2), (390, 1), (410, 2))),
    *(("rat/bite", ms / 1000, RAT[n]) for ms, n in ((40, 2), (60, 1), (310, 2), (610, 1))),
    ("rat/walk", 0.71, RAT[0]),
]
ODD_NAMES = [
    *('q"uote', "back\\slash", "tri??!graph", "\u00e9a", "new\nline", "%s{0}", "x*/y", "\x7f1"),
    *("<b a='&amp;'>", "]]--", "tab\t2\r", "\U0001f400"),
]
CELL, ORIGIN = (72, 48), (36, 20)  # Shots stand in a column of cells, each drawn at its origin.


class Shot(NamedTuple):
    """A frame as it should be drawn."""

    frame: str
    mirrored: bool = False

    def due(self):
        x, y = np.subtract(ORIGIN, PIVOT if self.frame in RAT else (0, 0))
        cell = placed(FRAMES[self.frame], x, y, *CELL)
        return cell[:, ::-1] if self.mirrored else cell


POSES = [Shot(name, mirrored) for name in FRAMES for mirrored in (False, True)]


def origins():
    return ((ORIGIN[0], y) for y in range(ORIGIN[1], 1 << 16, CELL[1]))


def placed(pixels, x, y, width, height):
    """The colours of a black screen with these pixels on it."""
    return rebuilt(pixels, x, y, width, height)[..., :3]


def assert_shows(screen, shots):
    for n, shot in enumerate(shots):
        cell = screen[n * CELL[1] : (n + 1) * CELL[1], : CELL[0], :3]
        assert np.array_equal(cell, shot.due()), (n, shot)


def assert_is_the_art(frames):
    assert frames.keys() == FRAMES.keys()
    assert not [name for name in FRAMES if not np.array_equal(frames[name], FRAMES[name])]


def rebuilt(upright, left, top, width, height):
    """The untrimmed frame around its kept box."""
    rows, columns, _ = upright.shape
    return margin(upright, left, top, width - left - columns, height - top - rows)


def draw_scene(game):
    for name in FRAMES.keys() - {*RAT, "ui/panel"}:
        game.draw(name, FRAMES[name])
    played = tags(tag("walk", 0, 2, "pingpong"), tag("bite", 1, 2, "reverse", repeat=2))
    feet = slice_("feet", key(0, (2, 2, 9, 12), pivot=(5, 10)))
    images = [FRAMES[name] for name in RAT]
    game.write("art/rat.aseprite", animation(images, played, feet, durations=DURATIONS.values()))
    patch = slice_("patch", key(0, (0, 0, 10, 11), center=(1, 2, 6, 5)))
    game.write("art/ui/panel.aseprite", animation([FRAMES["ui/panel"]], patch))


def configure(game, formats, settings="", name="sprites"):
    game.configure(f'[atlas."{name}"]\nsources = "art"\nformats = [{formats}]\n{settings}')


def bake(game, formats, settings="", *, name="sprites", fails=False):
    configure(game, formats, settings, name)
    return game.doit(fails=fails)


def bake_scene(game, formats, *, rotate=True, settings="", name="sprites"):
    """On several pages, which with `rotate` are too narrow for the wide frames to stand upright."""
    draw_scene(game)
    shape = "rotate = true\nmax_size = [20, 30]" if rotate else "max_size = [30, 20]"
    assert not bake(game, formats, f"{shape}\n{settings}", name=name).warnings
    assert (game.out / f"{name}_3.png").exists()


def draw_odd_names(game, names=ODD_NAMES):
    """A still for each name, and an animation `tags/<name>`."""
    for n, name in enumerate(names):
        game.draw(f"{name}.png", noise(n))
    played = tags(*(tag(name, 0, 1) for name in names))
    game.write("art/tags.aseprite", animation([noise(98), noise(99)], played))
    return sorted([*names, "tags_0000", "tags_0001"]), sorted(f"tags/{name}" for name in names)


def bake_as_documented(game, engine):
    draw_scene(game)
    game.configure(blocks(f"engines/{engine}.md")[0])
    assert not game.doit().warnings


def on_screen(folder, *command):
    """Run a program on a display of its own, and give what it prints."""
    line = [shutil.which("xvfb-run"), "-a", "-s", "-screen 0 800x1600x24", "timeout", "60"]
    done = subprocess.run([*line, *command], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr
