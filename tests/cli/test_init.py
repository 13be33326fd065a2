"""`packrat init`, as a newcomer runs it in a repository of their own."""

import json
import os
import re
import subprocess
import sys
import tomllib

import pytest
from support.doc_blocks import block_with, blocks
from support.game import ATLAS, DODO, REPO
from support.newcomer import Repository, lines_of

from packrat_tasks.cli.init import dry_run, find_art
from packrat_tasks.cli.init.engines import ENGINES

RAT = (REPO / "sample_assets/characters/rat.aseprite").read_bytes()
WITH_A_PAGE = "phaser pixi css typescript godot love raylib libgdx starling cocos2d".split()  # noqa: SIM905


@pytest.fixture
def repo(tmp_path):
    return Repository(tmp_path / "repo")


@pytest.fixture
def hero(repo):
    repo.paint("art/hero")
    return repo


@pytest.mark.parametrize("engine", WITH_A_PAGE)
def test_it_gives_the_config_and_the_lines_of_the_engines_page(hero, engine):
    config, lines, *_ = blocks(f"engines/{engine}.md")
    assert lines_of(hero.init("--engine", engine)) == lines
    config = config.replace('"phaser"', '{ format = "phaser", animations_prefix = "{atlas}/" }')
    written = hero.config["defaults"] | hero.config["atlas"]["sprites"]
    assert written == tomllib.loads(config)["atlas"]["sprites"]
    assert hero.doit().outcomes == {"sprites": "baked"}


def test_the_lines_for_exojs_are_among_those_of_its_page(repo):
    repo.write("characters/rat.aseprite", RAT)
    repo.write("package.json", '{"dependencies": {"@codexo/exojs": "0", "vite": "7"}}')
    (page,) = (block for block in blocks("engines/exojs.md") if "new Level()" in block)
    page = page.replace("ScaleModes, ", "").replace("this.rat", "this.sprite")
    page = page.replace("characters/", "sprites/").replace("'run'", "'idle'")
    lines = lines_of(repo.init()).splitlines()
    assert [line for line in lines if line not in page.splitlines()] == []
    repo.doit()
    assert (repo.root / "public/atlases/sprites/rat.exojs.json").is_file()


def test_the_first_bake_finds_the_trial_in_the_cache(hero):
    said = hero.init().output
    assert "Run `doit` to bake" in said
    assert "build/atlases/sprites_1.json" in said
    assert (hero.root / "dodo.py").read_text().startswith(DODO)
    assert not hero.doit()["sprites"]["packed"]
    assert hero.read("sprites").names == ["hero"]


def test_a_second_run_changes_nothing_and_says_the_same_lines(hero):
    first = hero.init("--engine", "phaser")
    hero.doit()
    before = hero.files()
    assert lines_of(hero.init("--engine", "phaser")) == lines_of(first)
    assert 'formats = ["lua"]' in hero.init("--engine", "love").output
    assert hero.files() == before


def test_a_config_of_the_users_is_kept_and_gets_its_dodo(hero):
    config = hero.write("packrat.toml", 'output = "out"\n' + ATLAS + 'formats = "lua"')
    before = config.read_bytes()
    assert 'require("out.a")' in hero.init("--engine", "love").output
    assert config.read_bytes() == before
    assert hero.doit().outcomes == {"a": "baked"}


@pytest.mark.parametrize(
    ("settings", "path"),
    [
        ("scales = [2, 1]", "'build/atlases/a_1.pixi.json'"),
        ("scales = [2]", "build/atlases/a.manifest.json"),
        ('image = ["webp", "png"]', "build/atlases/a.manifest.json"),
        ("hashed_names = true", "build/atlases/a.manifest.json"),
        ('descriptor_name = "data/{atlas}-{n}"', "build/atlases/a.manifest.json"),
    ],
)
def test_only_files_that_will_exist_are_named(hero, settings, path):
    hero.write("packrat.toml", f'{ATLAS}formats = "pixi"\nnumber_pages = true\n{settings}')
    assert re.findall(r"'?build/\S+json'?", hero.init("--engine", "pixi").output) == [path]


@pytest.mark.parametrize(
    ("engine", "folder"),
    [("phaser", "'build/atlases/a')"), ("love", '"build/atlases/a/"'), ("raylib", "atlases/a/%s")],
)
def test_the_pages_of_each_are_loaded_from_their_folder(repo, engine, folder):
    repo.paint("art/cave/hero")
    repo.write("packrat.toml", f'[atlas.a]\neach = "art/*"\n{ENGINES[engine].settings}')
    assert folder in lines_of(repo.init("--engine", engine))


def test_git_is_to_ignore_the_database(hero):
    assert ".gitignore" not in hero.init().output
    hero.write(".git/HEAD", "")
    assert "Added `.doit.db*`" in hero.init().output
    assert ".gitignore" not in hero.init().output


def test_the_schema_is_named_by_a_relative_path(hero):
    hero.init("--schema")
    first = (hero.root / "packrat.toml").read_text().splitlines()[0]
    assert first == "#:schema ./packrat.schema.json"
    assert json.loads((hero.root / "packrat.schema.json").read_bytes())["title"] == "packrat.toml"


@pytest.mark.trial
def test_a_reader_that_has_left_gets_no_traceback(hero):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as pipe:
        command = [sys.executable, "-m", "packrat_tasks", "init", "--engine", "love"]
        hero.write("packrat.toml", ATLAS)
        done = subprocess.run(command, cwd=hero.root, stdout=pipe, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (1, b"")


@pytest.mark.trial
@pytest.mark.parametrize("kept", [["dodo.py"], ["dodo.py", "packrat.toml"]])
def test_a_full_disk_leaves_no_half_file(hero, program, kept):
    for name in kept:
        hero.write(name, ATLAS if name == "packrat.toml" else "# my own\n" * 20)
    before = hero.files()
    limited = [program("prlimit"), "--fsize=100", sys.executable, "-B"]
    command = [*limited, "-m", "packrat_tasks", "init"]
    error = subprocess.run(command, cwd=hero.root, capture_output=True, text=True).stderr
    assert "File too large" in error
    assert hero.files() == before


@pytest.mark.skipif(os.name != "posix", reason="needs modes")
def test_a_dodo_keeps_its_link_and_its_mode(hero):
    script = hero.write("tools/make.py", "#!/usr/bin/env python\n")
    script.chmod(0o750)
    (hero.root / "dodo.py").symlink_to(script)
    hero.init()
    assert DODO in script.read_text()
    assert script.stat().st_mode & 0o777 == 0o750


def test_a_refusal_writes_nothing(repo):
    repo.paint("docs/shot")
    assert "no art was found" in repo.init(fails=True).errors[0]
    repo.paint("art/hero")
    assert "Perhaps you meant `phaser`" in repo.init("--engine", "fhaser", fails=True).errors[0]
    for content, message in (
        (b"\ndef (", "dodo.py:2: is not valid"),
        ("x".encode("utf-16"), "-16"),
    ):
        repo.write("dodo.py", content)
        before = repo.files()
        assert message in repo.init(fails=True).errors[0]
        assert repo.files() == before
    assert sorted(os.listdir(repo.root)) == ["art", "docs", "dodo.py"]


# Engines


@pytest.mark.parametrize(
    ("files", "args", "output", "line"),
    [
        ({}, ["--engine", "LÖVE"], "build/atlases", "love.draw"),
        ({}, ["--engine", "Pixi.JS"], "build/atlases", "pixi.js"),
        ({}, ["--engine", "Cocos2d-x"], "build/atlases", '".plist"'),
        (
            {"main.lua": "", "build": "#!/bin/sh"},
            [],
            "packrat-atlases",
            '"packrat-atlases.sprites"',
        ),
        ({"project.godot": "config_version=5"}, [], "build/atlases", "extends Sprite2D\n"),
        ({"project.godot": "config_version=4"}, ["--engine=godot"], "build/atlases", "s Sprite\n"),
        ({"package.json": '{"phaser": "4", "vite": "7"}'}, [], "public/atlases", ", 'atlases');"),
        ({"index.html": "<script src=pixi.min.js>", "public/x": ""}, [], "build/atlases", "Assets"),
        ({"CMakeLists.txt": "raylib", "build/atlases/x": ""}, [], "build/packrat-atlases", "Init"),
        ({"build.gradle": "gdxVersion", "assets/x": ""}, [], "assets/atlases", '("atlases/sprites'),
        ({".cocos-project.json": "", "Resources/x": ""}, [], "Resources/atlases", ' "atlases/'),
    ],
)
def test_the_engine_and_a_folder_that_it_loads_from(hero, files, args, output, line):
    for path, content in files.items():
        hero.write(path, content)
    assert line in lines_of(hero.init(*args))
    assert hero.config["output"] == output


@pytest.mark.parametrize(
    ("engine", "line"),
    [
        ("godot", 'sprites.tres").get_frame_texture("rat/idle", 0)'),
        ("libgdx", 'createSprite("rat/idle")'),
        ("raylib", "[PACKRAT_SPRITE_RAT_0000]"),
    ],
)
def test_art_without_a_still_is_named_as_the_format_names_it(repo, engine, line):
    repo.write("art/rat.aseprite", RAT)
    assert line in lines_of(repo.init("--engine", engine))


def test_phaser_plays_an_animation_beside_a_still(hero):
    hero.write("art/rat.aseprite", RAT)
    lines = lines_of(hero.init("--engine", "phaser"))
    assert "'sprites', 'hero');" in lines
    assert ".play('sprites/rat/idle');" in lines


def test_the_headers_of_several_atlases_compile_together(repo, program):
    repo.paint("2d-ui/ok", "2d-ui/no", "tiles/ok")
    lines = lines_of(repo.init("--engine", "raylib"))
    assert lines_of(repo.init("--engine", "raylib")) == lines
    repo.doit()
    sprite, page = re.findall(r"\w+_(?:sprites\[\w+|pages\[)", lines)
    source = '#include "2d-ui.h"\n#include "tiles.h"\n'
    source += f"const void *used[] = {{&{sprite}], &{page}ATLAS_TILES_SPRITE_OK]}};"
    command = [program("cc"), "-fsyntax-only", "-xc", "-"]
    subprocess.run(command, input=source.encode(), cwd=repo.out, check=True)


def test_an_awkward_name_is_escaped(repo):
    repo.paint("art/rat's")
    assert r"Sprite.from('rat\'s')" in lines_of(repo.init("--engine", "pixi"))


@pytest.mark.parametrize("engine", ["pixi", "typescript"])
def test_pixi_plays_an_animation_as_its_page_does(repo, engine):
    repo.paint("art/bg_1", "art/bg_2")
    lines = lines_of(repo.init("--engine", engine))
    function = block_with("engines/pixi.md", "function animated").partition("\n\n")[2]
    assert "animated(sheet, 'bg')" in lines
    assert function in re.sub(r": (any|number|\w+Name)", "", lines)
    repo.configure((repo.root / "packrat.toml").read_text() + "max_size = 16")
    repo.doit()
    assert len([*repo.out.glob("*.png")]) == 2


def test_a_config_whose_page_would_be_renamed_gets_the_setting_and_no_lines(hero):
    hero.write("packrat.toml", ATLAS + 'formats = "pixi"')
    said = hero.init("--engine", "pixi").output
    assert "number_pages = true" in said
    assert "Assets.load" not in said


def test_an_atlas_that_is_added_later_takes_no_animation_key(repo):
    repo.paint("player/walk_1", "player/walk_2")
    played = re.search(r"play\('(.*)'", lines_of(repo.init("--engine", "phaser")))[1]
    repo.paint("enemy/walk_1", "enemy/walk_2")
    repo.configure((repo.root / "packrat.toml").read_text() + '[atlas.foes]\nsources = "enemy"')
    repo.doit()
    files = sorted(repo.out.glob("*.anims.json"))
    keys = [anim["key"] for file in files for anim in json.loads(file.read_bytes())["anims"]]
    assert keys == ["foes/walk", played]


@pytest.mark.parametrize("engine", ["phaser", "starling", "libgdx", "exojs"])
def test_a_large_project_gets_the_lines_of_a_small_one(tmp_path, monkeypatch, engine):
    lines = []
    for most_files in (1000, 3):
        monkeypatch.setattr(dry_run, "MOST_FILES", most_files)
        repo = Repository(tmp_path / str(most_files))
        repo.paint(*(f"art/fly_{n}" for n in (1, 2, 10)))
        repo.write("art/rat.aseprite", RAT)
        lines.append(lines_of(repo.init("--engine", engine)))
    assert lines[0] == lines[1]


def test_a_large_project_gets_the_lines_that_play_a_numbered_run(hero, monkeypatch):
    monkeypatch.setattr(dry_run, "MOST_FILES", 3)
    hero.paint("art/fly_1", "art/fly_2", "art/fly_3")
    assert "animated(sheet, 'fly')" in lines_of(hero.init("--engine", "pixi"))


# Finding art


def test_only_the_art_is_found(repo):
    art = ["public/assets/ui/ok", "public/assets/build/wall", "raw/chars/a/hero", "loose"]
    others = [".git/x", "node_modules/p/x", "env/lib/x", "dist/assets/x", "docs/images/x", "logo"]
    others += ["public/favicon", "public/assets/screenshots/1", "made/x", "debug/x"]
    others += ["lwjgl3/icons/logo", "android/ic_launcher-web", "proj.ios_mac/ios/Icon-57"]
    repo.paint(*art, *others, "public/assets/old-0", "public/assets/font")
    repo.write("env/pyvenv.cfg", "")
    repo.write("debug/CMakeCache.txt", "")
    repo.write(".gitignore", "/made/\r\n*.log\r\n")
    repo.write("public/assets/old.json", '{"textures": [{"image": "old-0.png"}]}')
    repo.write("public/assets/font.fnt", 'info face="x"\npage id=0 file="font.png"')
    repo.write("public/assets/ui/ok.json", '{"icon": "ok.png"}')
    (repo.root / "again").symlink_to(".")
    repo.init()
    assert not repo.doit().warnings
    assert {name: repo.read(name).names for name in repo.config["atlas"]} == {
        "assets": ["build/wall", "ui/ok"],
        "a": ["hero"],
        "sprites": ["loose"],
    }


def test_art_that_waits_in_git_lfs_stays_in(hero):
    hero.write("art/later.png", "version https://git-lfs.github.com/spec/v1\noid sha256:0\n")
    assert "Git LFS pointer" in hero.init().warnings[0]
    assert "exclude" not in hero.config["atlas"]["sprites"]


def test_art_that_waits_in_icloud_is_found_and_stays_in(repo):
    repo.write("art/.later.png.icloud", "bplist00")
    assert "art/later.png: it is in iCloud" in repo.init().warnings[0]
    assert repo.config["atlas"]["sprites"] == {"sources": ["art"]}


def test_folders_cannot_give_names_that_clash(repo):
    repo.paint("level/x", "level_1/x", "a/Level/x", "_=/x", "日本/x")
    repo.init()
    assert len(repo.doit().outcomes) == 5


def test_the_search_of_a_huge_repository_ends(hero, monkeypatch):
    hero.paint("src/a/b/c/d/deep")
    monkeypatch.setattr(find_art, "MAX_ENTRIES", 5)
    assert "over 5 files and folders" in hero.init(fails=True).errors[0]
    assert sorted(os.listdir(hero.root)) == ["art", "src"]


# An existing dodo.py

OWN = "def task_{}():\n    return {{'actions': []}}"
DATABASE = b"""

# SQLite keeps doit's database safe when several runs happen at once.
DOIT_CONFIG = {"backend": "sqlite3", "dep_file": ".doit.db.sqlite3"}
"""
LINES = DODO.encode() + DATABASE


@pytest.mark.parametrize(
    ("before", "added", "after"),
    [
        (b"from __future__ import annotations\n", b"\n\n" + LINES, b""),
        (b"# coding: latin-1\r\nx = '\xe9'", (b"\n\n\n" + LINES).replace(b"\n", b"\r\n"), b""),
        (b"\xef\xbb\xbf", LINES + b"\n\n", b'if __name__ == "__main__":\n    pass'),
        (b"x = 1\n\n\n", LINES + b"\n\n", b"if __name__ == '__main__':\n    pass\n"),
        (b"# atlas\n" + LINES, b"", b""),
    ],
)
def test_a_dodo_keeps_every_byte(hero, before, added, after):
    dodo = hero.write("dodo.py", before + after)
    for _ in range(2):
        hero.init()
        assert dodo.read_bytes() == before + added + after
    compile(dodo.read_bytes(), "dodo.py", "exec")


@pytest.mark.parametrize(
    ("code", "task"),
    [
        (OWN.format("atlas"), "packrat"),
        ("def task_x():\n    return {'basename': 'atlas', 'actions': []}", "packrat"),
        ("atlas_tasks = []\ndef task_x():\n    return {'actions': atlas_tasks}", "atlas"),
        ("DOIT_CONFIG = {'default_tasks': ['x']}\n" + OWN.format("x"), "atlas"),
    ],
)
def test_the_users_tasks_still_run_and_the_printed_command_bakes(hero, code, task):
    hero.write("dodo.py", code)
    said = hero.init().output
    assert f"Run `doit {task}` to bake" in said
    assert ("default_tasks" in said) == ("default_tasks" in code)
    assert hero.doit(task).outcomes == {"sprites": "baked"}
    assert len(hero.doit("list").output.splitlines()) == 2


def test_a_dodo_with_a_config_of_its_own_gets_no_other(hero):
    hero.write("dodo.py", "import packrat_tasks as p\ntask_art = p.atlas_tasks('art/my.toml')\n")
    before = hero.files()
    assert "Run `doit art`" in hero.init().output
    assert hero.files() == before
