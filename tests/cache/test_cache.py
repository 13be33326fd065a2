"""The cache's bound, and `packrat cache`."""

import re
import shutil
import signal
import sqlite3

import pytest
from support.game import ATLAS, noise

from packrat_tasks.bake import pipeline
from packrat_tasks.cache.store import Cache
from packrat_tasks.model.settings import Workspace

TWO = (
    'cache_size = "1 MB"\n[atlas.busy]\nsources = "art/busy"\n[atlas.calm]\nsources = "art/calm"\n'
)


def database(game):
    (path,) = (game.root / ".packrat").glob("*.sqlite")
    return path


def repaint(game, seed):
    """A page of this takes about 40 kB."""
    game.draw("busy/s", noise(seed, 100, 100))
    return game.doit("atlas:busy")["busy"]["outcome"]


@pytest.fixture
def two(game):
    game.configure(TWO)
    game.draw("calm/s", noise(1000, 100, 100))
    game.draw("busy/s", noise(0, 100, 100))
    game.doit()
    return game


def test_the_cache_stays_within_its_size_and_drops_the_least_recently_used(two):
    for seed in range(1, 60):
        assert repaint(two, seed) == "baked"
        assert database(two).stat().st_size <= 1_000_000
        if seed % 6 == 0:
            assert repaint(two, 2) == "restored"
            two.doit("atlas:calm")
    assert (repaint(two, 57), repaint(two, 3)) == ("restored", "baked")
    shutil.rmtree(two.out)
    assert set(two.doit().outcomes.values()) == {"restored"}
    two.assert_equals_clean_build()


def test_ctrl_c_leaves_the_pruning_to_the_next_bake(two, monkeypatch):
    two.draw("busy/s", noise(1, 100, 100))
    monkeypatch.setattr(pipeline, "write", lambda *_: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        two.doit(PACKRAT_CACHE_SIZE="100kB")
    assert database(two).stat().st_size > 100_000
    monkeypatch.undo()
    two.doit(PACKRAT_CACHE_SIZE="100kB")
    assert database(two).stat().st_size <= 100_000


def test_atlases_that_together_outgrow_the_cache_still_bake_once(game):
    game.configure('cache_size = "200 kB"\n[atlas.a]\neach = "art/*"\n')
    for n in range(10):
        game.draw(f"{n}x/s", noise(n, 100, 100))
    game.doit(PACKRAT_JOBS="1")
    assert database(game).stat().st_size <= 200_000
    assert set(game.doit().outcomes.values()) == {"up-to-date"}


def test_an_unusable_cache_costs_one_warning_in_each_run(two):
    shutil.rmtree(two.root / ".packrat")
    two.write(".packrat", "a file")
    for _ in range(2):
        (warning,) = two.doit().warnings
        assert "the cache cannot be used" in warning


def test_an_atlas_larger_than_the_cache_still_bakes_once(game):
    game.draw("s", noise(1, 400, 400))
    assert not game.doit(PACKRAT_CACHE_SIZE="200kB").warnings
    assert database(game).stat().st_size <= 200_000
    assert game.doit(PACKRAT_CACHE_SIZE="200kB").outcomes == {"a": "up-to-date"}
    game.assert_equals_clean_build()


@pytest.mark.parametrize(
    ("written", "shown"), [('"2 GiB"', "2.0 GiB"), ('"1.5mb"', "1.4 MiB"), ("204800", "200.0 KiB")]
)
def test_info_shows_the_limit_and_makes_no_cache(game, written, shown):
    game.configure(f"cache_size = {written}\n{ATLAS}")
    assert game.packrat("cache", "info").output == f".packrat: 0 bytes of {shown}\n"
    assert not (game.root / ".packrat").exists()


@pytest.mark.parametrize("written", ['"lots"', "500", "true", '"-1 GB"'])
def test_a_wrong_size_is_refused(game, written):
    game.configure(f"cache_size = {written}\n{ATLAS}")
    assert 'Use a size such as "500 MB"' in game.doit(fails=True).errors[0]


def test_prune_keeps_the_current_files_longest(two):
    for seed in range(1, 6):
        repaint(two, seed)
    assert "bands and descriptors" in two.packrat("cache", "info").output
    assert "freed" in two.packrat("cache", "prune", "--size", "200kB").output
    assert database(two).stat().st_size <= 200_000
    shutil.rmtree(two.out)
    assert set(two.doit().outcomes.values()) == {"restored"}
    two.packrat("cache", "prune", "--size", "0")
    assert set(two.doit().outcomes.values()) == {"baked"}


def test_verify_fails_once_for_each_kind_of_damage(two):
    assert " 0 damaged" in two.packrat("cache", "verify").output
    with sqlite3.connect(database(two)) as connection:
        connection.execute("UPDATE entries SET value = x'00' WHERE key LIKE 'atlas/%'")
    connection.close()
    assert " 2 damaged" in two.packrat("cache", "verify", fails=True).output
    assert " 0 damaged" in two.packrat("cache", "verify").output
    database(two).write_bytes(database(two).read_bytes()[:9000])
    assert "beyond repair" in two.packrat("cache", "verify", fails=True).output
    two.packrat("cache", "verify")


def test_a_value_too_large_for_sqlite_is_a_miss_that_spoils_no_other(tmp_path):
    workspace = Workspace("packrat.toml", str(tmp_path), "", str(tmp_path / "cache"))
    with Cache(workspace) as cache:
        cache.put("small", b"kept")
        cache.save()
        cache.put("vast", bytes(1_000_000_001))  # Zeros take no memory until they are touched.
    with Cache(workspace) as cache:
        assert cache.get_many(["small", "vast"]) == {"small": b"kept"}


@pytest.mark.parametrize("library", ["numpy", "pillow"])
def test_upgrading_a_library_that_scales_or_trims_misses_the_cache(game, tmp_path, library):
    """GIF's decoder does not use NumPy, but scaling does."""
    game.draw("s.gif", noise(1))
    game.bake(scales=2)
    (tmp_path / "site" / f"{library}-99.dist-info").mkdir(parents=True)
    game.shell(PYTHONPATH=str(tmp_path / "site"))
    assert re.search(r"source metadata +2 entries", game.packrat("cache", "info").output)
