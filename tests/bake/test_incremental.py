"""An incremental build equals a clean build, and costs what the edit costs."""

import os
import shutil
import sqlite3
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.game import ATLAS, Game, let_timestamps_age, margin, noise

from packrat_tasks.sources.read import pictures, request

TWO_ATLASES = '[atlas.ui]\nsources = ["art/ui"]\n[atlas.foes]\nsources = ["art/foes"]\n'
REPORT_KEYS = (
    "atlas outcome reasons sources hashed decoded packed bands bands_encoded written seconds"
)


def draw_many(game, count, size=30, folder=""):
    return [game.draw(f"{folder}s{n}x", noise(n, size, size)) for n in range(count)]


def stamps(game):
    return {path.name: path.stat().st_mtime_ns for path in game.out.iterdir()}


def test_a_second_run_does_nothing(game):
    draw_many(game, 5)
    let_timestamps_age()
    first, before = game.doit()["a"], stamps(game)
    second = game.doit()["a"]
    assert list(first) == list(second) == REPORT_KEYS.split()
    assert (first["outcome"], first["hashed"], first["decoded"]) == ("baked", 5, 5)
    assert (second["outcome"], second["hashed"], second["sources"]) == ("up-to-date", 0, 5)
    assert stamps(game) == before


def test_a_no_op_imports_no_heavy_library(game):
    draw_many(game, 2)
    game.shell()
    imported = game.shell(PYTHONPROFILEIMPORTTIME="1").output
    assert "packrat_tasks.bake.scan" in imported
    assert not [name for name in ("numpy", "PIL", "rich", "rectpack") if f" {name}\n" in imported]


def test_a_repaint_encodes_only_the_bands_it_crosses(game):
    draw_many(game, 100)
    before = game.bake()
    game.draw("s7x", noise(1000, 30, 30))
    line = game.doit()["a"]
    assert line["reasons"] == ["changed art/s7x.png"]
    assert line["written"] == ["a.png", "a.manifest.json"]
    assert not line["packed"]
    assert 1 <= line["bands_encoded"] <= 2 < line["bands"]
    assert line["decoded"] < 100
    assert game.read().records == before.records
    game.assert_equals_clean_build()


def test_a_repaint_rewrites_one_page_of_four(game):
    draw_many(game, 16)
    assert len(game.bake(max_size=64).pages) == 4
    game.draw("s3x", noise(99, 30, 30))
    page = f"a_{game.read().page_of['s3x'] + 1}.png"
    assert game.doit()["a"]["written"] == [page, "a.manifest.json"]


def test_equal_pixels_saved_again_write_nothing(game):
    game.draw("s", noise(1))
    game.doit()
    game.draw("s", noise(1), compress_level=0)
    line = game.doit()["a"]
    assert (line["outcome"], line["written"], line["bands_encoded"]) == ("baked", [], 0)


def test_undoing_an_edit_restores(game):
    for seed in (1, 2, 1):
        game.draw("s", noise(seed))
        line = game.doit()["a"]
    assert (line["outcome"], line["decoded"]) == ("restored", 0)
    assert np.array_equal(game.read()["s"], noise(1))


def test_a_change_in_a_nested_folder_bakes_only_its_atlas(game):
    game.configure(TWO_ATLASES)
    for name in ("ui/ok", "ui/icons/a", "foes/bat"):
        game.draw(name, noise(len(name)))
    game.doit()
    nested = game.draw("ui/icons/a", noise(50))
    assert game.doit().outcomes == {"ui": "baked", "foes": "up-to-date"}
    nested.unlink()
    run = game.doit()
    assert run.outcomes == {"ui": "baked", "foes": "up-to-date"}
    assert run["ui"]["reasons"] == ["removed art/ui/icons/a.png"]


def test_touched_files_are_hashed_once_and_never_decoded(game):
    paths = draw_many(game, 20)
    game.doit()
    for path in paths:
        path.touch()
    let_timestamps_age()
    first, second = game.doit()["a"], game.doit()["a"]
    assert (first["outcome"], first["hashed"], first["decoded"]) == ("up-to-date", 20, 0)
    assert second["hashed"] == 0


def test_a_file_dated_in_the_future_is_not_hashed_for_ever(game):
    os.utime(game.draw("s", noise(1)), (4e9, 4e9))
    let_timestamps_age()
    game.doit()
    assert game.doit()["a"]["hashed"] == 0


def test_new_content_under_the_old_size_and_timestamp_is_noticed(game):
    path = game.draw("s", noise(1), compress_level=0)
    let_timestamps_age()
    game.doit()
    before = path.stat()
    game.draw("s", noise(2), compress_level=0)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size
    assert np.array_equal(game.bake()["s"], noise(2))


@pytest.mark.parametrize("moment", ["before it is decoded", "after it is decoded"])
def test_a_save_during_a_build_is_not_recorded_as_built(game, monkeypatch, moment):
    game.draw("s", noise(1))
    read_source = request.read_source

    def read_while_saving(path):
        early = read_source(path)
        game.draw("s", noise(2))
        return early if moment.startswith("after") else read_source(path)

    with monkeypatch.context() as patch:
        patch.setattr(request, "read_source", read_while_saving)
        game.doit()
    assert np.array_equal(game.bake()["s"], noise(2))
    game.draw("s", noise(1))
    assert np.array_equal(game.bake()["s"], noise(1))


def test_a_source_that_vanishes_during_a_build_is_left_out(game, monkeypatch):
    game.draw("stays", noise(1))
    doomed, read_source = game.draw("goes", noise(2)), request.read_source
    monkeypatch.setattr(request, "read_source", lambda p: doomed.unlink(True) or read_source(p))
    game.doit(PACKRAT_JOBS="1")
    assert game.read().names == ["stays"]


def test_a_cache_serves_another_checkout(game, tmp_path):
    draw_many(game, 6)
    game.bake(formats=["json-array", "c"])
    other = game.checkout(tmp_path / "elsewhere/other", ".packrat")
    line = other.doit()["a"]
    assert (line["outcome"], line["decoded"], line["packed"]) == ("restored", 0, False)
    assert other.outputs() == game.outputs()
    other.draw("s1x", noise(77, 30, 30))
    assert other.doit()["a"]["reasons"] == ["changed art/s1x.png"]


def test_deleted_outputs_come_back_from_the_cache(game):
    draw_many(game, 3)
    game.doit()
    before = game.outputs()
    shutil.rmtree(game.root / "build")
    assert game.doit()["a"]["outcome"] == "restored"
    assert game.outputs() == before


def test_bytes_depend_on_no_creation_order_worker_count_or_hash_seed(tmp_path):
    games = [Game(tmp_path / name, ATLAS + "rotate = true\nmax_size = 90\n") for name in "xy"]
    for game, order, number in zip(games, (range(40), range(39, -1, -1)), "14", strict=True):
        for n in order:
            game.draw(f"s{n}x", noise(n, 16, 10 + n % 7))
        game.shell(PACKRAT_JOBS=number, PYTHONHASHSEED=number)
    assert games[0].outputs() == games[1].outputs()


@pytest.mark.parametrize(("args", "env"), [(["-a"], {}), ([], {"PACKRAT_NO_CACHE": "1"})])
def test_all_the_work_can_be_demanded_again(game, args, env):
    draw_many(game, 4)
    game.doit()
    line = game.doit(*args, **env)["a"]
    assert (line["outcome"], line["decoded"], line["packed"]) == ("baked", 4, True)
    assert line["bands_encoded"] == line["bands"]
    assert line["written"] == []


def test_pictures_that_memory_cannot_hold_are_decoded_again(game, monkeypatch):
    draw_many(game, 12)
    with monkeypatch.context() as patch:
        patch.setattr(pictures, "_MOST_KEPT_BYTES", 8000)
        game.bake(max_size=64)
    game.assert_equals_clean_build()


def cut_short(path):
    os.truncate(path, path.stat().st_size // 2)


def overwrite(path):
    path.write_bytes(b"not a database" * 100)


def flip_bits(path):
    data = bytearray(path.read_bytes())
    data[200::997] = bytes(byte ^ 0x10 for byte in data[200::997])
    path.write_bytes(data)


def swap_values(path):
    with sqlite3.connect(path) as database:
        database.execute("UPDATE entries SET (sum, value) = (SELECT sum, value FROM entries)")
    database.close()


def drop_blobs(path):
    with sqlite3.connect(path) as database:
        database.execute("DELETE FROM entries WHERE key LIKE 'blob/%'")
    database.close()


@pytest.mark.parametrize("damage", [cut_short, overwrite, flip_bits, swap_values, drop_blobs])
def test_a_damaged_cache_is_a_miss_and_heals(game, damage):
    draw_many(game, 20)
    game.doit()
    before = game.outputs()
    (database,) = (game.root / ".packrat").glob("*.sqlite")
    damage(database)
    for _ in range(4):  # SQLite may come upon the damage only in a later run
        shutil.rmtree(game.out)
        run = game.doit()
        assert game.outputs() == before
        assert not run.warnings
    assert run["a"]["outcome"] == "restored"


def test_an_unusable_cache_costs_a_warning(game):
    draw_many(game, 3)
    game.write(".packrat", "a file of the user's")
    (warning,) = game.doit().warnings
    assert ".packrat: the cache cannot be used" in warning
    assert (game.root / ".packrat").read_text() == "a file of the user's"
    game.assert_equals_clean_build()


def test_the_cache_ignores_itself_in_git_unless_the_folder_is_the_users(game):
    game.draw("s", noise(1))
    game.doit()
    assert (game.root / ".packrat/.gitignore").read_text() == "*\n"
    game.doit(PACKRAT_CACHE=".")
    assert not (game.root / ".gitignore").exists()


SLOTS = st.sampled_from(["a", "b", "deep/c", "walk_1", "walk_2", "walk_10"])
SIDES = st.integers(1, 70)
SETTINGS = st.fixed_dictionaries(
    {"formats": st.sampled_from([["json-array"], ["json-array", "c"]])},
    optional={
        "max_size": st.sampled_from([80, 128]),
        "extrude": st.integers(0, 2),
        "padding": st.integers(0, 3),
        "rotate": st.booleans(),
        "trim": st.sampled_from([False, True, "shared"]),
        "alias": st.booleans(),
        "stable": st.booleans(),
        "alpha": st.sampled_from(["clear", "keep", "bleed", "premultiply"]),
        "alpha_threshold": st.sampled_from([0, 128]),
        "effort": st.sampled_from(["fast", "normal"]),
        "numbered": st.sampled_from(["animate", "index", "off"]),
        "scales": st.sampled_from([[0.5], [0.48, 1]]),
        "source_scale": st.sampled_from([1, 2]),
        "scale_filter": st.sampled_from(["smooth", "nearest"]),
        "image": st.sampled_from(["png8", ["webp", "png"]]),
        "hashed_names": st.booleans(),
    },
)
EDITS = st.one_of(
    st.tuples(st.just("draw"), SLOTS, st.integers(0, 2), SIDES, SIDES),
    st.tuples(st.just("repaint"), SLOTS, st.integers(0, 2)),
    st.tuples(st.just("delete"), SLOTS),
    st.tuples(st.just("configure"), SETTINGS),
    st.tuples(st.just("lose"), st.sampled_from([".packrat", "build"])),
)


def soft_picture(seed, width, height):
    pixels = margin(noise(seed, width, height), left=2, bottom=1)
    pixels[::2, ::3, 3] = 60 * seed
    pixels[-1, 0, :3] = 200  # colour under alpha 0
    return pixels


@settings(max_examples=14)
@given(SETTINGS, st.lists(EDITS, min_size=3, max_size=7))
def test_any_history_of_edits_ends_equal_to_a_clean_build(start, edits):
    with tempfile.TemporaryDirectory() as folder:
        game = Game(Path(folder) / "game")
        for n, name in enumerate(["always", "a", "walk_1", "walk_2"]):
            game.draw(name, soft_picture(n, 40, 50))
        game.set(**start)
        game.doit()
        for edit in edits:
            match edit:
                case ("draw", name, seed, width, height):
                    game.draw(name, soft_picture(seed, width, height))
                case ("repaint", name, seed):
                    game.draw(name, soft_picture(seed, 40, 50))
                case ("delete", name):
                    (game.art / f"{name}.png").unlink(missing_ok=True)
                case ("configure", values):
                    game.set(**values)
                case ("lose", path):
                    shutil.rmtree(game.root / path)
            game.doit()
        game.assert_equals_clean_build()
