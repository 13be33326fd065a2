"""The benchmarks run, and refuse figures for the wrong work. No test judges a time."""

import os
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from support.game import REPO, flat, noise

from packrat_tasks.layout.search import methods

pytestmark = pytest.mark.skipif(not hasattr(os, "wait4"), reason="needs os.wait4")


def python(*args):
    command = [sys.executable, *map(str, args)]
    return subprocess.run(command, cwd=REPO, capture_output=True, text=True, timeout=120)


def table(name, *args):
    """The cells of a benchmark's tables, less their rules."""
    done = python("-m", f"benchmarks.{name}", *args)
    assert done.returncode == 0, done.stderr
    lines = [line for line in done.stdout.splitlines() if re.match(r"\| (?!---)", line)]
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.trial
def test_bake_prints_every_figure_and_leaves_the_folder_alone(game):
    game.draw("a", noise(1))
    game.draw("b_has_nothing_to_repaint", flat(0))
    game.draw("c/d", noise(2))
    before = contents(game.art)
    header, row, mean, target = table("bake", "--no-peer", "--runs", 1, game.art)
    assert row[:2] == ["art", "3"]
    for title, cell in zip(header[2:], row[2:], strict=True):
        assert cell == "-" if "peer" in title.lower() else float(cell) > 0, title
    assert mean[-2:] == row[-2:]
    assert target[-2:] == ["0.50", "1.50"]
    assert contents(game.art) == before


@pytest.mark.trial
def test_meshes_gives_the_share_that_is_drawn(game):
    pixels = noise(1, 20, 20)
    pixels[:10, :10] = 0
    game.draw("a", pixels)
    _, (name, share, *times) = table("meshes", "--runs", 1, game.art)
    assert (name, share) == ("art", "0.750")
    assert all(float(cell) > 0 for cell in times)


def test_a_run_with_another_outcome_than_claimed_is_refused(game):
    game.draw("a", noise(1))
    script = (
        "import pathlib, sys; from benchmarks.project import Project; "
        "Project(pathlib.Path(sys.argv[1])).no_op()"
    )
    assert (
        "BenchmarkError: outcomes, decoding and writing were"
        in python("-c", script, game.root).stderr
    )


def test_a_failed_bake_shows_its_error_and_no_table(game):
    game.write("art/broken.png", "not a picture")
    done = python("-m", "benchmarks.bake", "--no-peer", game.art)
    assert (done.returncode, done.stdout) == (1, "")
    assert "broken.png" in done.stderr
    assert "Traceback" not in done.stderr


def test_race_measures_the_pages_and_draws_a_chart(game, tmp_path):
    game.draw("a", noise(1, 30, 20))
    chart = tmp_path / "chart.svg"
    done = python("-m", "benchmarks.race", "--no-peer", "--runs", 1, "--chart", chart, game.art)
    assert re.search(r"art +\| +Packrat \|.*\| +600 \|", done.stdout), done.stderr
    assert done.stdout.splitlines()[-1].startswith("Machine: ")
    assert "Packrat" in "".join(ElementTree.parse(chart).getroot().itertext())


@pytest.mark.trial
def test_git_growth_leaves_the_folder_alone(game, program):
    program("git")
    game.draw("a", noise(1))
    game.draw("b/c", noise(2))
    before = contents(game.art)
    _, row, _ = table("git_growth", "--no-peer", "--commits", 2, game.art)
    assert row[:2] == ["art", "2"]
    assert int(row[3]) > 0
    assert row[4:] == ["-"] * 3
    assert contents(game.art) == before


def test_heuristics_has_a_row_for_each_method():
    _, *rows = table("heuristics", "--rounds", 1, "--effort", "fast")
    assert len(rows) == len(methods.SKYLINES) + len(methods.RECTPACK)
    assert sum(int(row[1]) for row in rows) > 0
    assert all(cell.endswith("%") for row in rows for cell in row[2:])


@pytest.mark.trial
@pytest.mark.parametrize(
    ("command", "names"),
    [
        ("scale --runs 1", ["2"]),
        ("interrupt --moments 1", ["art"]),
        (
            "images",
            [
                "`png`",
                "`png8`",
                "`png8`, `dither`",
                "`webp`",
                "`webp-lossless`",
                "`avif`",
                "`jpeg`",
            ],
        ),
        (
            "watch --no-peer --saves 1 --sprites 3 --soak 4",
            [
                "Packrat, art",
                "Packrat, 3 sprites in one atlas",
                "Packrat, 3 sprites in many",
                "Packrat, art, two WebP scales",
            ],
        ),
    ],
)
def test_the_others_that_need_no_peer_give_their_rows(game, command, names):
    game.draw("x/a", noise(1))
    game.draw("y/b", noise(2))
    _, *rows = table(*command.split(), game.art)
    assert [row[0] for row in rows] == names


@pytest.mark.trial
def test_gpu_measures_every_encoding(game):
    game.draw("a", noise(1))
    _, *rows = table("gpu", "--no-peer", "--runs", 1, game.art)
    assert [row[0] for row in rows] == ["`astc`", "`astc`, `mipmaps`", "`bc3`", "`bc7`", "`etc2`"]
    assert all(float(cell) > 0 for row in rows for cell in row[1:])
