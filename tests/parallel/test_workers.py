"""Helper processes change no byte and no count, and a bake does not rest on them."""

import os
import subprocess
import sys
import threading
import time

import pytest
from support.game import DODO, noise

from packrat_tasks.bake import prebake
from packrat_tasks.parallel import processes, workers

TWO = {"PACKRAT_JOBS": "2"}
COUNTS = ("outcome", "sources", "hashed", "decoded", "packed", "bands_encoded", "written")


@pytest.fixture
def started(monkeypatch):
    """Turns to helpers at the first chance, and lists those that were started."""
    started, start = [], processes._start
    monkeypatch.setattr(processes, "_start", lambda: started.append(p := start()) or p)
    monkeypatch.setattr(prebake, "_SECONDS", 0)
    yield started
    assert all(process.returncode is not None for process in started)


@pytest.fixture
def many(game):
    game.configure('[atlas.a]\neach = "art/*"\n')
    for n in range(20):
        game.draw(f"{n % 10}x/s{n}x", noise(n))
    return game


def counts(run):
    return {line["atlas"]: [line[key] for key in COUNTS] for line in run.lines}


@pytest.mark.parametrize(("options", "env"), [([], {}), (["-a"], {"PACKRAT_NO_CACHE": "1"})])
def test_atlases_prepared_ahead_are_as_those_baked_in_turn(many, started, tmp_path, options, env):
    alone = many.checkout(tmp_path / "alone")
    expected = counts(alone.doit(*options, PACKRAT_JOBS="1", **env))
    assert not started
    assert counts(many.doit(*options, **TWO, **env)) == expected
    assert len(started) == 2
    assert many.outputs() == alone.outputs()
    restored = many.checkout(tmp_path / "restored", ".packrat").doit(**TWO)
    assert set(restored.outcomes.values()) == {"restored"}


def test_a_few_edits_and_a_parallel_run_start_no_helper(many, started):
    many.doit("-n", "2", "-P", "thread", **TWO)
    many.draw("1x/s1x", noise(98))
    many.draw("2x/s2x", noise(99))
    many.doit(**TWO)
    assert not started


def test_art_that_changes_after_it_was_prepared(many, started):
    many.draw("../late", noise(99))
    actions = "[lambda: time.sleep(0.5), lambda: os.replace('late.png', 'art/5x/s5x.png')]"
    task = f"import os, time\ndef task_late(): return {{'actions': {actions}}}"
    many.write("dodo.py", DODO + task)
    names = [f"atlas:a/{n}x" for n in range(10)]
    many.doit(*names[:5], "late", *names[5:], **TWO)
    assert started
    assert (many.read("a/5x")["s5x"] == noise(99)).all()


def test_bad_art_ahead_is_told_once_and_in_its_turn(many, started):
    many.write("art/6x/broken.png", "junk")
    run = many.doit(fails=True, **TWO)
    assert started
    assert len(set(run.errors)) == 1
    assert list(run.outcomes.values()) == ["baked"] * 6 + ["failed"]


def test_helpers_that_die_are_done_without(many, started, monkeypatch):
    monkeypatch.setattr(processes, "_START", "raise SystemExit")
    assert set(many.doit(**TWO).outcomes.values()) == {"baked"}
    assert started
    many.assert_equals_clean_build()


def test_a_failure_does_not_wait_for_the_atlases_ahead(many, started, monkeypatch):
    """Ctrl-C leaves by the same teardown."""
    stuck = "from packrat_tasks.bake import prebake as ahead; real = ahead.scan_atlas; "
    stuck += "import time; "
    stuck += "ahead.scan_atlas = lambda job, cache: real(job, cache) "
    stuck += "if job.recipe.name < 'a/4x' else time.sleep(30); "
    monkeypatch.setattr(processes, "_START", processes._START.replace("from ", f"{stuck}from "))
    many.write("art/3x/broken.png", "junk")
    start = time.monotonic()
    assert list(many.doit(fails=True, **TWO).outcomes.values()) == ["baked"] * 3 + ["failed"]
    assert started
    assert time.monotonic() - start < 25


def test_small_sprites_are_read_in_helpers(game, started, monkeypatch):
    monkeypatch.setattr(workers, "_TRIAL_SECONDS", 0)
    monkeypatch.setattr(workers, "_WORK_WORTH_PROCESSES", 0)
    monkeypatch.setattr(workers, "_ITEM_WORTH_A_THREAD", 60)
    for n in range(40):
        game.draw(f"s{n}x", noise(n))
    broken = game.write("art/z.png", "junk")
    assert "art/z.png: the file is not an image" in game.doit(fails=True, **TWO).errors[0]
    broken.unlink()
    assert game.doit("-a", **TWO)["a"]["decoded"] == 40
    assert len(started) == 4
    game.assert_equals_clean_build()


def test_a_call_runs_in_a_helper_unless_its_code_differs(monkeypatch):
    with processes.Helpers() as crew:
        assert crew.call(os.getpid) != os.getpid()
        monkeypatch.setattr(processes, "toolchains_in_use", lambda: {(): "an older Packrat"})
        assert crew.call(os.getpid) == os.getpid()


def test_a_helper_ends_with_its_caller():
    command = [sys.executable, "-c", processes._START, *sys.path]
    assert not subprocess.run(command, input=b"", capture_output=True, timeout=20).stdout


@pytest.mark.skipif(os.name != "posix", reason="Windows gives an orphan no new parent")
def test_a_busy_helper_ends_when_its_caller_is_killed():
    """The helper holds the write end of a pipe, so the output ends only when the helper does."""
    caller = """
import subprocess
from packrat_tasks.parallel.processes import Helpers
subprocess.DEVNULL = None
Helpers().call(exec, "import os, time; os.kill(os.getppid(), 9); time.sleep(30)")
"""
    done = subprocess.run([sys.executable, "-c", caller], capture_output=True, timeout=25)
    assert done.returncode == -9


def test_the_first_items_of_many_run_side_by_side_and_all_come_back_in_order():
    together = threading.Barrier(2, timeout=30)

    def work(number):
        if number < 2:
            together.wait()
        return -number

    assert list(workers.Workers(2).map("testing", work, range(203))) == [-n for n in range(203)]
