"""What `packrat init` fits to a project: its command, `.gitignore`, formats, profile and plugin."""

import os
import re
import subprocess

import numpy as np
import pytest
from support.game import ATLAS, REPO, flat, noise
from support.newcomer import Repository, lines_of

RAT = (REPO / "sample_assets/characters/rat.aseprite").read_bytes()
LINES = b"# Packrat\n.doit.db*\n__pycache__/\n/build/atlases/\n"


@pytest.fixture
def repo(tmp_path):
    repo = Repository(tmp_path / "repo")
    repo.paint("art/hero")
    return repo


@pytest.mark.parametrize("has_another_doit", [False, True])
def test_without_its_doit_on_the_path_it_names_bake(repo, tmp_path, has_another_doit):
    if has_another_doit:
        (tmp_path / ("doit.exe" if os.name == "nt" else "doit")).touch(0o755)
    assert "Run `packrat bake` to bake" in repo.init(path=str(tmp_path)).output
    assert repo.packrat("bake").outcomes == {"sprites": "baked"}


@pytest.mark.parametrize(
    ("before", "added"),
    [
        (b"", LINES),
        (b"# caf\xe9\r\n*.log", (b"\n\n" + LINES).replace(b"\n", b"\r\n")),
        (b"build/\n__pycache__\n.doit.db\n", b"\n# Packrat\n.doit.db*\n"),
        (b".doit.db*\n**/__pycache__/\n!/build/atlases\n", b""),
        ("*.log\n".encode("utf-16"), b""),
    ],
)
def test_gitignore_keeps_every_byte_and_every_decision(repo, before, added):
    file = repo.write(".gitignore", before)
    for _ in range(2):
        repo.init()
        assert file.read_bytes() == before + added


def test_git_then_sees_only_what_is_worth_committing(repo, program):
    subprocess.run([program("git"), "init", "-q"], cwd=repo.root, check=True)
    repo.init()
    repo.shell()
    seen = subprocess.check_output(["git", "status", "--porcelain"], cwd=repo.root, text=True)
    assert seen.split()[1::2] == [".gitignore", "art/", "dodo.py", "packrat.toml"]


def test_the_outputs_of_a_kept_config_are_not_ignored(repo):
    file = repo.write(".gitignore", "")
    repo.write("packrat.toml", ATLAS)
    repo.init()
    assert "atlases" not in file.read_text()


def test_a_folder_of_the_users_own_files_is_neither_used_nor_ignored(repo):
    file = repo.write(".gitignore", "")
    repo.write("build/atlases/game.manifest.json", "{}")
    repo.init()
    assert repo.config["output"] == "build/packrat-atlases"
    assert "/build/atlases" not in file.read_text()


def test_the_plugin_is_offered_for_the_configs_that_the_scripts_name(repo):
    scripts = '"dev": "vite --config vite/dev.mjs", "build": "vite build -c vite/prod.mjs"'
    repo.write("package.json", f'{{"scripts": {{{scripts}}}, "devDependencies": {{"vite": "8"}}}}')
    output = repo.init().output
    assert "to vite/dev.mjs and vite/prod.mjs:" in output
    assert "from '../packrat-vite.mjs'" in output


def test_only_pixel_art_gets_a_palette(repo):
    repo.write("pixels/rat.aseprite", RAT)
    repo.draw("pixels/wall", flat((1, 2, 3, 255), 8, 8))
    repo.draw("photos/sky", noise(1, 64, 64))
    repo.init()
    assert [name for name, table in repo.config["atlas"].items() if "palette" in table] == [
        "pixels"
    ]
    assert not repo.doit().warnings
    assert np.array_equal(repo.read("pixels")["wall"], flat((1, 2, 3, 255), 8, 8))


@pytest.mark.parametrize("is_animated", [False, True])
def test_animations_without_an_engine_get_the_packrat_format(repo, is_animated):
    if is_animated:
        repo.write("art/rat.aseprite", RAT)
    named = re.findall(r"build/\S+packrat\.json", repo.init().output)
    repo.doit()
    assert [repo.root / path for path in named] == [*repo.out.glob("*.packrat.json")]
    assert len(named) == is_animated


@pytest.mark.parametrize("engine", ["phaser", "pixi", "css", "typescript"])
def test_a_web_release_keeps_the_names_that_the_game_loads(repo, engine):
    path = re.search(r"build/atlases/\S+?\.(json|css)", lines_of(repo.init("--engine", engine)))[0]
    assert not repo.packrat("bake", "--profile", "release").warnings
    assert ".webp" in (repo.root / path).read_text()


def test_a_vite_project_gets_the_plugin_once(repo):
    repo.write("package.json", '{"devDependencies": {"vite": "8"}}')
    config = repo.write("vite.config.ts", "export default {};")
    assert "plugins: [packrat()]" in repo.init().output
    assert repo.config["output"] == "public/atlases"
    assert (repo.root / "packrat-vite.d.mts").exists()
    repo.packrat("bake", "--profile", "release")
    repo.write("packrat-vite.mjs", "// mine")
    repo.configure(ATLAS)
    before = repo.files()
    assert "packrat({ profile: null })" in repo.init().output
    assert repo.files() == before
    config.write_text("import packrat from './packrat-vite.mjs';")
    assert "plugins" not in repo.init().output


@pytest.mark.parametrize(
    ("files", "engine", "output", "module"),
    [
        ({"dice.py": "import sys, pygame"}, "pygame", "atlases", "atlases"),
        ({"requirements.txt": "pygame-ce>=2\r\n"}, "pygame", "atlases", "atlases"),
        ({"pyproject.toml": 'dependencies = ["pyglet"]'}, "pyglet", "atlases", "atlases"),
        ({"src/main.py": "import pyglet\nimport arcade"}, "arcade", "src/atlases", "atlases"),
        ({"main.py": "", "g/a.py": "from pygame import *"}, "pygame", "atlases", "atlases"),
        ({"src/g/__init__.py": "import arcade"}, "arcade", "src/g/atlases", "g.atlases"),
        ({"main.py": "import pygame", "old/a.py": "import arcade"}, "pygame", "atlases", "atlases"),
        ({"a.py": "import pygame, pyglet", "Pipfile": "pyglet"}, "pyglet", "atlases", "atlases"),
        ({"play.py": "from g import a", "g/a.py": "import pygame"}, "pygame", "atlases", "atlases"),
        ({"g/__init__.py": "", "g/main.py": "import pygame"}, "pygame", "g/atlases", "atlases"),
        ({"atlases.py": "import pyglet"}, "pyglet", "packrat_atlases", "packrat_atlases"),
    ],
)
def test_a_python_game_can_import_its_atlas(repo, files, engine, output, module):
    for path, content in files.items():
        repo.write(path, content)
    assert f"from {module}.sprites import Atlas" in lines_of(repo.init())
    assert repo.config["defaults"]["formats"] == [{"format": "python", "engine": engine}]
    assert repo.config["output"] == output


def test_a_python_games_atlases_have_the_names_of_modules(repo):
    repo.paint("2d-ui/x", "class/x", "a/Art/x")
    repo.init("--engine", "pygame-ce")
    assert sorted(repo.config["atlas"]) == ["art", "art2", "art2dui", "artclass"]
