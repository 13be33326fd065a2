"""`packrat watch` when the disk, doit's database or its output fails, and when it is stopped."""

import os
import select
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest
from support.game import noise
from support.watching import BOTH_MODES, define

pytestmark = [
    pytest.mark.trial,
    pytest.mark.skipif(sys.platform != "linux", reason="needs signals, a POSIX shell and prlimit"),
]

EACH = '[atlas.a]\neach = "art/*"\n'
LASTING = "sleep 600 > pipe; true"
DEAF = f'(trap "" TERM INT HUP; {LASTING}); true'
STARTS_MORE = 'trap "" TERM; exec 3> pipe; while :; do sleep 30 & sleep 0.01; done'
STUBBORN = """
import hashlib, time
from doit.tools import LongRunning

def compute():
    with open("pipe", "w"):
        hashlib.pbkdf2_hmac("sha256", b"", b"", 2**31 - 1)  # one long call, as an encoder's is

def catch_all():
    with open("pipe", "w"):
        while True:
            try:
                time.sleep(1)
            except BaseException:
                pass

class Slow:
    def __del__(self):
        with open("pipe", "w"):
            time.sleep(600)

def finalise():
    Slow()
"""
FORKS = """
import multiprocessing, time

def fork():
    worker = multiprocessing.get_context("fork").Process(target=time.sleep, args=[600])
    worker.start()
    time.sleep(0.2)
    worker.terminate()
    worker.join()
"""


@pytest.fixture
def game(game):
    game.configure(EACH)
    game.draw("x/s", noise(1))
    game.draw("y/s", noise(2))
    return game


@contextmanager
def files_limited(watcher, size):
    """The watcher's writes fail past this size, as they do on a full disk."""
    import resource

    usual = resource.prlimit(watcher.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(watcher.process.pid, resource.RLIMIT_FSIZE, (size, usual[1]))
    yield
    resource.prlimit(watcher.process.pid, resource.RLIMIT_FSIZE, usual)


@contextmanager
def all_ending(game, watcher):
    """Waits for something to open the pipe, and afterwards for the end of all that holds it."""
    with (game.root / "pipe").open() as pipe:
        yield
        assert watcher.process.wait(20) == 0
        assert select.select([pipe], [], [], 20)[0]


@BOTH_MODES
def test_a_refused_write_is_tried_again_without_a_save(game, watch, mode):
    watcher, before = watch(game, *mode), game.outputs()
    with files_limited(watcher, 100_000):
        game.draw("x/s", noise(3, 256, 256))
        watcher.until(lambda: "cannot be written (File too large)" in watcher.errors[0])
        assert game.outputs() == before
    watcher.until_well()
    game.assert_equals_clean_build()
    assert len(watcher.errors) == 1


def test_it_outlives_a_disk_that_takes_no_byte_not_even_of_its_log(game, watch):
    watcher = watch(game)
    with files_limited(watcher, 0):
        game.draw("x/s", noise(3))
        watcher.until_at_rest()
    watcher.until_equal_to_clean_build()


@pytest.mark.parametrize("backend", ["dbm", "json", "sqlite3"])
def test_a_damaged_database_is_named_until_it_is_deleted(game, watch, backend):
    define(game, f"DOIT_CONFIG = {{'backend': '{backend}'}}\n")
    watcher, files = watch(game), list(game.root.glob(".doit.db*"))
    for file in files:
        file.write_text("{junk" * 200)
    game.draw("x/s", noise(3))
    watcher.until(lambda: "is damaged. Delete .doit.db*" in watcher.errors[0])
    for file in files:
        file.unlink()
    watcher.until_well()
    game.assert_equals_clean_build()
    assert len(watcher.errors) == 1


def test_a_lost_database_makes_no_noise(game, watch):
    watcher = watch(game)
    for file in game.root.glob(".doit.db*"):
        file.unlink()
    game.draw("x/s", noise(3))
    watcher.until_at_rest()
    assert watcher.output.splitlines()[-1].startswith("a/x: baked (changed")


def test_a_result_that_doit_cannot_save_leaves_its_database_free(game, watch):
    backend = "DOIT_CONFIG = {'backend': 'sqlite3'}\n"
    define(game, backend, fails={"actions": ["false"]}, odd="{'actions': [lambda: {'a': {1}}]}")
    watcher = watch(game)
    assert "not JSON serializable" in watcher.errors[-1]
    game.shell("forget", "--all")


def test_a_failed_teardown_is_one_line(game, watch):
    define(game, t="{'actions': ['true'], 'teardown': [lambda: 1 / 0]}")
    (error,) = watch(game).errors
    assert "a teardown failed (ZeroDivisionError" in error


def test_broken_settings_of_doit_are_one_line(game):
    game.write("pyproject.toml", "[tool.doit")
    (error,) = game.packrat("watch", fails=True).errors
    assert "pyproject.toml" in error


def test_it_goes_on_when_its_reader_leaves(game, watch):
    chatty = {"actions": ["seq 100000", "cp build/atlases/a/x.png ."], "task_dep": ["atlas"]}
    define(game, chatty=chatty | {"verbosity": 2})
    watcher = watch(game, ready=False, stdout=subprocess.PIPE)
    with watcher.process.stdout as pipe:
        assert any(line.startswith(b"Watching") for line in pipe)
    game.draw("x/s", noise(3))
    watcher.until_equal_to_clean_build()
    watcher.until(lambda: (game.root / "x.png").read_bytes() == game.outputs()["a/x.png"])
    assert not watcher.output


@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM"])
@pytest.mark.parametrize(
    "action",
    [
        *map(repr, [LASTING, DEAF, STARTS_MORE]),
        f"LongRunning({LASTING!r})",
        "compute",
        "catch_all",
        "finalise",
    ],
)
def test_a_stop_ends_whatever_a_task_is_doing(game, watch, action, stop):
    os.mkfifo(game.root / "pipe")
    define(game, STUBBORN, slow=f"{{'actions': [{action}], 'task_dep': ['atlas']}}")
    watcher = watch(game, ready=False)
    with all_ending(game, watcher):
        watcher.process.send_signal(signal.Signals[stop])
    assert set(game.doit("atlas").outcomes.values()) == {"up-to-date"}


@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_stop_ends_all_that_exec_started(game, watch, stop):
    os.mkfifo(game.root / "pipe")
    usual = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # The tests may run under `nohup`.
    watcher = watch(game, "--exec", DEAF)
    signal.signal(signal.SIGHUP, usual)
    with all_ending(game, watcher):
        watcher.process.send_signal(signal.Signals[stop])
    assert "--exec" not in watcher.output


def test_a_stop_waits_for_a_teardown(game, watch):
    os.mkfifo(game.root / "pipe")
    define(game, slow={"actions": [LASTING], "teardown": ["sleep 1; touch done"]})
    watcher = watch(game, ready=False)
    with all_ending(game, watcher):
        watcher.process.terminate()
    assert (game.root / "done").exists()


def test_a_task_may_terminate_its_own_workers(game, watch):
    define(game, FORKS, t="{'actions': [fork]}")
    watcher = watch(game)
    watcher.until_at_rest()
    game.draw("x/s", noise(3))
    watcher.until_equal_to_clean_build()
