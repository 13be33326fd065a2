"""The layout benchmarks run and print their figures. No test judges a figure."""

import os
import shutil

import pytest
from game import noise
from test_benchmarks import python

from packrat_tasks.layout import methods


def rows(done):
    assert done.returncode == 0, done.stderr
    lines = [line for line in done.stdout.splitlines() if line.startswith("|")]
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines[2:]]


@pytest.mark.skipif(not (hasattr(os, "wait4") and shutil.which("git")), reason="needs wait4, git")
def test_git_growth_leaves_the_folder_alone(game):
    game.draw("a", noise(1))
    game.draw("b/c", noise(2))
    before = {path: path.read_bytes() for path in game.art.rglob("*.png")}
    row, _ = rows(python("-m", "benchmarks.git_growth", "--no-peer", "--commits", 2, game.art))
    assert row[:2] == ["art", "2"]
    assert int(row[3]) > 0
    assert row[4:] == ["-"] * 3
    assert before == {path: path.read_bytes() for path in game.art.rglob("*.png")}


def test_heuristics_has_a_row_for_each_method():
    table = rows(python("-m", "benchmarks.heuristics", "--rounds", 1, "--effort", "fast"))
    assert len(table) == len(methods.SKYLINES) + len(methods.RECTPACK)
    assert sum(int(row[1]) for row in table) > 0
    assert all(cell.endswith("%") for row in table for cell in row[2:])
