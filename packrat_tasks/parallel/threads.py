"""Threads that Ctrl-C does not wait for.

The standard pool joins its threads when the process ends, and one call into a codec can take
minutes. Work that is given to these must be safe to abandon.
"""

from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial
from queue import SimpleQueue
from threading import Thread
from typing import Any, Self, TypeVar

R = TypeVar("R")

_SECONDS_BETWEEN_LOOKS = 0.2


class Threads:
    def __init__(self, count: int) -> None:
        self._count, self._started = count, 0
        self._calls: SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = SimpleQueue()
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def submit(self, function: Callable[..., R], *arguments: object) -> Future[R]:
        future: Future[R] = Future()
        self._calls.put((future, partial(function, *arguments)))
        if self._started < self._count:
            self._started += 1
            Thread(target=self._serve, daemon=True).start()
        return future

    def close(self) -> None:
        """Begin no more calls. Those under way run on, unheeded."""
        self._closed = True
        for _ in range(self._started):
            self._calls.put(None)

    def _serve(self) -> None:
        while (call := self._calls.get()) and not self._closed:
            try:
                call[0].set_result(call[1]())
            except BaseException as error:
                call[0].set_exception(error)
            del call  # An idle thread must not keep a page alive.


def result_of(future: Future[R]) -> R:
    """Waits in short spells, because on Windows Ctrl-C cannot break a wait."""
    while not future.done():
        wait([future], _SECONDS_BETWEEN_LOOKS)
    return future.result()
