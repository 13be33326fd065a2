"""What only Windows does. On Linux, `test_windows` runs these under Wine."""

import json
import os
import stat
import subprocess
import sys
import threading
import time
from tempfile import TemporaryDirectory

import pytest
from support.aseprite_files import frame, layer, sprite
from support.game import ATLAS, REPO, noise

__test__ = sys.platform == "win32"

CHANGES = {
    "replaced": "build/atlases/a.json",
    "removed": "build/atlases/a.h",
    "lock": "packrat-layouts/a.lock",
}


@pytest.fixture
def edited(game):
    """A baked game whose next bake changes each of CHANGES."""
    game.draw("s", noise(1))
    game.bake(formats=["json-array", "c"], stable=True)
    game.draw("t", noise(2))
    game.set(stable=True)
    return game


def python(code, folder):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-uc", code], cwd=folder, **pipes)


def stampede(code, folder):
    """Three processes start together, and each calls the code's `step` 300 times."""
    code += "input('ready\\n')\nfor _ in range(300): step()"
    crowd = [python(code, folder) for _ in range(3)]
    assert [process.stdout.readline() for process in crowd] == [b"ready\r\n"] * 3
    for process in crowd:
        os.write(process.stdin.fileno(), b"go\n")
    for process in crowd:
        process.communicate()
    assert [process.returncode for process in crowd] == [0] * 3


@pytest.mark.parametrize("path", CHANGES.values(), ids=CHANGES)
def test_a_file_that_a_game_is_reading_is_waited_for(edited, monkeypatch, path):
    with open(edited.root / path, "rb") as held:
        monkeypatch.setattr(time, "sleep", lambda _: held.close())
        edited.doit()
        assert held.closed
    edited.assert_equals_clean_build()


@pytest.mark.parametrize("path", CHANGES.values(), ids=CHANGES)
def test_a_file_that_stays_open_is_one_error_and_is_kept(edited, monkeypatch, path):
    monkeypatch.setattr(time, "sleep", lambda _: None)
    before = (edited.root / path).read_bytes()
    with open(edited.root / path, "rb"):
        (error,) = set(edited.doit(fails=True).errors)
    assert error.startswith(f"error: {path}: cannot be written")
    assert "not in use" in error
    assert (edited.root / path).read_bytes() == before
    assert not edited.doit().warnings
    edited.assert_equals_clean_build()


def test_read_only_outputs_are_changed_as_on_other_systems(edited):
    for path in CHANGES.values():
        os.chmod(edited.root / path, stat.S_IREAD)
    edited.doit()
    edited.assert_equals_clean_build()


def test_a_damaged_cache_that_is_open_elsewhere_heals_later(edited):
    database = edited.write(".packrat/cache-1.sqlite", b"junk" * 2000)
    with open(database, "rb"):
        (warning,) = edited.doit().warnings
    assert "the cache cannot be used" in warning
    assert not edited.doit().warnings
    edited.assert_equals_clean_build()


def test_the_lock_admits_one_process_at_a_time(tmp_path):
    code = """
import os
from packrat_tasks.base.file_lock import locked
def step():
    with locked("lock"):
        os.mkdir("inside"), os.rmdir("inside")
"""
    stampede(code, tmp_path)
    assert not os.listdir(tmp_path)


def test_a_build_that_is_terminated_while_writing_is_repaired_by_the_next(edited):
    code = """
import doit.__main__, os
remove = os.remove
os.remove = lambda path: input("writing\\n") if path.endswith("a.h") else remove(path)
doit.__main__.main()
"""
    with python(code, edited.root) as build:
        assert b"writing\r\n" in build.stdout
        assert (edited.out / ".packrat-lock").exists()
        threading.Timer(0.2, build.kill).start()
        assert not edited.doit().warnings
    edited.assert_equals_clean_build()


@pytest.fixture
def renames(monkeypatch):
    """Unlike Windows, Wine 8 does nothing for a rename in letter case alone."""
    rename = os.rename
    monkeypatch.setattr(os, "rename", lambda a, b: (rename(a, f"{a}~"), rename(f"{a}~", b)))


@pytest.mark.usefixtures("renames")
@pytest.mark.parametrize(("before", "after"), [("ui", "UI"), ("Menu/ui", "menu/ui")])
def test_outputs_follow_an_atlas_that_is_renamed_in_letter_case(game, before, after):
    game.draw("s", noise(1))
    for name in (before, after):
        game.configure(f'[atlas."{name}"]\nsources = "art"\nformats = "godot"\n')
        assert not game.doit().warnings
        game.assert_equals_clean_build()


@pytest.mark.usefixtures("renames")
def test_outputs_follow_a_source_that_is_renamed_in_letter_case(game, monkeypatch):
    """On some network drives, as here, each spelling has an inode of its own."""
    monkeypatch.setattr(os.path, "samefile", lambda a, b: os.stat(a) is os.stat(b))
    game.draw("Cast/Hero", noise(1))
    game.bake(formats=["json-array", "godot"])
    (game.art / "Cast/Hero.png").rename(game.art / "Cast/hero.png")
    (game.art / "Cast").rename(game.art / "cast")
    assert not game.doit().warnings
    assert game.read().names == ["cast/hero"]
    game.assert_equals_clean_build()


def test_paths_typed_as_windows_users_type_them(game):
    game.draw("ui/ok", noise(1))
    game.draw("ui/draft", noise(2))
    art = f"{str(game.root).swapcase()}\\art\\ui"
    atlas = f"[atlas.a]\nsources = '{art}\\*.png'\nexclude = 'art\\ui\\draft*'"
    game.configure(f"output = 'BUILD\\atlases\\'\n{atlas}")
    game.out.mkdir(parents=True)
    game.doit()
    assert game.read().names == ["ok"]
    assert game.doit().outcomes == {"a": "up-to-date"}


def test_folders_on_another_drive(game):
    """Under Wine, the checkout is on Z: and the game on C:."""
    (REPO / "build").mkdir(exist_ok=True)
    with TemporaryDirectory(dir=REPO / "build") as far:
        game.draw(f"{far}/art/s", noise(1))
        game.configure(f"cache = '{far}\\cache'\n[atlas.a]\nsources = '{far}\\art'")
        game.doit()
        assert game.read().names == ["s"]
        assert game.doit(PACKRAT_OUTPUT=far).outcomes == {"a": "restored"}
        assert game.doit(PACKRAT_OUTPUT=far).outcomes == {"a": "up-to-date"}


@pytest.mark.parametrize("name", ["con", "ui/AUX", "fx: glow", "what?", "etc./ui"])
def test_an_atlas_that_windows_cannot_name_is_refused(game, name):
    game.draw("s", noise(1))
    game.configure(ATLAS.replace(".a]", f'."{name}"]'))
    (error,) = game.doit(fails=True).errors
    assert f"cannot name an atlas `{name}`: Windows" in error


@pytest.mark.parametrize("name", ["con", "fx: glow", "etc./b"])
def test_a_sheet_that_windows_cannot_name_is_refused(game, name):
    game.write("art/hero.aseprite", sprite(frame(layer(name))))
    game.set(formats="exojs", split_layers=True)
    (error,) = set(game.doit(fails=True).errors)
    assert f"a/hero/{name}.exojs.json: Windows cannot give a file this name" in error
    assert not game.outputs()


def test_parallel_workers_lose_no_line_of_the_report(game):
    code = """
from packrat_tasks.config import load_file
from packrat_tasks.model.settings import Job
from packrat_tasks.bake.builder import Builder
from packrat_tasks.bake.result import up_to_date
workspace, (recipe,) = load_file("packrat.toml", ".")
report = up_to_date(job := Job(workspace, recipe), Builder().scan(job))
step = lambda: report.append_to("./log")
"""
    stampede(code, game.root)
    assert len([json.loads(line) for line in (game.root / "log").read_text().splitlines()]) == 900


def test_a_reader_that_leaves_early_causes_no_traceback(edited):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    command = [sys.executable, "-m", "packrat_tasks", "report"]
    with subprocess.Popen(command, cwd=edited.root, **pipes) as report:
        report.stdout.close()
        assert report.stderr.read() == b""
