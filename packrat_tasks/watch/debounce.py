"""Grouping file events until saving has finished.

One finished save is passed on almost at once. The more likely it is that further events will
follow, the longer the wait for them.
"""

import sys
import threading
import time
from typing import Literal

from packrat_tasks.model.settings import AtlasId
from packrat_tasks.watch.subscriptions import Affected, file_events

State = Literal["open", "saved", "gone"]

HAS_CLOSE_EVENTS = sys.platform == "linux"
LONGEST_WAIT = 30.0  # so that a file which keeps changing cannot delay the others for ever

_QUIET_AFTER_A_SAVE = 0.005 if HAS_CLOSE_EVENTS else 0.05
_QUIET_IF_UNSURE = 0.1  # a second file, or one that an editor may be about to put back
_QUIET_IN_A_BURST = 0.3  # grows with the burst; gaps in a git checkout reach a third of this
_QUIET_WHILE_OPEN = 1.0
_FILES_IN_A_BURST = 3


class Debouncer:
    """The observer's threads call `put`, and the loop calls `take`."""

    def __init__(self) -> None:
        self._arrived = threading.Condition()
        self._affected: set[Affected] = set()
        self._files: dict[str, State] = {}
        self._latest = 0.0

    def put(self, affected: set[Affected], path: str = "", state: State | None = None) -> None:
        """Record what an event affects and, if it shows that, how far a file's save has got."""
        with self._arrived:
            self._affected |= affected
            if state is None:
                self._files.pop(path, None)
            else:
                self._files[path] = state
            self._latest = time.monotonic()
            self._arrived.notify()

    def take(self, timeout: float) -> set[Affected]:
        """Wait until events stop, and return what they affect. Empty if none comes in time."""
        with self._arrived:
            if not self._arrived.wait_for(lambda: self._affected, timeout):
                return set()
            deadline = time.monotonic() + LONGEST_WAIT
            while (left := min(self._latest + self._quiet_time(), deadline) - time.monotonic()) > 0:
                self._arrived.wait(left)
            affected, self._affected, self._files = self._affected, set(), {}
            return affected

    def has_save(self, atlas: AtlasId, *, since: float) -> bool:
        """Whether an event has come `since` then, and a finished save of this atlas is waiting."""
        with self._arrived:
            if self._latest < since or time.monotonic() < self._latest + self._quiet_time():
                return False
            targets = {event.target for event in file_events(self._affected) if event.path}
            return atlas in self._affected or atlas in targets

    def _quiet_time(self) -> float:
        if len(self._files) >= _FILES_IN_A_BURST:
            return min(_QUIET_IN_A_BURST + len(self._files) / 1000, _QUIET_WHILE_OPEN)
        if "open" in self._files.values():
            return _QUIET_WHILE_OPEN
        if len(self._files) > 1 or "gone" in self._files.values():
            return _QUIET_IF_UNSURE
        return _QUIET_AFTER_A_SAVE
