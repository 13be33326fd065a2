"""Helper processes, for work that holds Python's interpreter lock.

A helper is a fresh interpreter that answers pickled calls on its standard streams, and ends when
they close. `multiprocessing` would either fork, which is unsafe beside threads, or run the user's
main script again. Calls must be safe to repeat: if a helper fails in any way, `call` makes its call
here instead, so errors are raised where they are handled.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Self, TypeVar

from packrat_tasks.cache.keys import toolchain, toolchains_in_use
from packrat_tasks.parallel.orphans import end_with

R = TypeVar("R")

_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
_PIPE_BYTES = 1 << 20  # so that most answers go in one write; only Linux heeds it


class Helpers:
    """A helper for each thread that calls."""

    def __init__(self) -> None:
        self._processes: dict[int, subprocess.Popen[bytes]] = {}
        self._usable = bool(sys.executable) and not getattr(sys, "frozen", False)
        self._starting = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        """Kill the helpers, so that calls under way fail at once, and start no more."""
        with self._starting:
            self._usable = False
            for process in self._processes.values():
                with suppress(OSError):
                    process.kill()
        for process in self._processes.values():
            with suppress(OSError), process:  # which closes its pipes, and waits
                pass

    def call(self, function: Callable[..., R], *arguments: object) -> R:
        answer = self.attempt(function, *arguments)
        return answer[0] if answer else function(*arguments)

    def attempt(self, function: Callable[..., R], *arguments: object) -> tuple[R] | None:
        """The result of a call in a helper, or None if that failed."""
        try:
            if (process := self._own_process()) is None:
                return None
            assert process.stdin
            assert process.stdout
            pickle.dump((toolchains_in_use(), function, arguments), process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout)  # type: ignore[no-any-return]
        except (OSError, EOFError, pickle.PickleError):
            self._usable = False
            return None

    def _own_process(self) -> subprocess.Popen[bytes] | None:
        thread = threading.get_ident()
        with self._starting:
            if not self._usable:
                return None
            if thread not in self._processes:
                self._processes[thread] = _start()
            return self._processes[thread]


def serve() -> None:
    calls, answers = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr
    end_with(os.getppid())
    while True:
        # EOFError, when the caller is gone, ends it.
        toolchains, function, arguments = pickle.load(calls)
        if any(toolchain(libraries) != theirs for libraries, theirs in toolchains.items()):
            return  # Packrat or a library was upgraded while the caller ran.
        try:
            answer = (function(*arguments),)
        except Exception:
            answer = None
        answers.write(pickle.dumps(answer))
        answers.flush()


def _start() -> subprocess.Popen[bytes]:
    # Without `site` it starts sooner, and prints nothing into the pipe.
    command = [sys.executable, "-S", f"-Xutf8={sys.flags.utf8_mode}", "-c", _START]
    home = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
    return subprocess.Popen(
        [*command, *map(str, sys.path), home],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        pipesize=_PIPE_BYTES,
    )
