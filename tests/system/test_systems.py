"""The ways of other systems and disks, as far as any system can show them."""

import errno
import os
import sys
import time
import unicodedata
from contextlib import chdir
from types import SimpleNamespace

import pytest
from support.game import DODO, noise

from packrat_tasks.base.names import windows_refuses
from packrat_tasks.cache import file_hashes

SECOND = 1_000_000_000


@pytest.mark.parametrize(
    ("tick", "rounded_up", "later"),
    [(2 * SECOND, True, 1.9), (SECOND, False, 0.9), (SECOND // 100, False, 0.009)],
    ids=["FAT", "HFS+", "exFAT"],
)
def test_two_saves_in_one_tick_of_a_coarse_clock(game, monkeypatch, tick, rounded_up, later):
    start, stat = 1_700_000_000 * SECOND + tick, file_hashes.stat

    def coarse(path):
        stamp = start + tick * rounded_up
        size = stat(path).st_size
        return SimpleNamespace(st_size=size, st_mtime_ns=stamp, st_ctime_ns=stamp, st_ino=0)

    monkeypatch.setattr(file_hashes, "stat", coarse)
    for seed, moment in enumerate([later / 2, later]):
        monkeypatch.setattr(time, "time_ns", lambda m=moment: start + int(m * SECOND))
        game.draw("s", noise(seed), compress_level=0)
        assert (game.bake()["s"] == noise(seed)).all()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no flock")
@pytest.mark.parametrize("code", [errno.ENOLCK, errno.ENOTSUP])
def test_a_network_drive_without_locks_is_named_as_the_cause(game, monkeypatch, code):
    def refuse(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr("fcntl.flock", refuse)
    game.draw("s", noise(1))
    (error,) = set(game.doit(fails=True).errors)
    assert f"build/atlases: its drive cannot lock files ({os.strerror(code)})" in error


@pytest.mark.skipif(sys.platform == "win32", reason="its limit depends on a setting")
def test_art_whose_path_is_too_long_is_an_error_and_is_never_left_out(game):
    game.draw("s", noise(1))
    folder = game.art
    while len(os.fsencode(folder)) < os.pathconf(game.art, "PC_PATH_MAX") - 200:
        folder /= "d" * 100
    folder.mkdir(parents=True)
    with chdir(folder):
        os.link(game.art / "s.png", f"{'s' * 200}.png")
    (error,) = set(game.doit(fails=True).errors)
    assert "sss.png: its path is too long for this system" in error


def test_a_project_that_is_reached_through_a_link(game, tmp_path):
    """As /var and /tmp are on macOS. doit links tasks by the spelling of their files."""
    game.draw("s", noise(1))
    task = "{'file_dep': ['build/atlases/a.manifest.json'], 'actions': []}"
    game.write("dodo.py", f"{DODO}def task_ship(): return {task}")
    (tmp_path / "link").symlink_to(game.root)
    assert game.shell("-f", str(tmp_path / "link/dodo.py"), "ship").outcomes == {"a": "baked"}


def test_a_cache_serves_a_checkout_with_decomposed_names(game, tmp_path):
    game.configure('[atlas.a]\neach = "art/*"\nformats = "godot"\n')
    game.draw("caf\u00e9/th\u00e9", noise(1))
    game.doit()
    mac = game.checkout(tmp_path / "mac", ".packrat")
    for path in sorted(mac.art.rglob("*"), reverse=True):
        path.rename(path.with_name(unicodedata.normalize("NFD", path.name)))
    assert mac.doit().outcomes == {"a/caf\u00e9": "restored"}
    assert mac.outputs() == game.outputs()


@pytest.mark.parametrize("key", ['sources = "art"', 'sources = "art/*.png"', 'each = "art/*"'])
def test_art_that_icloud_took_away_is_an_error_and_is_never_left_out(game, key):
    game.configure(f'[atlas.a]\n{key}\nexclude = "sketch.png"\n')
    game.draw("s", noise(1))
    evicted = game.draw("t", noise(2))
    game.doit()
    before = game.outputs()
    for name in ("t.png", "sketch.png", "notes.txt", ""):
        game.write(f"art/.{name}.icloud", "bplist00")
    (game.art / ".folder.icloud").mkdir()
    assert set(game.doit().outcomes.values()) == {"up-to-date"}
    evicted.unlink()
    (error,) = set(game.doit(fails=True).errors)
    assert error.startswith("error: art/t.png: it is in iCloud")
    assert game.outputs() == before


def test_names_that_a_code_page_lacks_are_escaped(game):
    game.configure('[atlas.a]\neach = "art/*"\n')
    game.draw("\u732b/s", noise(1))
    output = game.shell(PYTHONIOENCODING="cp1252").output
    assert ".  atlas:a/\\u732b" in output
    assert "a/\\u732b: baked" in output


def test_the_names_that_windows_refuses():
    refused = [
        "a:b",
        "a?",
        "dot./a",
        "a/b ",
        "CON",
        "a/nul.json",
        "aux .png",
        "com\u00b9/a",
        "conin$",
    ]
    allowed = ["a.b", "cone", "icon.png", "com10", "a/.b", "a b", "null/a"]
    assert [name for name in refused + allowed if windows_refuses(name)] == refused


def test_a_disk_with_no_change_time_shows_an_edit_that_keeps_size_and_mtime(game, monkeypatch):
    def like_exfat(*args, real=os.stat, **keys):
        kind, (fields, extra) = real(*args, **keys).__reduce__()
        return kind(fields, extra | {"st_ctime_ns": extra["st_mtime_ns"]})

    monkeypatch.setattr(os, "stat", like_exfat)
    monkeypatch.setattr("packrat_tasks.cache.file_hashes.stat", like_exfat)
    for seed in (1, 2):
        os.utime(game.draw("s.tga", noise(seed)), ns=(0, 946_684_800_123_456_789))
        assert (game.bake()["s"] == noise(seed)).all()
