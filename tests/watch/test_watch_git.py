"""`packrat watch` while git changes the work tree."""

import subprocess
import time

import pytest
from support.game import DODO, Game, noise
from support.watching import BOTH_MODES, NEEDS_POSIX, SLOW_BAKE

pytestmark = [NEEDS_POSIX, pytest.mark.trial]

STABLE = '[atlas.a]\nsources = "art"\nstable = true\n'


@pytest.fixture
def git(program):
    def run(folder, *args, check=True):
        settings = [
            "user.name=test",
            "user.email=test@example.invalid",
            "protocol.file.allow=always",
        ]
        command = [program("git"), *(word for item in settings for word in ("-c", item)), *args]
        subprocess.run(command, cwd=folder, check=check, capture_output=True)

    return run


def with_two_branches(git, folder, game, below=""):
    """Sprites of one size each, of which the branch `repainted` has other pixels for two."""
    for n in range(6):
        game.draw(f"{below}s{n}x", noise(n, 30 - 4 * n, 9 + n))
    (folder / ".gitattributes").write_text("*.png filter=slow\n")
    git(folder, "init", "-qb", "main")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "art")
    git(folder, "checkout", "-b", "repainted")
    for n in (0, 3):
        game.draw(f"{below}s{n}x", noise(n + 10, 30 - 4 * n, 9 + n))
    git(folder, "commit", "-am", "repaint")
    git(folder, "checkout", "main")


def slowly(git, folder, *args):
    """git removes a file before it runs the filter that gives the new one."""
    git(folder, "-c", "filter.slow.smudge=sleep 0.8; cat", *args)


def assert_never_saw_half(watcher):
    watcher.until_at_rest()
    assert {line["sources"] for line in watcher.lines} == {6}
    assert not watcher.errors
    watcher.game.assert_equals_clean_build()


@pytest.mark.parametrize(
    ("where", "mode"),
    [("project", []), ("project", ["--poll"]), ("work tree", []), ("submodule", []), ("art", [])],
)
def test_a_slow_checkout(game, watch, git, tmp_path, where, mode):
    game.configure(STABLE)
    folder = {"submodule": game.art / "deep/lib", "art": game.art}.get(where, game.root)
    with_two_branches(git, folder, game, "deep/lib/" if where == "submodule" else "")
    if where == "work tree":
        git(folder, "worktree", "add", "--detach", tmp_path / "second")
        game = Game(folder := tmp_path / "second", STABLE)
    elif where == "submodule":
        git(game.root, "init")
        git(game.root, "submodule", "add", "./art/deep/lib", "art/deep/lib")
        git(game.root, "submodule", "absorbgitdirs")
        assert (folder / ".git").is_file()
    watcher, lock = watch(game, *mode), game.root / "packrat-layouts/a.lock"
    before = lock.read_text()
    slowly(git, folder, "checkout", "repainted")
    watcher.until(lambda: watcher.bakes[1:])
    assert_never_saw_half(watcher)
    assert lock.read_text() == before


def test_a_slow_stash(game, watch, git):
    game.configure(STABLE)
    with_two_branches(git, game.root, game)
    game.draw("s0x", noise(20, 30, 9))
    watcher = watch(game)
    slowly(git, game.root, "stash")
    watcher.until_baked("s0x", noise(0, 30, 9))
    slowly(git, game.root, "stash", "pop")
    watcher.until_baked("s0x", noise(20, 30, 9))
    assert_never_saw_half(watcher)


def test_the_steps_of_a_rebase_are_not_baked(game, watch, git):
    game.configure(STABLE)
    with_two_branches(git, game.root, game)
    git(game.root, "rm", "art/s0x.png")
    git(game.root, "commit", "-m", "drop")
    git(game.root, "revert", "--no-edit", "HEAD")
    watcher = watch(game)
    git(game.root, "rebase", "--force-rebase", "--exec", "sleep 1", "HEAD~2")
    assert_never_saw_half(watcher)


def test_a_checkout_during_a_bake(game, watch, git):
    game.configure(STABLE)
    game.write("dodo.py", SLOW_BAKE + DODO)
    with_two_branches(git, game.root, game)
    watcher = watch(game)
    game.write("hold", "")
    (game.art / "s0x.png").unlink()
    watcher.until((game.root / "held").exists)
    git(game.root, "reset", "--hard", "repainted")
    (game.root / "held").unlink()
    watcher.until_baked("s0x", noise(10, 30, 9))
    assert_never_saw_half(watcher)


@BOTH_MODES
def test_a_stopped_rebase_is_told_of_and_a_save_in_it_is_baked(game, watch, git, mode):
    with_two_branches(git, game.root, game)
    watcher = watch(game, *mode)
    git(game.root, "rebase", "--exec", "false", "main", "repainted", check=False)
    watcher.until(lambda: "a rebase is in progress" in watcher.output)
    assert len(watcher.bakes) == 1
    game.draw("new", noise(7))
    watcher.until_baked("new", noise(7))


def test_a_lock_that_a_crash_left_is_named(game, watch, git):
    game.configure(STABLE)
    with_two_branches(git, game.root, game)
    watcher, lock = watch(game), game.write(".git/index.lock", "")
    game.draw("new", noise(7))
    watcher.until(lambda: "index.lock: git is busy" in watcher.output)
    lock.unlink()
    watcher.until_baked("new", noise(7))


def test_it_starts_under_a_lock(game, watch, git):
    game.configure(STABLE)
    with_two_branches(git, game.root, game)
    lock, watcher = game.write(".git/index.lock", ""), watch(game)
    time.sleep(0.5)
    assert not game.outputs()
    lock.unlink()
    watcher.until_baked("s0x", noise(0, 30, 9))
    game.draw("new", noise(7))
    watcher.until_baked("new", noise(7))


def test_committed_outputs_that_are_stale_are_not_taken_for_another_runs(game, watch, git):
    game.write(".gitignore", ".packrat\n.doit*\n__pycache__\n")
    with_two_branches(git, game.root, game)
    git(game.root, "checkout", "repainted")
    game.doit(PACKRAT_CACHE=str(game.root.parent / "elsewhere"))
    game.draw("new", noise(7))
    git(game.root, "add", ".")
    git(game.root, "commit", "-m", "outputs")
    git(game.root, "checkout", "main")
    watcher = watch(game)
    git(game.root, "checkout", "-f", "repainted")
    watcher.until_baked("new", noise(7))
