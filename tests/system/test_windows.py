"""A Windows Python, under Wine, against this one.

PACKRAT_TEST_WINDOWS names a command that runs it, with the same libraries. `.ci/wine` makes one.
"""

import os
import shutil
import subprocess

import numpy as np
import pytest
from support.aseprite_files import cel, frame, layer, sprite
from support.game import REPO, Game, noise

pytestmark = pytest.mark.trial

CONFIG = """
[atlas.formats]
sources = "art"
formats = [
    "json-array", "json-hash", "pixi", "phaser", "aseprite", "exojs", "css", "typescript", "godot",
    "lua", "c", "libgdx", "starling", "cocos2d", { format = "template", file = "list.txt.j2" },
]
[atlas.images]
sources = "art"
image = ["png8", "webp", "avif"]
alpha = "bleed"
hashed_names = true
[atlas.scales]
sources = "art"
scales = [0.37, 1, 1.5]
alpha = "premultiply"
max_size = 192
rotate = true
stable = true
[atlas.opaque]
sources = "art/*.jpg"
image = "jpeg"
[atlas.each]
each = "art/t*"
effort = "best"
image = ["png", "webp-lossless"]
"""


@pytest.fixture(scope="module")
def python():
    """Wine shuts down with its last process, and takes seconds to start, so one is kept waiting."""
    command = os.environ.get("PACKRAT_TEST_WINDOWS")
    if not command:
        pytest.skip("needs a Windows Python in PACKRAT_TEST_WINDOWS: see .ci/wine")
    waiting = [command, "-uc", "import sys; print(sys.platform); sys.stdin.read()"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(waiting, **pipes) as process:
        assert process.stdout.readline() == b"win32\r\n"
        yield command


def run(python, *args, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    done = subprocess.run([python, "-m", *args], input=b"", timeout=600, **pipes, **options)
    assert done.returncode == 0, done.stdout.decode("cp1252", "replace")
    return done.stdout.decode("cp1252")


def doit(python, game, *args, **env):
    return run(python, "doit", *args, cwd=game.root, env=game.environment(**env))


def blends():
    """An Aseprite file with a frame for each blend mode, over pixels of every alpha."""
    back, top = np.random.default_rng(0).integers(0, 256, (2, 24, 24, 4), np.uint8)
    layers = [layer("back"), *(layer(f"top{n}", mode=n, opacity=200) for n in range(19))]
    frames = (frame(*layers * (n == 0), cel(0, back), cel(n + 1, top)) for n in range(19))
    return sprite(*frames, size=(24, 24))


@pytest.fixture(scope="module")
def unbaked(tmp_path_factory):
    game = Game(tmp_path_factory.mktemp("unbaked") / "game", CONFIG)
    ignore = shutil.ignore_patterns("draw")
    shutil.copytree(REPO / "sample_assets", game.art, dirs_exist_ok=True, ignore=ignore)
    game.write("art/\u9f20.aseprite", blends())
    game.write("list.txt.j2", "{% for s in atlas.sprites %}\n{{ s.name }}\n{% endfor %}\n")
    for kind in ("jpg", "webp", "bmp", "tga", "tif"):
        game.draw(f"\u00e9 {kind}.{kind}", noise(1)[..., :3])
    return game


@pytest.fixture(scope="module")
def linux(python, unbaked):
    game = unbaked.checkout(unbaked.root.with_name("linux"))
    game.doit(PACKRAT_REMOTE="shelf", PACKRAT_REMOTE_MODE="write")
    return game


@pytest.fixture(scope="module")
def windows(python, unbaked):
    game = unbaked.checkout(unbaked.root.with_name("windows"))
    doit(python, game, "-n", "2", PACKRAT_REMOTE="shelf", PACKRAT_REMOTE_MODE="write")
    return game


def test_both_systems_bake_the_same_bytes(linux, windows):
    assert windows.outputs() == linux.outputs()
    lock = "packrat-layouts/scales.lock"
    assert (windows.root / lock).read_bytes() == (linux.root / lock).read_bytes()


@pytest.mark.parametrize(("kept", "env"), [([".packrat"], {}), ([], {"PACKRAT_REMOTE": "shelf"})])
def test_each_restores_from_the_others_cache(python, linux, windows, tmp_path, kept, env):
    there = linux.checkout(tmp_path / "there", *kept)
    for name in ("packrat.toml", "list.txt.j2", "packrat-layouts/scales.lock"):  # as git does
        there.write(name, (there.root / name).read_bytes().replace(b"\n", b"\r\n"))
    assert doit(python, there, **env).count(": restored (") == 5
    here = windows.checkout(tmp_path / "here", *kept)
    assert list(here.doit(**env).outcomes.values()) == ["restored"] * 5
    assert there.outputs() == here.outputs() == linux.outputs()


def test_what_windows_does_differently(python):
    tests = [
        "tests/system/test_windows_only.py",
        "tests/bake/test_incremental.py::test_new_content_under_the_old_size_and_timestamp_is_noticed",
        "tests/parallel/test_workers.py::test_a_call_runs_in_a_helper_unless_its_code_differs",
    ]
    output = run(python, "pytest", "-p", "no:cacheprovider", *tests, cwd=REPO)
    assert "test_windows_only.py ." in output
    assert "skipped" not in output
