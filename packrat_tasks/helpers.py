"""Helper processes, for work that holds Python's interpreter lock.

A helper is a fresh interpreter that answers pickled calls on its standard streams, and ends when
they close. `multiprocessing` would either fork, which is unsafe beside threads, or run the user's
main script again. Calls must be safe to repeat: if a helper fails in any way, its call is made here
instead, so errors are raised where they are handled.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self, TypeVar

from packrat_tasks.store.keys import toolchain

R = TypeVar("R")

_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
_PIPE_BYTES = 1 << 20


class Helpers:
    """A helper for each thread that calls."""

    def __init__(self) -> None:
        self._processes: dict[int, subprocess.Popen[bytes]] = {}
        self._usable = bool(sys.executable) and not getattr(sys, "frozen", False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for process in self._processes.values():
            with suppress(OSError), process:
                process.kill()

    def call(self, function: Callable[..., R], *arguments: object) -> R:
        if self._usable:
            try:
                succeeded, result = self._ask(function, arguments)
            except (OSError, EOFError, pickle.PickleError):
                self._usable = False
            else:
                if succeeded:
                    return result  # type: ignore[no-any-return]
        return function(*arguments)

    def _ask(self, function: object, arguments: object) -> Any:
        thread = threading.get_ident()
        process = self._processes.get(thread) or self._processes.setdefault(thread, _start())
        assert process.stdin
        assert process.stdout
        pickle.dump((toolchain("atlas"), function, arguments), process.stdin)
        process.stdin.flush()
        return pickle.load(process.stdout)


def serve() -> None:
    calls, answers = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr
    while True:
        code, function, arguments = pickle.load(
            calls
        )  # EOFError, when the caller is gone, ends it.
        if code != toolchain("atlas"):  # Packrat was upgraded while its caller ran.
            return
        try:
            answer = True, function(*arguments)
        except Exception:
            answer = False, None
        answers.write(pickle.dumps(answer))
        answers.flush()


def _start() -> subprocess.Popen[bytes]:
    # Without `site` it starts sooner, and says nothing of its own on the pipe.
    command = [sys.executable, "-S", f"-Xutf8={sys.flags.utf8_mode}", "-c", _START]
    home = os.path.dirname(os.path.dirname(__file__))
    return subprocess.Popen(
        [*command, *map(str, sys.path), home],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        pipesize=_PIPE_BYTES,
    )
