"""Equal bytes from other Pythons, paths, locales, hash seeds and worker counts.

PACKRAT_TEST_PYTHONS lists interpreters that have Packrat and the same libraries installed.
"""

import os
import shutil
import subprocess
import sys

import pytest
from support.game import REPO, Game

CONFIG = """
[defaults]
formats = ["json-array", "c"]
rotate = true

[atlas.plain]
sources = "art"
[atlas.tight]
sources = "art"
max_size = 128
alpha = "bleed"
extrude = 1
stable = true
[atlas.sheets]
sources = "art"
formats = ["json-array", "exojs"]
rotate = false
frame_names = "tag"
"""
ASCII = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}


def bake(root, python=sys.executable, **env):
    game = Game(root, CONFIG)
    ignore = shutil.ignore_patterns("draw")
    shutil.copytree(REPO / "sample_assets", game.art, dirs_exist_ok=True, ignore=ignore)
    (game.art / "ui/logo.png").rename(game.art / "\u0130\u00e9\u732b.png")
    next(game.art.rglob("rat.aseprite")).rename(game.art / "\u9f20.aseprite")
    subprocess.run([python, "-m", "doit"], cwd=root, env=game.environment(**env), check=True)
    return game, game.outputs() | {"lock": (root / "packrat-layouts/tight.lock").read_bytes()}


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    return bake(tmp_path_factory.mktemp("reference") / "game", PYTHONHASHSEED="0", PACKRAT_JOBS="1")


@pytest.mark.parametrize(
    "locale",
    [ASCII, pytest.param({"LC_ALL": "C.UTF-8", "TZ": "Asia/Tokyo"}, marks=pytest.mark.trial)],
)
def test_other_paths_locales_seeds_and_workers(reference, tmp_path, locale):
    _, files = bake(tmp_path / "a b/[game]", PYTHONHASHSEED="7", PACKRAT_JOBS="5", **locale)
    assert files == reference[1]


def test_other_pythons_give_the_same_bytes_and_share_a_cache(reference, tmp_path):
    pythons = os.environ.get("PACKRAT_TEST_PYTHONS", "").split()
    if not pythons:
        pytest.skip("needs other Pythons in PACKRAT_TEST_PYTHONS")
    game, expected = reference
    for n, python in enumerate(pythons):
        assert bake(tmp_path / f"cold{n}", python)[1] == expected
        checkout = game.checkout(tmp_path / f"restored{n}", ".packrat")
        told = subprocess.check_output([python, "-m", "doit"], cwd=checkout.root, text=True)
        assert told.count(": restored (") == 3
