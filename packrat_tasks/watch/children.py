"""The processes that the watcher and its tasks start, and ending them all when it stops.

A terminal sends Ctrl-C to a task's command too, but `kill` reaches this process alone, and doit
would leave the command running.
"""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress

import psutil

_SECONDS_TO_END = 0.3


class Children:
    def __init__(self) -> None:
        self._ended = False
        self._lock = threading.Lock()
        self._shells: set[int] = set()
        if sys.platform == "win32":
            from packrat_tasks.watch.windows_job import join_a_job

            join_a_job()

    def run(self, command: str, variables: Mapping[str, str]) -> int | None:
        """Run a shell command, and give its status; None if it was ended. Raises OSError."""
        with self._lock:
            if self._ended:
                return None
            shell = subprocess.Popen(
                command,
                shell=True,
                env={**os.environ, **variables},
                stdin=subprocess.DEVNULL,
                start_new_session=True,  # so that it can be ended with all that it starts
            )
            self._shells.add(shell.pid)
        status = shell.wait()
        with self._lock:
            self._shells.remove(shell.pid)
            return None if self._ended else status

    def end(self) -> None:
        with self._lock:
            if not self._ended:
                self._ended = True
                _end(self._shells)


def _end(shells: Iterable[int]) -> None:
    """Send SIGTERM, then SIGKILL to any that remain. On Windows the job object ends them."""
    if sys.platform != "win32":
        groups = [-shell for shell in shells]  # To `kill`, a negative id means a process group.
        children = [child.pid for child in psutil.Process().children()]
        alive = _send_to_trees(signal.SIGTERM, [*groups, *children])
        deadline = time.monotonic() + _SECONDS_TO_END
        while (alive := _send(0, alive)) and time.monotonic() < deadline:
            time.sleep(0.01)
        _send_to_trees(signal.SIGKILL, alive)


def _send_to_trees(number: int, roots: Iterable[int]) -> list[int]:
    """Each process is paused before its children are listed, so that it cannot start one unseen."""
    found, new = set[int](), set(roots)
    while new:
        _send(signal.SIGSTOP, new)
        found |= new
        new = {p.pid for p in psutil.process_iter(["ppid"]) if p.info["ppid"] in found} - found
    reached = _send(number, found)
    _send(signal.SIGCONT, found)
    return reached


def _send(number: int, processes: Iterable[int]) -> list[int]:
    """Send a signal, and return the processes that it reached."""
    reached = []
    for process in processes:
        with suppress(OSError):
            os.kill(process, number)
            reached.append(process)
    return reached
