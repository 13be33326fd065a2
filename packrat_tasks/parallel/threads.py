"""Threads that Ctrl-C does not wait for. Work that is given to them must be safe to abandon.

Neither standard pool will do. Python waits for a `ThreadPoolExecutor` before it exits, and one call
into a codec can take minutes. On macOS, `multiprocessing.pool.ThreadPool` starts a process, which
warns of leaked semaphores after a kill.
"""

from collections.abc import Callable
from concurrent.futures import Future, wait
from queue import SimpleQueue
from threading import Thread
from typing import Any, Self, TypeVar

R = TypeVar("R")


class Threads:
    def __init__(self, count: int) -> None:
        self._count, self._started, self._closed = count, 0, False
        self._calls: SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = SimpleQueue()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        """Begin no more calls. Those under way run on, unheeded."""
        self._closed = True
        for _ in range(self._started):
            self._calls.put(None)

    def submit(self, function: Callable[..., R], *arguments: object) -> Future[R]:
        future: Future[R] = Future()
        self._calls.put((future, lambda: function(*arguments)))
        if self._started < self._count:
            self._started += 1
            Thread(target=self._serve, daemon=True).start()
        return future

    def _serve(self) -> None:
        while (call := self._calls.get()) and not self._closed:
            try:
                call[0].set_result(call[1]())
            except BaseException as error:
                call[0].set_exception(error)
            del call  # An idle thread must not keep a page alive.


def result_of(future: Future[R]) -> R:
    """Waits a little at a time, because on Windows Ctrl-C cannot break a wait."""
    while not future.done():
        wait([future], 0.2)
    return future.result()
