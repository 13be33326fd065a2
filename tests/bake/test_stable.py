"""Stable layouts, their locks, and `packrat repack`."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.aseprite_files import animation
from support.game import Game, covered, noise

LOCK = "packrat-layouts/a.lock"


@pytest.fixture
def stable(game):
    for n in range(12):
        game.draw(f"s{n}x", noise(n, 10 + 3 * n, 40 - 2 * n))
    game.bake(stable=True)
    return game


def places(game):
    baked = game.read()
    return {name: (baked.page_of[name], covered(record)) for name, record in baked.records.items()}


def lock_of(game):
    return (game.root / LOCK).read_text()


def assert_settled(game):
    """The next run does nothing, and a clean build gives these outputs and this lock."""
    assert game.doit().outcomes == {"a": "up-to-date"}
    with tempfile.TemporaryDirectory() as folder:
        clean = game.checkout(Path(folder) / "clean")
        clean.doit()
        assert (clean.outputs(), lock_of(clean)) == (game.outputs(), lock_of(game))


def test_the_lock_has_a_line_for_each_sprite_and_is_obeyed(game):
    game.draw('q"', noise(1, 3, 4))
    game.write("art/hero.aseprite", animation([noise(2, 5, 6), noise(2, 5, 6)]))
    lines = [
        "version 1",
        "page 1 width 50",
        '"hero" frame 0 page 1 at 20,1 size 5x6 turned shared {0}',
        '"hero" frame 1 page 1 at 20,1 size 5x6 turned shared {0}',
        '"q\\"" page 1 at 7,9 size 3x4',
    ]
    game.write(LOCK, "\n".join(lines).format("unknown"))
    baked = game.bake(stable=True, rotate=True, extrude=1)
    assert (baked.sizes, covered(baked.records['q"'])) == ([(50, 14)], (7, 9, 3, 4))
    assert covered(baked.records["hero_0001"]) == (20, 1, 6, 5)
    written = lock_of(game).splitlines()[1:]
    assert written == [line.format(written[2][-8:]) for line in lines]


def test_a_repaint_leaves_the_lock_and_searches_nothing(stable):
    before = (stable.root / LOCK).stat().st_mtime_ns
    stable.draw("s0x", noise(50, 10, 40))
    line = stable.doit()["a"]
    assert (line["packed"], line["written"]) == (False, ["a.png", "a.manifest.json"])
    assert (stable.root / LOCK).stat().st_mtime_ns == before


def test_a_new_sprite_takes_the_room_that_another_left(stable):
    before, size = places(stable), stable.read().sizes
    (stable.art / "s5x.png").unlink()
    stable.draw("new", noise(51, 25, 30))
    stable.doit()
    assert {
        name: at for name, at in places(stable).items() if name != "new"
    }.items() < before.items()
    assert np.prod(stable.read().sizes) <= np.prod(size)
    assert_settled(stable)


@pytest.mark.parametrize(("repainted", "untouched"), [("a", "b"), ("b", "a")])
def test_of_two_that_shared_a_place_the_repainted_one_moves(game, repainted, untouched):
    game.draw("a", noise(1))
    game.draw("b", noise(1))
    game.bake(stable=True)
    before = places(game)
    game.draw(repainted, noise(2))
    game.doit()
    assert places(game)[untouched] == before[untouched] != places(game)[repainted]
    assert_settled(game)


@pytest.mark.parametrize("setting", [{"trim": False}, {"trim_margin": 1}, {"trim_even": True}])
def test_blank_sprites_of_some_size_share_a_place(game, setting):
    for name in "ab":
        game.draw(name, np.zeros((4, 6, 4), np.uint8))
    game.bake(stable=True, **setting)
    game.draw("c", noise(1))
    game.doit()
    assert places(game)["a"] == places(game)["b"]
    assert_settled(game)


def test_a_sheet_that_outgrows_its_page_moves_whole(game):
    game.write("art/bat.aseprite", animation([noise(n, 30, 30) for n in range(2)]))
    game.write("art/rat.aseprite", animation([noise(n, 30, 30) for n in range(2, 4)]))
    game.bake(stable=True, max_size=62, formats=["json-array", "aseprite"])
    before = places(game)
    game.write("art/rat.aseprite", animation([noise(n, 30, 30) for n in range(2, 5)]))
    game.doit()
    after = places(game)
    assert [after[f"bat_000{n}"] for n in range(2)] == [before[f"bat_000{n}"] for n in range(2)]
    assert {after[f"rat_000{n}"][0] for n in range(3)} == {1}
    assert_settled(game)


@pytest.mark.parametrize("names", [("s1y", "s1z"), ("first", "zlast")], ids=["conflict", "overlap"])
def test_two_branches_that_each_add_a_sprite_resolve_at_the_next_bake(stable, program, names):
    def git(*args):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        return subprocess.run([program("git"), *identity, *args], cwd=stable.root).returncode

    def commit():
        stable.doit()
        assert git("add", "art", "build", "packrat-layouts") == git("commit", "-qm", "bake") == 0

    git("init", "-qb", "base")
    commit()
    before = places(stable)
    for seed, name in enumerate(names):
        git("checkout", "-qb", name, "base")
        stable.draw(name, noise(60 + seed))
        commit()
    assert git("merge", names[0]) != 0
    assert ("<<<<<<<" in lock_of(stable)) == (names[0] == "s1y")
    shutil.rmtree(stable.root / ".packrat")
    stable.doit()
    assert places(stable).items() > before.items()
    assert all(np.array_equal(stable.read()[name], noise(60 + n)) for n, name in enumerate(names))
    assert "<<<<<<<" not in lock_of(stable)
    assert_settled(stable)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_lock_with_crlf_or_another_encoding_is_current(stable, encoding):
    data = lock_of(stable).replace("\n", "\r\n").encode(encoding)
    stable.write(LOCK, data)
    assert stable.doit().outcomes == {"a": "up-to-date"}
    assert (stable.root / LOCK).read_bytes() == data


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"my own notes", "line 1 is not a sprite's position: `my own notes`"),
        (b"version 2\nanything", "Upgrade Packrat"),
        (b'"s0x" page 1 at 0,0 size 10x40', "has no `version` line"),
        (b"version 1\n\xff", "line 2 is not UTF-8"),
    ],
)
def test_a_lock_that_cannot_be_understood_is_an_error_and_is_kept(stable, content, message):
    before = stable.outputs()
    stable.write(LOCK, content)
    (error,) = stable.doit(fails=True).errors
    assert error.startswith(f"error: {LOCK}: ")
    assert message in error
    assert ((stable.root / LOCK).read_bytes(), stable.outputs()) == (content, before)


def test_clean_keeps_the_lock_and_a_deleted_one_comes_back(stable):
    before = lock_of(stable)
    stable.doit("clean")
    assert lock_of(stable) == before
    stable.doit()
    (stable.root / LOCK).unlink()
    assert stable.doit()["a"]["reasons"] == ["changed layout lock"]
    assert lock_of(stable) == before


def test_waste_gets_a_warning_and_repack_starts_afresh(stable):
    for n in range(12):
        if n % 4:
            (stable.art / f"s{n}x.png").unlink()
    (warning,) = stable.doit().warnings
    assert f"{LOCK}: keeping these places wastes" in warning
    assert "packrat repack a" in warning

    assert "a: baked (repacked)" in stable.packrat("repack", "a").output
    assert_settled(stable)
    repacked = stable.outputs()
    stable.bake()
    assert stable.outputs() == repacked


def test_a_failed_repack_loses_nothing(stable):
    before = lock_of(stable), stable.outputs()
    stable.write("art/bad.png", "junk")
    assert "art/bad.png" in stable.packrat("repack", fails=True).errors[0]
    assert "Perhaps you meant `a`" in stable.packrat("repack", "aa", fails=True).errors[0]
    stable.set()
    assert "stable = true" in stable.packrat("repack", "a", fails=True).errors[0]
    assert (lock_of(stable), stable.outputs()) == before


def test_the_watcher_follows_the_lock_without_chasing_its_own_writing(stable, watch):
    watcher, original = watch(stable), lock_of(stable)
    stable.draw("new", noise(70))
    watcher.until(lambda: '"new"' in lock_of(stable))
    # In one step, or the scan that follows the watcher's own write could find the lock empty.
    edited = stable.write("lock.tmp", original + '"new" page 1 at 0,500 size 16x16\n')
    edited.replace(stable.root / LOCK)
    watcher.until(lambda: places(stable)["new"] == (0, (0, 500, 16, 16)))
    watcher.until_equal_to_clean_build()
    assert len(watcher.until(lambda: watcher.bakes[1:] and watcher.bakes)) == 2


EDITS = st.tuples(
    st.integers(0, 9), st.none() | st.tuples(st.integers(0, 2), *[st.integers(8, 30)] * 2)
)


@pytest.mark.trial
@settings(max_examples=15)
@given(
    st.lists(st.lists(EDITS, min_size=1, max_size=4), min_size=2, max_size=5),
    st.fixed_dictionaries(
        {
            "max_size": st.sampled_from([64, 128]),
            "extrude": st.integers(0, 1),
            **dict.fromkeys(["rotate", "power_of_two", "square", "alias"], st.booleans()),
        }
    ),
)
def test_untouched_sprites_never_move(history, chosen):
    with tempfile.TemporaryDirectory() as folder:
        game = Game(Path(folder) / "game")
        for n in range(8):
            game.draw(f"walk{n % 2}_{n}", noise(n % 3, 20, 24))
        game.draw("always", noise(9))
        game.bake(stable=True, **chosen)
        for edits in history:
            before = places(game)
            for n, picture in edits:
                name = f"walk{n % 2}_{n}"
                before.pop(name, None)
                (game.art / f"{name}.png").unlink(missing_ok=True)
                if picture:
                    game.draw(name, noise(*picture))
            game.doit()
            after = places(game)
            assert all(after[name][1] == rect for name, (_, rect) in before.items())
        assert_settled(game)


def test_a_first_layout_is_tall_so_that_an_edit_rewrites_little(game):
    for n in range(128):
        game.draw(f"s{n}x", noise(n, 62, 62))
    ((width, height),) = game.bake(stable=True).sizes
    assert height >= 1.9 * width
    assert (width + 2) * (height + 2) <= 1.03 * 128 * 64 * 64
