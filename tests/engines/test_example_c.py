"""The C example, built by its own Makefile, draws what the artist saved."""

import os
import re
import shlex
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from support.game import REPO, cleared, margin, noise, rgba

BAT = "sample_assets/characters/bat"
STRICT = "-std=c99 -pedantic -Wall -Wextra -Werror"
FIELDS = ("x", "y", "width", "height", "full_width", "full_height", "left", "bottom", "index")


class Example:
    def __init__(self, root):
        self.folder, self.art = root / "examples/c", root / BAT
        litter = shutil.ignore_patterns("build", ".packrat", ".doit.db*", "__pycache__")
        shutil.copytree(REPO / "examples/c", self.folder, ignore=litter)
        shutil.copytree(REPO / BAT, self.art)

    def run(self, *command):
        env = {k: v for k, v in os.environ.items() if not k.startswith(("PACKRAT_", "MAKE"))}
        return subprocess.run(
            command, cwd=self.folder, env=env, capture_output=True, text=True, timeout=120
        )

    def make(self):
        doit = shlex.join([sys.executable, "-m", "doit"])
        done = self.run("make", f"DOIT={doit}", f"CFLAGS={STRICT}")
        assert done.returncode == 0, done.stdout + done.stderr

    def draw(self, name, index):
        return self.run(self.folder / "build/draw", "build/atlases", name, str(index), "out.png")

    def drawn(self, name, index):
        done = self.draw(name, index)
        assert done.returncode == 0, done.stderr
        return rgba(self.folder / "out.png")

    def frame(self, name, index):
        header = (self.folder / "build/atlases/bat.h").read_text()
        (row,) = re.findall(rf'\{{"{name}", (.*, {index}, [01])\}}', header)
        return dict(zip((*FIELDS, "rotated"), map(int, row.split(",")), strict=True))


@pytest.fixture(scope="module")
def toolchain(program):
    program("make")
    program("cc")
    command = "cc $(pkg-config --cflags libpng 2>/dev/null) -E -"
    probe = subprocess.run(command, shell=True, input=b"#include <png.h>\n", capture_output=True)
    if probe.returncode:
        pytest.skip("needs libpng's headers (libpng-dev on Debian)")


@pytest.fixture(scope="module")
def built(toolchain, tmp_path_factory):
    example = Example(tmp_path_factory.mktemp("example"))
    example.make()
    return example


def test_make_draws_a_turned_and_unevenly_trimmed_frame(built):
    frame = built.frame("fly", 2)
    top = frame["full_height"] - frame["bottom"] - frame["width"]
    assert frame["rotated"]
    assert frame["left"] > 0
    assert 0 < top < frame["bottom"]
    assert np.array_equal(
        cleared(rgba(built.folder / "build/fly.png")), rgba(built.art / "fly_3.png")
    )


@pytest.mark.parametrize("index", range(4))
def test_every_frame_equals_its_source(built, index):
    assert built.frame("fly", index)["rotated"]
    assert np.array_equal(
        cleared(built.drawn("fly", index)), rgba(built.art / f"fly_{index + 1}.png")
    )


@pytest.mark.parametrize(("name", "index"), [("fly", 4), ("fly", -1), ("fly", "x"), ("walk", 0)])
def test_a_frame_that_does_not_exist_is_an_error(built, name, index):
    done = built.draw(name, index)
    assert done.returncode == 1
    assert done.stderr.startswith("error: ")


def test_stills_with_no_symmetry_are_drawn_both_turned_and_upright(toolchain, tmp_path):
    """The bat's side margins are equal, so it alone would not show left taken for right."""
    example = Example(tmp_path)
    stills = {"wide": noise(1, 30, 9), "tall": noise(2, 9, 30)}
    for name, pixels in stills.items():
        pixels[1:-1, 1:-1, 3] = 100
        Image.fromarray(margin(pixels, 1, 2, 4, 7)).save(example.art / f"{name}.png")
    example.make()
    for name in stills:
        assert example.frame(name, -1)["rotated"] == (name == "wide")
        assert np.array_equal(cleared(example.drawn(name, -1)), rgba(example.art / f"{name}.png"))
