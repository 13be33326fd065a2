"""Ctrl-C stops a build without waiting for the work under way, and keeps the finished atlases.

That work would take a minute or more. `benchmarks/interrupt.py` measures how soon a build stops.
"""

import os
import signal
import sqlite3
import time
from contextlib import closing

import pytest
from support.game import DODO, noise

pytestmark = pytest.mark.trial

TWO = '[atlas.done]\nsources = "art/done"\n[atlas.slow]\nsources = "art/slow"\nmax_size = 4096\n'


@pytest.fixture
def two(game):
    game.configure(TWO)
    game.draw("done/s", noise(1))
    game.draw("slow/s.bmp", noise(2))
    return game


def interrupt(game, *args, **env):
    """Presses Ctrl-C soon after the atlas `done` is baked, and gives what is printed after that."""
    with game.started(*args, **env) as process:
        try:
            assert any(line.startswith("done: ") for line in process.stdout)
            time.sleep(3)
            os.killpg(process.pid, signal.SIGINT)
            assert process.wait(20) == -signal.SIGINT
        finally:
            process.kill()
        return process.stdout.read()


@pytest.mark.parametrize(
    ("args", "jobs"), [([], "1"), ([], "2"), (["-n", "2"], "1"), (["-n", "2", "-P", "thread"], "2")]
)
def test_during_a_long_call_into_a_codec(two, args, jobs):
    two.configure(TWO + 'image = "avif"\neffort = "best"\n')
    two.draw("slow/s.bmp", noise(2, 3000, 3000))
    output = interrupt(two, *args, PACKRAT_JOBS=jobs)
    assert "Traceback" not in output
    assert set(two.outputs()) == {"done.png", "done.json", "done.manifest.json"}
    assert two.doit("atlas:done").outcomes == {"done": "up-to-date"}


def test_the_user_s_exit_handlers_run_while_a_codec_is_busy(two):
    two.configure(TWO + 'image = "avif"\neffort = "best"\n')
    two.draw("slow/s.bmp", noise(2, 3000, 3000))
    two.write("dodo.py", "import atexit\natexit.register(print, 'cleaned up')\n" + DODO)
    assert "cleaned up" in interrupt(two)


def test_while_another_process_holds_the_cache(two):
    two.doit()
    (database,) = two.root.glob(".packrat/*.sqlite")
    two.write("dodo.py", f"print('done: ', flush=True)\n{(two.root / 'dodo.py').read_text()}")
    with closing(sqlite3.connect(database)) as holder:
        holder.execute("BEGIN EXCLUSIVE")
        assert "Traceback" not in interrupt(two)
    assert set(two.doit().outcomes.values()) == {"up-to-date"}


CTRL_C_AT_A_FILE = """
import os, signal, sys, time

def hook(event, arguments):
    if event == "open" and str(arguments[0]).endswith({ending!r}):
        os.kill(os.getpid(), signal.SIGINT)
        time.sleep(60)

sys.addaudithook(hook)
"""


def test_the_user_s_own_code_keeps_its_traceback(two):
    check = "lambda: open('dodo.py.ctrl-c')"
    mine = f"def task_mine(): return dict(actions=None, task_dep=['atlas'], uptodate=[{check}])"
    two.write("dodo.py", CTRL_C_AT_A_FILE.format(ending=".ctrl-c") + DODO + mine)
    with two.started("-n", "2") as process:
        assert "in <lambda>" in process.communicate(timeout=60)[0]


def test_during_an_upload(two):
    two.write("dodo.py", CTRL_C_AT_A_FILE.format(ending=".new") + DODO)
    run = two.shell(fails=True, PACKRAT_REMOTE="shelf", PACKRAT_REMOTE_MODE="write")
    assert (run.status, run.outcomes) == (-signal.SIGINT, {"done": "baked"})


def test_during_the_search_for_more_errors_after_a_failure(two):
    two.write("dodo.py", CTRL_C_AT_A_FILE.format(ending=".bmp") + DODO)
    two.write("art/done/s.png", "not a picture")
    run = two.shell(fails=True)
    assert (run.status, run.outcomes) == (-signal.SIGINT, {"done": "failed"})
