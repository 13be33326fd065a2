"""Forks change no byte, and a bake does not rest on them.

A test's own process has threads, and so never forks. These tests start processes of their own.
"""

import subprocess
import sys

import pytest
from support.game import DODO, flat, noise

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")

COUNTS_FORKS = """
import os
os.register_at_fork(before=lambda: open("forks.txt", "a").write("."))
"""
FORKS_DIE = "os.register_at_fork(after_in_child=lambda: os._exit(1))\n"
FORKS_ARE_REFUSED = """
def refuse():
    open("forks.txt", "a").write(".")
    raise BlockingIOError
os.fork = refuse
"""
HAS_A_THREAD = """
import threading
threading.Thread(target=threading.Event().wait, daemon=True).start()
"""


@pytest.fixture
def many(game):
    for n in range(320):
        game.draw(f"s{n}x", noise(n, 4 + n % 7, 4 + n % 5))
    game.write("dodo.py", DODO + COUNTS_FORKS)
    return game


def forks(game):
    log = game.root / "forks.txt"
    return len(log.read_text()) if log.exists() else 0


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=25)


@pytest.mark.parametrize(
    ("dodo", "jobs", "expected"),
    [
        ("", "1", 0),
        ("", "3", 2),
        (FORKS_DIE, "3", 2),
        (FORKS_ARE_REFUSED, "3", 2),
        (HAS_A_THREAD, "3", 0),
    ],
    ids=["one job", "three jobs", "forks die", "forks are refused", "beside a thread"],
)
def test_many_sprites_are_read_alike_with_and_without_forks(many, dodo, jobs, expected):
    many.write("dodo.py", DODO + COUNTS_FORKS + dodo)
    assert many.shell(PACKRAT_JOBS=jobs)["a"]["decoded"] == 320
    assert forks(many) == expected
    many.assert_equals_clean_build()


def test_bad_art_is_told_once_and_in_order(many):
    broken = [f"art/s{n}x.png" for n in range(100, 320, 20)]
    for path in broken:
        many.write(path, "junk")
    errors = many.shell(fails=True, PACKRAT_JOBS="2").errors
    assert forks(many) == 1
    assert errors == many.shell(fails=True, PACKRAT_JOBS="1").errors
    assert all(any(path in error for error in errors) for path in broken)


def test_the_work_is_shared_and_no_process_or_file_is_left():
    done = python("""
import os, time
from packrat_tasks.parallel.fork_map import map_in_forks
def work(n):
    time.sleep(0.001)
    return bytes([n]) * (n % 9 * 50_000), os.getpid()
files = os.listdir("/proc/self/fd")
values, processes = zip(*map_in_forks(work, range(200), 3))
assert list(values) == [work(n)[0] for n in range(200)]
assert len(set(processes)) > 1
assert os.listdir("/proc/self/fd") == files
os.wait()
""")
    assert done.stderr.splitlines()[-1].startswith("ChildProcessError")


def test_an_error_in_a_fork_is_raised_in_its_caller():
    done = python("""
from packrat_tasks.parallel.fork_map import map_in_forks
list(map_in_forks(lambda n: 1 / n, range(50), 2))
""")
    assert done.stderr.count("Traceback") == 1
    assert "ZeroDivisionError" in done.stderr


def test_a_busy_fork_ends_when_its_caller_is_killed():
    """The fork shares its caller's output, which ends only when the fork does."""
    done = python("""
import os, time
from packrat_tasks.parallel.forks import Fork
with Fork(lambda caller: [os.kill(caller, 9), time.sleep(30)]) as fork:
    fork.ask(os.getpid())
    fork.answer()
""")
    assert done.returncode == -9


@pytest.mark.parametrize(("jobs", "expected"), [("1", 0), ("2", 1)])
def test_a_long_layout_search_tries_turns_in_a_fork(game, jobs, expected):
    game.draw("wide", flat((9, 9, 9, 255), 30, 10))
    game.draw("tall", flat((8, 8, 8, 255), 10, 30))
    game.write("dodo.py", DODO + COUNTS_FORKS)
    game.set(rotate=True, effort="best")
    game.shell(PACKRAT_JOBS=jobs)
    assert forks(game) == expected
    assert sum(record["rotated"] for record in game.read().records.values()) == 1
    game.assert_equals_clean_build()


def test_few_heavy_results_are_held_after_many_light_ones():
    """Each item gives the time at which it was done, to show how far ahead of its turn that was."""
    done = python("""
import time
from packrat_tasks.parallel.fork_map import map_in_forks
def work(n):
    end = time.thread_time() + (0.006 if n >= 3000 else 0)
    while time.thread_time() < end:
        pass
    return time.monotonic()
times = [(made, time.monotonic()) for made in map_in_forks(work, range(3120), 2)][3000:]
print(max(sum(made <= now < used for made, used in times) for now, _ in times))
""")
    assert int(done.stdout) <= 24
