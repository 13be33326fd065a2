import os
import shutil
import signal
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
from hypothesis import settings
from support.browser import PHASERS, Browser, launched
from support.engine_fixtures import godot, love, raylib, tsc
from support.game import REPO, Game
from support.hot_reload import example
from support.preview_page import preview
from support.watching import Watcher

__all__ = ["example", "godot", "love", "preview", "raylib", "tsc"]  # fixtures

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def game(tmp_path) -> Game:
    """A user's project, with one atlas `a` of the folder `art`."""
    return Game(tmp_path / "game")


@pytest.fixture(autouse=os.name == "nt")
def links_or_skip(monkeypatch, tmp_path):
    """Windows makes symbolic links only with a privilege, and Wine makes none.

    `tmp_path` must come first, as pytest tries a link of its own for it.
    """
    symlink = os.symlink

    def link_or_skip(target, path, *rest):
        with suppress(OSError):
            symlink(target, path, *rest)
        if not os.path.islink(path):
            pytest.skip("needs symbolic links")

    monkeypatch.setattr(os, "symlink", link_or_skip)


@pytest.fixture
def watch():
    """Starts `packrat watch` on a game, waits until it is ready, and stops it afterwards."""
    with ExitStack() as stack:
        yield lambda game, *args, **options: stack.enter_context(Watcher(game, *args, **options))


@pytest.fixture(scope="session")
def shared() -> Path:
    """Public test data and independent checks, kept beside the checkout."""
    folder = REPO.parent / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("needs the test data in ../shared")
    return folder


@pytest.fixture(scope="session")
def program():
    """Finds a program on the PATH, or skips the test."""
    return lambda name: shutil.which(name) or pytest.skip(f"needs {name}")


@pytest.fixture(scope="session")
def chromium(program):
    """The Chromium on the PATH, started once. Playwright downloads no browser."""
    executable = program("chromium")
    pytest.importorskip("playwright")
    with launched(executable) as started:
        yield started


@pytest.fixture
def browser(chromium):
    with Browser(chromium) as opened:
        yield opened


@pytest.fixture(scope="session", params=PHASERS)
def phaser(request) -> Path:
    """The script of each major version of Phaser."""
    if not PHASERS[request.param].is_file():
        pytest.skip("needs Phaser: run `make engines`")
    return PHASERS[request.param]


def pytest_configure():
    # Tests start hundreds of processes, which would each compile the package again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    # A shell starts background jobs with Ctrl-C ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "chromium" in item.fixturenames:
            item.add_marker(pytest.mark.engine)


def pytest_sessionfinish(session):
    """CI installs everything, so a skip there means that something went untested."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nCI allows no skipped test")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
