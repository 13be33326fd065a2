"""`packrat watch` stops when its own code, or the project's folder, is no longer what it was."""

import shutil
from importlib.metadata import distribution

import pytest
from support.game import DODO, REPO, noise
from support.watching import BOTH_MODES, NEEDS_POSIX

pytestmark = [NEEDS_POSIX, pytest.mark.trial]


@pytest.fixture
def game(game):
    game.draw("s", noise(1))
    return game


@pytest.fixture
def site(tmp_path):
    """A copy of Packrat and of a library, for PYTHONPATH to put first."""
    shutil.copytree(REPO / "packrat_tasks", tmp_path / "site-packages/packrat_tasks")
    library = distribution("rectpack")
    for folder in ("rectpack", f"rectpack-{library.version}.dist-info"):
        shutil.copytree(library.locate_file(folder), tmp_path / "site-packages" / folder)
    return tmp_path / "site-packages"


def assert_stops(watcher, why):
    assert watcher.process.wait(20) == 1
    (error,) = watcher.errors
    assert why in error


def test_an_upgrade_of_packrat(game, watch, site):
    watcher, module = watch(game, PYTHONPATH=str(site)), site / "packrat_tasks/bake/pipeline.py"
    module.touch()
    game.draw("s", noise(2))
    watcher.until_baked("s", noise(2))
    module.write_text(module.read_text() + "\n")
    assert_stops(watcher, "Packrat was upgraded")


def test_an_upgrade_of_a_library(game, watch, site):
    watcher = watch(game, PYTHONPATH=str(site))
    next(site.glob("rectpack-*")).rename(site / "rectpack-99.dist-info")
    assert_stops(watcher, "rectpack was upgraded")


def test_an_upgrade_during_a_run_brings_no_new_module_into_it(game, watch, site):
    module = site / "packrat_tasks/sources/decode/images/gif.py"
    upgrade = f'test ! -f art/t.gif || echo \'open("imported", "w")\' >> {module}'
    game.write("dodo.py", f"{DODO}def task_upgrade():\n    return {{'actions': [{upgrade!r}]}}\n")
    game.set(after="upgrade")
    watcher, before = watch(game, PYTHONPATH=str(site)), game.outputs()
    game.draw("t.gif", noise(2))
    assert_stops(watcher, "Packrat was upgraded")
    assert not (game.root / "imported").exists()
    assert game.outputs() == before


@BOTH_MODES
@pytest.mark.parametrize("how", ["renamed", "removed"])
def test_the_projects_folder_goes(game, watch, mode, how):
    watcher = watch(game, *mode)
    with watcher.paused():
        if how == "renamed":
            game.root.rename(game.root.parent / "aside")
        else:
            shutil.rmtree(game.root)
    assert_stops(watcher, "was moved, renamed or removed")
