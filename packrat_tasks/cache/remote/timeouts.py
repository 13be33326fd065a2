"""How long a run waits for the shared cache.

Each request gets one second, and more while bytes keep arriving. Any further delay is taken from
an allowance that the whole run shares. obstore's timeouts are not enough: they miss a server that
sends very slowly, a slow search for credentials and a network drive that hangs.

Network buffers hide an upload's progress until it is answered. So uploads go in parts, and the
bytes in flight are limited to a window: about as many as the remote has accepted in one second.
"""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from typing import TypeVar

from packrat_tasks.cache.remote.backends import BusyError, RemoteError
from packrat_tasks.cache.remote.entry import MIN_PART_BYTES

_ALLOWANCE_SECONDS = 5.0
_SECONDS_PER_REQUEST = 1.0
_MIN_BYTES_PER_SECOND = 50_000
_PAUSE_SECONDS = 0.4  # before a busy server is asked again
_MAX_PART_BYTES = 16 << 20

R = TypeVar("R")
OnBytes = Callable[[int], None]
"""Called with the size of each chunk that arrives."""


class Timeouts:
    def __init__(self) -> None:
        self.expired = False
        self._allowance = _ALLOWANCE_SECONDS
        self._uploads = threading.Condition()
        self._window, self._in_flight, self._sent = MIN_PART_BYTES, 0, 0  # in bytes

    def wait(self, request: Callable[[OnBytes], R], size: int = 0) -> R:
        """Run a request that sends `size` bytes. Raises RemoteError if it takes too long."""
        allowance = self._allowance
        deadline = time.monotonic() + _SECONDS_PER_REQUEST + size / _MIN_BYTES_PER_SECOND
        result: Future[R] = Future()
        has_received = False
        timeout_error = RemoteError("is too slow to answer", "Check the server and the network")

        def on_bytes(count: int) -> None:
            nonlocal deadline, has_received
            has_received = True
            extended = deadline + count / _MIN_BYTES_PER_SECOND
            deadline = min(extended, time.monotonic() + _SECONDS_PER_REQUEST)

        def run() -> None:
            nonlocal timeout_error
            while not (result.done() or self.expired):
                try:
                    result.set_result(request(on_bytes))
                except BaseException as error:
                    # Retry only before any bytes arrive, or each try would extend the deadline.
                    if isinstance(error, BusyError) and not has_received:
                        timeout_error = error
                        time.sleep(_PAUSE_SECONDS)
                    else:
                        result.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        while not wait([result], timeout=0.1).done:
            if self.expired or time.monotonic() > deadline + allowance:
                self.expired = True
                raise timeout_error
        # Delays of requests that ran at the same time count only once.
        self._allowance = min(self._allowance, allowance - (time.monotonic() - deadline))
        return result.result()

    def send(self, size: int, send_part: Callable[[int, int], None]) -> None:
        """Upload `size` bytes, calling `send_part` with the start and end of each part."""
        start = 0
        while start < size:
            with self._next_part(size - start) as count:
                self._send_part(send_part, start, start + count)
            start += count

    def _send_part(self, send_part: Callable[[int, int], None], start: int, end: int) -> None:
        self.wait(lambda _: send_part(start, end), min(end - start, MIN_PART_BYTES))

    @contextmanager
    def _next_part(self, remaining: int) -> Iterator[int]:
        """Wait for room in the window and yield the part's size. Its speed resizes the window."""
        with self._uploads:
            self._uploads.wait_for(
                lambda: min(remaining, self._window) <= self._window - self._in_flight
            )
            count, sent, began = min(remaining, self._window), self._sent, time.monotonic()
            self._in_flight += count
        try:
            yield count
        finally:
            with self._uploads:
                self._in_flight -= count
                self._sent += count
                seconds = time.monotonic() - began
                # The window at most doubles, as a throttled link lets a first burst through.
                rate = int((self._sent - sent) / max(seconds, 0.5))
                window = max(rate, self._window if seconds < 1 else MIN_PART_BYTES)
                self._window = min(window, _MAX_PART_BYTES)
                self._uploads.notify_all()
