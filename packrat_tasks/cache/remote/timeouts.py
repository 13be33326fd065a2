"""How long a run waits for its remote.

A request may take a second, and longer while bytes keep moving. Lateness beyond that comes out of
one allowance for the whole run. The clock is our own because a library's timeouts miss a server
that trickles, a search for credentials and a network drive that hangs.

An upload shows no progress until it is answered, as the network's buffers hide it. So it goes in
parts, and no more bytes are under way than the remote has been seen to take in a second.
"""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from typing import TypeVar

from packrat_tasks.cache.remote.backends import BusyError, RemoteError
from packrat_tasks.cache.remote.entry import LEAST_PART_BYTES

_ALLOWANCE_SECONDS = 5.0
_SECONDS_A_REQUEST = 1.0
_LEAST_BYTES_A_SECOND = 50_000
_PAUSE_SECONDS = 0.4  # before a busy server is asked again
_MOST_PART_BYTES = 16 << 20

R = TypeVar("R")
Tally = Callable[[int], None]
"""Told of bytes as they arrive."""


class Timeouts:
    def __init__(self) -> None:
        self.is_spent = False
        self._spare = _ALLOWANCE_SECONDS
        self._uploads = threading.Condition()
        self._window, self._under_way, self._sent = LEAST_PART_BYTES, 0, 0  # in bytes

    def wait(self, request: Callable[[Tally], R], size: int = 0) -> R:
        """The result of a request that sends `size` bytes. Raises RemoteError if it is too late."""
        spare = self._spare
        due = time.monotonic() + _SECONDS_A_REQUEST + size / _LEAST_BYTES_A_SECOND
        result: Future[R] = Future()
        has_moved = False
        fault = RemoteError("is too slow to answer", "Check the server and the network")

        def tally(count: int) -> None:
            nonlocal due, has_moved
            has_moved = True
            due = min(due + count / _LEAST_BYTES_A_SECOND, time.monotonic() + _SECONDS_A_REQUEST)

        def run() -> None:
            nonlocal fault
            while not (result.done() or self.is_spent):
                try:
                    result.set_result(request(tally))
                except BaseException as error:
                    # The same bytes would earn more time at every attempt.
                    if isinstance(error, BusyError) and not has_moved:
                        fault = error
                        time.sleep(_PAUSE_SECONDS)
                    else:
                        result.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        while not wait([result], timeout=0.1).done:
            if self.is_spent or time.monotonic() > due + spare:
                self.is_spent = True
                raise fault
        # Requests that were late side by side have cost the run that time only once.
        self._spare = min(self._spare, spare - (time.monotonic() - due))
        return result.result()

    def send(self, size: int, send_part: Callable[[int, int], None]) -> None:
        """Upload `size` bytes, by calls with the start and the end of each part in turn."""
        start = 0
        while start < size:
            with self._room_for(size - start) as count:
                self._send_part(send_part, start, start + count)
            start += count

    def _send_part(self, send_part: Callable[[int, int], None], start: int, end: int) -> None:
        self.wait(lambda _: send_part(start, end), min(end - start, LEAST_PART_BYTES))

    @contextmanager
    def _room_for(self, most: int) -> Iterator[int]:
        """The size of the next part, once it may go. Its speed sets the size of later ones."""
        with self._uploads:
            self._uploads.wait_for(
                lambda: min(most, self._window) <= self._window - self._under_way
            )
            count, sent, began = min(most, self._window), self._sent, time.monotonic()
            self._under_way += count
        try:
            yield count
        finally:
            with self._uploads:
                self._under_way -= count
                self._sent += count
                seconds = time.monotonic() - began
                # It at most doubles, as a throttled line lets a first burst through.
                rate = int((self._sent - sent) / max(seconds, 0.5))
                window = max(rate, self._window if seconds < 1 else LEAST_PART_BYTES)
                self._window = min(window, _MOST_PART_BYTES)
                self._uploads.notify_all()
