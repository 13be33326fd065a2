"""`packrat watch` with what outlasts a bake: layout locks, and a cache that is small or gone."""

import shutil

import pytest
from support.game import noise
from support.watching import BOTH_MODES, NEEDS_POSIX, cache_bytes

pytestmark = NEEDS_POSIX

SMALL = 150_000
STABLE = '[atlas.a]\neach = "art/*"\nstable = true\n'


@pytest.fixture
def game(game):
    for seed, name in enumerate(("x/s", "x/t", "y/s")):
        game.draw(name, noise(seed))
    return game


def place(game, name, atlas="a/x"):
    return tuple(game.read(atlas).records[name]["frame"][axis] for axis in "xy")


@BOTH_MODES
def test_a_lock_is_both_input_and_output(game, watch, mode):
    game.configure(STABLE)
    watcher, lock = watch(game, *mode), game.root / "packrat-layouts/a/x.lock"
    before = place(game, "t")
    game.draw("x/new", noise(5, 30, 9))
    watcher.until(lambda: '"new"' in lock.read_text())
    watcher.until_at_rest()
    assert [line["atlas"] for line in watcher.bakes] == ["a/x", "a/y", "a/x"]
    assert place(game, "t") == before

    ours = lock.read_text()
    moved = ours.replace("at {},{}".format(*before), "at 0,100")
    lock.write_text(moved)
    watcher.until(lambda: place(game, "t") == (0, 100))

    lock.write_text(f"<<<<<<< ours\n{ours}=======\n{moved}>>>>>>> theirs\n")
    watcher.until(lambda: lock.read_text().startswith("#"))
    watcher.until_equal_to_clean_build()

    lock.write_text("junk\n")
    watcher.until(lambda: "x.lock: line 1" in watcher.errors[0])
    shutil.rmtree(lock.parent.parent)
    watcher.until(lambda: "All is well again" in watcher.output)
    lock.write_text(moved)
    watcher.until(lambda: place(game, "t") == (0, 100))
    watcher.until_equal_to_clean_build()
    assert len(watcher.errors) == 1


@BOTH_MODES
@pytest.mark.trial
def test_a_small_cache_stays_small_and_starts_nothing(game, watch, mode):
    game.configure(f"cache_size = {SMALL}\n{STABLE}")
    watcher = watch(game, *mode)
    for seed, name in enumerate("xyxy"):
        game.draw(f"{name}/s", noise(seed, 128, 128))
        watcher.until_baked("s", noise(seed, 128, 128), f"a/{name}")
    watcher.until_at_rest()
    assert len(watcher.bakes) == 2 + 4
    assert cache_bytes(game) <= SMALL
    game.assert_equals_clean_build()


@BOTH_MODES
def test_a_lost_cache_costs_no_bake_and_hides_no_damage(game, watch, mode):
    game.configure(STABLE)
    watcher = watch(game, *mode)
    with watcher.paused():
        shutil.rmtree(game.root / ".packrat")
        game.write("build/atlases/a/y.json", "junk")
    watcher.until_equal_to_clean_build()
    assert [line["atlas"] for line in watcher.until(lambda: watcher.bakes[2:])] == ["a/y"]


def test_exec_follows_a_change_that_another_process_baked(game, watch):
    game.doit()
    watcher = watch(game, "--exec", 'echo "$PACKRAT_CHANGED_OUTPUTS" >> told.txt')
    with watcher.paused():
        game.draw("x/s", noise(5))
        game.doit()
    told = watcher.until((game.root / "told.txt").read_text)
    assert told.split() == ["build/atlases/a.png", "build/atlases/a.manifest.json"]
