import os
import shutil
from pathlib import Path

import pytest
from game import REPO, Game
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def game(tmp_path) -> Game:
    """A user's project, with one atlas `a` of the folder `art`."""
    return Game(tmp_path / "game")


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


def pytest_sessionfinish(session):
    """CI installs everything, so a skip there means that something went untested."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nCI allows no skipped test")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
