"""The layout benchmarks run and print their figures. No test judges a figure."""

import os
import shutil

import pytest
from game import noise
from test_benchmarks import python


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
