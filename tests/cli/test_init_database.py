"""doit's database, in a project that `packrat init` set up."""

import re
import time

import pytest
from support.newcomer import Repository

OWN = "def task_own():\n    return {'actions': [], 'file_dep': ['art/hero.png']}\n"
SERVE = """
import os, time

def task_lint():
    return {'actions': [lambda: False]}

def task_serve():
    def serve():
        open('up', 'w').close()
        while os.path.exists('up'):
            time.sleep(0.02)
    return {'actions': [serve], 'task_dep': ['atlas']}
"""


@pytest.fixture
def repo(tmp_path):
    repo = Repository(tmp_path / "repo")
    repo.paint("art/hero")
    return repo


def slow(*values):
    """Only a process of its own reads the settings in other files."""
    return pytest.param(*values, marks=pytest.mark.trial)


def sqlite_files(repo):
    files = (path for path in repo.root.iterdir() if path.is_file())
    return [path.name for path in files if path.read_bytes().startswith(b"SQLite")]


@pytest.mark.parametrize(
    ("code", "files", "expected"),
    [
        ("", {".doit.db": "of another backend"}, [".doit.db.sqlite3"]),
        ("DOIT_CONFIG = {'dep_file': 'state'}\n", {"state": "old"}, ["state.sqlite3"]),
        ("DOIT_CONFIG = {'backend': 'json'}\n", {}, []),
        slow("from mine import *\n", {"mine.py": "DOIT_CONFIG = dict(backend='json')"}, []),
        slow("", {"doit.cfg": "[GLOBAL]\nbackend = json\n"}, []),
        slow("", {"pyproject.toml": "[tool.doit]\ndep_file = 'state'\n"}, ["state.sqlite3"]),
    ],
)
def test_the_projects_own_settings_and_database_are_kept(repo, request, code, files, expected):
    repo.write("dodo.py", code + OWN)
    for name, content in files.items():
        repo.write(name, content)
    repo.init()
    doit = repo.shell if request.node.get_closest_marker("trial") else repo.doit
    assert doit().outcomes == {"sprites": "baked"}
    assert sqlite_files(repo) == expected
    assert {name: (repo.root / name).read_text() for name in files} == files


def test_other_settings_of_the_dodo_still_hold(repo):
    repo.write("dodo.py", "DOIT_CONFIG = {'default_tasks': ['own']}\n" + OWN)
    repo.init()
    assert repo.doit().outcomes == {}
    assert sqlite_files(repo) == [".doit.db.sqlite3"]


@pytest.mark.trial
def test_other_runs_work_beside_a_long_one_in_which_a_task_failed(repo, watch):
    repo.init()
    repo.write("dodo.py", (repo.root / "dodo.py").read_text() + OWN + SERVE)
    up = repo.root / "up"
    with repo.started("--continue", "lint", "serve") as long:
        while not up.exists() and long.poll() is None:
            time.sleep(0.02)
        try:
            repo.shell("own")
            assert not watch(repo, "atlas").errors
            repo.packrat("check", process=True)
        finally:
            up.unlink()
        assert "Traceback" not in long.communicate()[0]
    assert "-- own" in repo.shell("own").output


@pytest.mark.trial
def test_the_config_and_the_dodo_are_on_the_disk_before_they_are_renamed(repo, program, tmp_path):
    log = tmp_path / "calls"
    strace = [program("strace"), "-y", "-e", "trace=fsync,/rename", "-o", log]
    repo._as_process(["init"], repo.environment(), module="packrat_tasks", under=strace)
    calls = re.findall(r"(fsync|rename).*/\.(dodo|packrat)\..*part", log.read_text())
    assert calls == [(call, name) for name in ("packrat", "dodo") for call in ("fsync", "rename")]
