"""The benchmarks run, and refuse figures for the wrong work. No test judges a time."""

import os
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from game import REPO, flat, noise

pytestmark = pytest.mark.skipif(not hasattr(os, "wait4"), reason="needs os.wait4")


def python(*args):
    command = [sys.executable, *map(str, args)]
    return subprocess.run(command, cwd=REPO, capture_output=True, text=True, timeout=120)


def test_bake_prints_every_figure_and_leaves_the_folder_alone(game):
    game.draw("a", noise(1))
    game.draw("b_has_nothing_to_repaint", flat(0))
    game.draw("c/d", noise(2))
    before = {path: path.is_file() and path.read_bytes() for path in game.art.rglob("*")}

    done = python("-m", "benchmarks.bake", "--no-peer", "--runs", 1, game.art)

    assert done.returncode == 0, done.stderr
    lines = done.stdout.splitlines()
    header, _, row, mean, target = ([c.strip() for c in x.split("|")[1:-1]] for x in lines[:5])
    assert row[:2] == ["art", "3"]
    for title, cell in zip(header[2:], row[2:], strict=True):
        assert cell == "-" if "peer" in title.lower() else float(cell) > 0, title
    assert mean[-2:] == row[-2:]
    assert target[-2:] == ["0.50", "1.50"]
    assert lines[-1].startswith("Machine: ")
    assert before == {path: path.is_file() and path.read_bytes() for path in game.art.rglob("*")}


def test_a_run_with_another_outcome_than_claimed_is_refused(game):
    game.draw("a", noise(1))
    script = (
        "import pathlib, sys; from benchmarks.project import Project; "
        "Project(pathlib.Path(sys.argv[1])).bake('restored', decodes=False, writes=True)"
    )
    assert "BenchmarkError: expected 'restored'" in python("-c", script, game.root).stderr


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
    assert "Packrat" in "".join(ElementTree.parse(chart).getroot().itertext())
