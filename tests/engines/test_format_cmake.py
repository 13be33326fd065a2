"""The CMake example bakes as part of its build, and compiles only when the header changes."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.game import REPO, Game, margin, noise

pytestmark = pytest.mark.engine


@pytest.mark.parametrize(("generator", "tool"), [("Ninja", "ninja"), ("Unix Makefiles", "make")])
def test_it_compiles_only_when_it_must(tmp_path, program, generator, tool):
    cmake, _, _ = map(program, ("cmake", "cc", tool))
    tree, build = tmp_path / "source tree", tmp_path / "build tree"
    for folder in ("examples/cmake", "sample_assets/characters"):
        shutil.copytree(REPO / folder, tree / folder, ignore=shutil.ignore_patterns("build"))
    with (tree / "examples/cmake/packrat.toml").open("a") as config:
        config.write("max_size = 64\n")
    game = Game(tmp_path / "game")
    game.art = tree / "sample_assets/characters"

    def run(*command):
        return subprocess.check_output(command, env=game.environment(), text=True, timeout=120)

    def compiles():
        return "Building C object" in run(cmake, "--build", build)

    def pages():
        return [path.read_bytes() for path in sorted(build.glob("atlases/*.png"))]

    before = set(tree.rglob("*"))
    doit = Path(sys.executable).with_name("doit")
    flags = "-DCMAKE_C_FLAGS=-pedantic -Wall -Wextra -Werror"
    run(cmake, "-S", tree / "examples/cmake", "-B", build, "-G", generator, f"-DDOIT={doit}", flags)
    assert compiles()
    assert not compiles()
    assert set(tree.rglob("*")) == before
    assert len(pages()) > 1

    for n in (1, 2):
        game.draw(f"egg_{n}", margin(noise(n), left=1))
    assert compiles()
    assert "egg: 2 frames in 200 ms" in run(build / "list_sprites")

    unpainted = pages()
    game.draw("egg_1", margin(noise(3), left=1))
    assert not compiles()
    assert pages() != unpainted

    game.draw("egg_1", margin(noise(3), right=1))  # This shows only in a page's own header.
    assert compiles()
    assert not compiles()
