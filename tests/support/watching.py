"""A running `packrat watch`, with what it has printed and reported."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import numpy as np
import pytest

from support.game import DODO

PACKRAT = ("-m", "packrat_tasks", "watch")
LONG_ENOUGH_TO_REACT = 0.8
NEEDS_POSIX = pytest.mark.skipif(os.name != "posix", reason="needs signals and a POSIX shell")
BOTH_MODES = pytest.mark.parametrize(
    "mode", [[], pytest.param(["--poll"], marks=pytest.mark.trial)], ids=["events", "polling"]
)
# Once a file `hold` exists, pauses the watcher's next bake just before it locks the output folder
# to write. It renames `hold` to `held`, and goes on when that is deleted.
SLOW_BAKE = """
import os, sys, time

def pause(event, args):
    if event == "open" and str(args[0]).endswith(".packrat-lock") and os.path.exists("hold"):
        os.rename("hold", "held")
        while os.path.exists("held"):
            time.sleep(0.01)

sys.addaudithook(pause)
"""


def define(game, preamble="", **tasks):
    """Write a dodo file with these tasks beside the atlas. Each is a dict, or the code of one."""
    text = "".join(f"def task_{name}():\n    return {task}\n" for name, task in tasks.items())
    game.write("dodo.py", DODO + preamble + text)


def cache_bytes(game):
    return sum(file.stat().st_size for file in (game.root / ".packrat").glob("*.sqlite"))


class Watcher:
    def __init__(self, game, *args, command=PACKRAT, ready=True, stdout=None, **env):
        self.game = game
        self._log, self._report = (game.root.parent / f"watch.{kind}" for kind in ("log", "jsonl"))
        self._report.write_text("")
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [sys.executable, *command, *args],
                cwd=game.root,
                env=game.environment(PACKRAT_REPORT=str(self._report), **env),
                stdout=stdout or log,
                stderr=log,
            )
        self._waits_until_ready = ready

    def __enter__(self):
        try:
            if self._waits_until_ready:
                self.until(lambda: re.search("^Watching", self.output, re.MULTILINE))
        except BaseException:
            self.process.kill()
            raise
        return self

    def __exit__(self, *exception):
        self.process.terminate()
        try:
            self.process.wait(20)
        finally:
            self.process.kill()
        assert "Traceback" not in self.output, self.output

    @property
    def output(self):
        return self._log.read_text(errors="replace")

    @property
    def url(self):
        return re.search(r"^Preview at (\S+)", self.output, re.MULTILINE)[1]

    @property
    def errors(self):
        return [line for line in self.output.splitlines() if line.startswith("error: ")]

    @property
    def lines(self):
        """The report so far."""
        return [json.loads(line) for line in self._report.read_text().split("\n")[:-1]]

    @property
    def bakes(self):
        return [line for line in self.lines if line["outcome"] != "up-to-date"]

    @contextmanager
    def paused(self):
        """Lets things happen that the watcher finds all at once."""
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    def until(self, condition, seconds=40):
        """Wait for a condition, which may raise while files are coming and going."""
        deadline, trouble = time.monotonic() + seconds, None
        while time.monotonic() < deadline and self.process.poll() is None:
            try:
                if result := condition():
                    return result
            except (OSError, LookupError, ValueError, AssertionError) as error:
                trouble = error
            time.sleep(0.02)
        raise AssertionError(f"timed out; the watcher said:\n{self.output}") from trouble

    def until_well(self):
        self.until(lambda: self.output.endswith("All is well again.\n"))

    def until_baked(self, name, pixels, atlas="a"):
        self.until(lambda: np.array_equal(self.game.read(atlas)[name], pixels))

    def until_equal_to_clean_build(self):
        expected = self.game.clean_outputs()
        self.until(lambda: self.game.outputs() == expected)

    def until_at_rest(self):
        """Wait until doit is no longer run."""

        def rests():
            before = self.lines, self.output
            time.sleep(LONG_ENOUGH_TO_REACT)
            return before == (self.lines, self.output)

        self.until(rests)
