"""The watcher's state, shared with the server's threads.

It is one immutable snapshot at a time. A reader waits for the next and works out what differs, so a
slow reader skips states instead of making them queue up.
"""

import threading
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from packrat_tasks.bake.result import Outcome
from packrat_tasks.bake.scan import Edit
from packrat_tasks.base.errors import Problem
from packrat_tasks.model.art import Sources
from packrat_tasks.model.atlas import AtlasStats
from packrat_tasks.model.settings import Job


class AtlasState(NamedTuple):
    """An atlas whose files are all in place. For a failing atlas, this is its last good bake."""

    job: Job
    files: Mapping[str, str]  # each output's hash by its path, the manifest included
    stats: AtlasStats
    sources: Sources | None  # for `partial.describe`; None if baked with other settings
    lock: str | None  # the text of the layout lock that goes with the sources
    outcome: Outcome  # "failed" if the files are older than the watcher, which could not bake
    reasons: Sequence[str]
    edits: Sequence[Edit]
    seconds: float
    finished: float  # seconds since the epoch


class AtlasProblem(NamedTuple):
    """An error or a warning. `atlas` is None if it is about the config or a user's task."""

    atlas: str | None
    problem: Problem


class Snapshot(NamedTuple):
    """Atlases are named as in `shown_names`."""

    atlases: Mapping[str, AtlasState] = {}
    errors: tuple[AtlasProblem, ...] = ()
    warnings: tuple[AtlasProblem, ...] = ()
    building: bool = False
    standing_by: bool = False  # The files on disk are another run's.


class PreviewState:
    def __init__(self) -> None:
        self._snapshot = Snapshot(building=True)
        self._changed = threading.Condition()

    @property
    def snapshot(self) -> Snapshot:
        return self._snapshot

    def publish(self, snapshot: Snapshot) -> None:
        with self._changed:
            if snapshot != self._snapshot:
                self._snapshot = snapshot
                self._changed.notify_all()

    def wait(self, seen: Snapshot, timeout: float, disconnected: threading.Event) -> Snapshot:
        """Wait for a snapshot other than `seen`. Returns `seen` on a timeout or a disconnect."""
        with self._changed:
            self._changed.wait_for(
                lambda: self._snapshot is not seen or disconnected.is_set(), timeout
            )
            return self._snapshot

    def disconnect(self, disconnected: threading.Event) -> None:
        """Wake the reader that is waiting with this event."""
        with self._changed:
            disconnected.set()
            self._changed.notify_all()
