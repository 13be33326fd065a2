"""Gathering file events until the saving is over.

One finished save is passed on almost at once. The less finished things look, the longer the quiet
that is waited for.
"""

import sys
import threading
import time
from typing import Literal

from packrat_tasks.watch.subscriptions import Owner

State = Literal["open", "saved", "gone"]

TELLS_OF_CLOSING = sys.platform == "linux"
LONGEST_WAIT = 30.0  # so that a file which never rests holds up the others no longer

_QUIET_AFTER_A_SAVE = 0.01 if TELLS_OF_CLOSING else 0.05
_QUIET_IF_UNSURE = 0.1  # a second file, or one that an editor may be about to put back
_QUIET_IN_A_BURST = 0.3  # rising with its size; gaps in a git checkout reach a third of this
_QUIET_WHILE_OPEN = 1.0
_FILES_IN_A_BURST = 3


class Debouncer:
    """The observer's threads put, and the loop takes."""

    def __init__(self) -> None:
        self._arrival = threading.Condition()
        self._owners: set[Owner] = set()
        self._files: dict[str, State] = {}
        self._latest = 0.0

    def put(self, owners: set[Owner], path: str = "", state: State | None = None) -> None:
        """Note whom an event concerns, and what it says of a file's saving, if anything."""
        with self._arrival:
            self._owners |= owners
            if state is None:
                self._files.pop(path, None)
            else:
                self._files[path] = state
            self._latest = time.monotonic()
            self._arrival.notify()

    def take(self, timeout: float) -> set[Owner]:
        """Those concerned by the events so far, once it is quiet. Empty after the timeout."""
        with self._arrival:
            if not self._arrival.wait_for(lambda: self._owners, timeout):
                return set()
            deadline = time.monotonic() + LONGEST_WAIT
            while (left := min(self._latest + self._quiet(), deadline) - time.monotonic()) > 0:
                self._arrival.wait(left)
            owners, self._owners, self._files = self._owners, set(), {}
            return owners

    def _quiet(self) -> float:
        if len(self._files) >= _FILES_IN_A_BURST:
            return min(_QUIET_IN_A_BURST + len(self._files) / 1000, _QUIET_WHILE_OPEN)
        if "open" in self._files.values():
            return _QUIET_WHILE_OPEN
        if len(self._files) > 1 or "gone" in self._files.values():
            return _QUIET_IF_UNSURE
        return _QUIET_AFTER_A_SAVE
