"""`--exec`: the user's command, run after each change without holding up the next bake."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress

from packrat_tasks import console
from packrat_tasks.errors import Problem
from packrat_tasks.watch.ledger import Change

_LONGEST_LIST = 30_000  # characters; Windows allows a variable little more
_SECONDS_TO_STOP = 2


class Hook:
    """Runs one at a time. Changes that come meanwhile are given to one further run."""

    def __init__(self, command: str) -> None:
        self._command = command
        self._lock = threading.Lock()
        self._waiting = Change([], [], [])
        self._process: subprocess.Popen[bytes] | None = None
        self._closed = False

    def fire(self, change: Change) -> None:
        with self._lock:
            merged = zip(self._waiting, change, strict=True)
            self._waiting = Change(*(list(dict.fromkeys(old + new)) for old, new in merged))
            if self._process is None:
                self._start()

    def close(self) -> None:
        with self._lock:
            self._closed, process = True, self._process
        if process is not None:
            _stop(process, force=False)
            try:
                process.wait(_SECONDS_TO_STOP)
            except subprocess.TimeoutExpired:
                _stop(process, force=True)

    def _start(self) -> None:
        change, self._waiting = self._waiting, Change([], [], [])
        # Names reach the command only as variables, so no file name can be run as shell code.
        names = {f"PACKRAT_CHANGED_{k.upper()}": _lines(v) for k, v in change._asdict().items()}
        try:
            self._process = subprocess.Popen(
                self._command,
                shell=True,
                env=os.environ | names,
                stdin=subprocess.DEVNULL,
                start_new_session=True,
            )
        except OSError as error:
            self._warn(f"the command cannot be started ({error.strerror})")
        else:
            threading.Thread(target=self._await, args=(self._process,), daemon=True).start()

    def _await(self, process: subprocess.Popen[bytes]) -> None:
        status = process.wait()
        with self._lock:
            self._process = None
            if self._closed:
                return
            if status:
                self._warn(f"the command ended with status {status}")
            if self._waiting.outputs:
                self._start()

    def _warn(self, cause: str) -> None:
        console.warn([Problem("--exec", cause, "It runs again after the next change")])


def _lines(names: Sequence[str]) -> str:
    text = "\n".join(names)
    if len(text) > _LONGEST_LIST:
        return text[:_LONGEST_LIST].rpartition("\n")[0] + "\n..."
    return text


def _stop(process: subprocess.Popen[bytes], *, force: bool) -> None:
    """End the shell and all that it started."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(process.pid)], capture_output=True)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL if force else signal.SIGTERM)
