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
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, suppress
from itertools import cycle
from typing import Generic, NoReturn, Self, TypeVar

from packrat_tasks.base.signals import uninterrupted
from packrat_tasks.parallel.orphans import end_with

T = TypeVar("T")
R = TypeVar("R")

_CALLS_AHEAD = 3  # of each copy
_LONGEST_CALL = 4096  # bytes, once pickled
_BATCH_SECONDS = 0.004
_LARGEST_BATCH = 32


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
        self.asked: deque[T] = deque()  # and not yet answered; at most `_CALLS_AHEAD`
        self._work, self._resources = work, ExitStack()

    def __enter__(self) -> Self:
        self._socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        for end in (self._socket, theirs):
            end.setblocking(True)  # whatever timeout `dodo.py` has made the default
        self._resources.push(self._socket)
        caller = os.getpid()
        # The copy never leaves this block, so it leaves Ctrl-C to the caller.
        with theirs, uninterrupted(), suppress(OSError):
            self._files = cycle([self._new_file() for _ in range(_CALLS_AHEAD)])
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


def map_in_forks(
    work: Callable[[T], R], items: Sequence[T], count: int
) -> Generator[R, None, None]:
    """Yield `work(item)` for each item. This process is one of `count`, and works as it waits.

    Batches grow or shrink until they take a few milliseconds.
    """
    start, length = 0, 1

    def next_batch() -> slice:
        nonlocal start
        start += length
        return slice(start - length, start)

    def work_on(batch: slice) -> list[R]:
        return [work(item) for item in items[batch]]

    begun: deque[Fork[slice, list[R]] | list[R]] = deque()  # each batch's copy, or its results
    with ExitStack() as stack:
        forks = [stack.enter_context(Fork(work_on)) for _ in range(count - 1)]
        while begun or start < len(items):
            for fork in forks:
                # Near the end a copy gets less in advance, so that all finish together.
                while len(fork.asked) < min(_CALLS_AHEAD, (len(items) - start) / length / count):
                    fork.ask(next_batch())
                    begun.append(fork)
            first = begun[0]
            may_work = start < len(items) and len(begun) < 2 * _CALLS_AHEAD * count
            if isinstance(first, Fork) and may_work and not first.has_answer():
                began = time.perf_counter()
                begun.append(work_on(next_batch()))
                is_short = time.perf_counter() - began < _BATCH_SECONDS
                length = min(2 * length, _LARGEST_BATCH) if is_short else max(1, length // 2)
            else:
                begun.popleft()
                yield from first.answer() if isinstance(first, Fork) else first
