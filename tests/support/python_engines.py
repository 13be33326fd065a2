"""pygame-ce, Arcade and pyglet, which have an environment of their own."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest

from support.game import REPO, rgba

BIN = REPO / "build/python-engines/bin"
HEADLESS = {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"}


def engines_python():
    if not (BIN.parent / "installed").exists():
        pytest.skip("needs the Python engines: run `make python-engines`")
    return BIN / "python"


def run(folder, *command):
    """Run a program that needs no display, and give what it prints."""
    env = os.environ | HEADLESS
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def type_errors(folder, *files):
    """What `mypy --strict` finds, given the engines' own types."""
    options = ["--python-executable", engines_python(), "--cache-dir", BIN.parent / "mypy"]
    command = [sys.executable, "-m", "mypy", "--strict", "--no-error-summary", *options, *files]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert not done.stderr
    return [line for line in done.stdout.splitlines() if ": note: " not in line]


class Stage:
    """A running engine, which evaluates code in `tests/engines/python_stage.py`."""

    def __init__(self, process, folder):
        self._process, self._folder = process, folder

    def __call__(self, code):
        print(code, file=self._process.stdin, flush=True)
        printed = ""
        for line in self._process.stdout:
            if line.startswith("> "):
                return json.loads(line[2:])
            printed += line
        pytest.fail(printed)

    @property
    def screen(self):
        return rgba(self._folder / "screen.png")[..., :3]


@contextmanager
def staged(engine, folder):
    command = ["timeout", "100", engines_python(), REPO / "tests/engines/python_stage.py", engine]
    if engine != "pygame":
        xvfb = shutil.which("xvfb-run") or pytest.skip("needs xvfb-run")
        command = [xvfb, "-a", "-s", "-screen 0 800x1600x24", *command]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    env = os.environ | HEADLESS
    with subprocess.Popen(command, cwd=folder, env=env, encoding="utf-8", **pipes) as process:
        yield Stage(process, folder)
