"""How long a run waits for its remote.

A request may take a second, and longer while bytes keep moving. Lateness beyond that comes out of
one allowance for the whole run. The clock is our own because a library's timeouts miss a server
that trickles, a search for credentials and a network drive that hangs.
"""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from packrat_tasks.store.remote.shelves import RemoteError

_ALLOWANCE_SECONDS = 5.0
_SECONDS_A_REQUEST = 1.0
_LEAST_BYTES_A_SECOND = 50_000

R = TypeVar("R")
Tally = Callable[[int], None]
"""Told of bytes as they arrive."""


class Patience:
    def __init__(self) -> None:
        self.is_spent = False
        self._spare = _ALLOWANCE_SECONDS

    def wait(self, request: Callable[[Tally], R], size: int = 0) -> R:
        """The result of a request that sends `size` bytes. Raises RemoteError if it is too late."""
        spare = self._spare
        due = time.monotonic() + _SECONDS_A_REQUEST + size / _LEAST_BYTES_A_SECOND
        result: Future[R] = Future()

        def tally(count: int) -> None:
            nonlocal due
            due = min(due + count / _LEAST_BYTES_A_SECOND, time.monotonic() + _SECONDS_A_REQUEST)

        def run() -> None:
            try:
                result.set_result(request(tally))
            except BaseException as error:
                result.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        while not wait([result], timeout=0.1).done:
            if self.is_spent or time.monotonic() > due + spare:
                self.is_spent = True
                raise RemoteError("is too slow to answer", "Check the server and the network")
        # Requests that were late side by side have cost the run that time only once.
        self._spare = min(self._spare, spare - (time.monotonic() - due))
        return result.result()
