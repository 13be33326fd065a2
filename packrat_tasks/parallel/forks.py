"""Copies of this process, for work that holds Python's interpreter lock.

A copy starts in a few milliseconds and needs no imports, so it pays for far less work than a helper
process does. But forking is safe only on Linux, and only while the process has a single thread.
Calls must be safe to repeat: if a copy fails in any way, its calls are made here instead, so errors
are raised where they are handled.
"""

import os
import pickle
import select
import signal
import socket
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, suppress
from itertools import cycle
from typing import Generic, NoReturn, Self, TypeVar

from packrat_tasks.base.signals import uninterrupted
from packrat_tasks.parallel.orphans import end_with

T = TypeVar("T")
R = TypeVar("R")

CALLS_AHEAD = 3  # of each copy
_LONGEST_CALL = 4096  # bytes, once pickled


def can_fork() -> bool:
    """Threads are counted by the system, which also knows those that a library has started."""
    with suppress(OSError):
        return hasattr(os, "memfd_create") and len(os.listdir("/proc/self/task")) == 1
    return False


class Fork(Generic[T, R]):
    """A copy that calls `work` with each small argument that it is asked about, in order.

    It leaves each answer in one of a few files in memory, so it never waits for one to be read.
    """

    def __init__(self, work: Callable[[T], R]) -> None:
        self.asked: deque[T] = deque()  # and not yet answered; at most `CALLS_AHEAD`
        self._work, self._resources = work, ExitStack()

    def __enter__(self) -> Self:
        self._socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        for end in (self._socket, theirs):
            end.setblocking(True)  # whatever timeout `dodo.py` has made the default
        self._resources.push(self._socket)
        caller = os.getpid()
        # The copy never leaves this block, so it leaves Ctrl-C to the caller.
        with theirs, uninterrupted(), suppress(OSError):
            self._files = cycle([self._new_file() for _ in range(CALLS_AHEAD)])
            if not (process := os.fork()):
                self._serve(caller, theirs)
            self._resources.callback(_kill, process)
        return self

    def __exit__(self, *exception: object) -> None:
        self._resources.close()

    def ask(self, argument: T) -> None:
        self.asked.append(argument)
        with suppress(OSError):
            self._socket.send(pickle.dumps(argument), socket.MSG_NOSIGNAL)

    def has_answer(self) -> bool:
        poll = select.poll()
        poll.register(self._socket, select.POLLIN)
        return bool(poll.poll(0))

    def answer(self) -> R:
        argument = self.asked.popleft()
        with suppress(OSError):
            if self._socket.recv(1):
                with open(next(self._files), "rb", closefd=False) as file:
                    file.seek(0)
                    return pickle.load(file)  # type: ignore[no-any-return]
        return self._work(argument)

    def _new_file(self) -> int:
        file = os.memfd_create("packrat")
        self._resources.callback(os.close, file)
        return file

    def _serve(self, caller: int, connection: socket.socket) -> NoReturn:
        try:
            self._socket.close()
            end_with(caller)
            while call := connection.recv(_LONGEST_CALL):
                with open(next(self._files), "wb", closefd=False) as file:
                    file.seek(0)
                    pickle.dump(self._work(pickle.loads(call)), file)
                connection.send(b".")
        finally:
            os._exit(1)


def _kill(process: int) -> None:
    with suppress(OSError):
        os.kill(process, signal.SIGKILL)
        os.waitpid(process, 0)
