"""What the watch loop knows, shared with the threads that serve it.

It holds one immutable snapshot. A reader waits for the next and works out what differs, so
a slow reader skips states instead of making them queue up.
"""

import threading
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from packrat_tasks.bake.result import Outcome
from packrat_tasks.bake.scan import Edit
from packrat_tasks.base.errors import Problem
from packrat_tasks.model.art import Source
from packrat_tasks.model.atlas import AtlasStats
from packrat_tasks.model.settings import AtlasId, Job


def shown_names(atlases: Iterable[AtlasId]) -> dict[AtlasId, str]:
    """Each atlas's own name, but `CONFIG:NAME` where an earlier config has one of that name."""
    owners: dict[str, str] = {}
    return {
        (config, name): name if owners.setdefault(name, config) == config else f"{config}:{name}"
        for config, name in atlases
    }


class Baked(NamedTuple):
    """An atlas whose files are all in place. While it fails, this is its last good state."""

    job: Job
    files: Mapping[str, str]  # each output's hash by its path, the manifest included
    stats: AtlasStats
    sources: list[Source] | None  # for `partial.describe`; None if baked with other settings
    lock: str | None  # the text of the layout lock that goes with the sources
    outcome: Outcome
    reasons: Sequence[str]
    edits: Sequence[Edit]
    seconds: float
    finished: float  # seconds since the epoch


class Fault(NamedTuple):
    """An error or a warning. `atlas` is None for one of the config or of the user's own task."""

    atlas: str | None
    problem: Problem


class Snapshot(NamedTuple):
    """Atlases go by their `shown_names`."""

    atlases: Mapping[str, Baked] = {}
    errors: tuple[Fault, ...] = ()
    warnings: tuple[Fault, ...] = ()
    building: bool = False
    standing_by: bool = False  # The files on disk are another run's.


class PreviewState:
    def __init__(self) -> None:
        self._snapshot = Snapshot(building=True)
        self._changed = threading.Condition()

    @property
    def snapshot(self) -> Snapshot:
        return self._snapshot

    def post(self, snapshot: Snapshot) -> None:
        with self._changed:
            if snapshot != self._snapshot:
                self._snapshot = snapshot
                self._changed.notify_all()

    def wait(self, seen: Snapshot, timeout: float, left: threading.Event) -> Snapshot:
        """The first snapshot other than `seen`. That itself after the timeout or a dismissal."""
        with self._changed:
            self._changed.wait_for(lambda: self._snapshot is not seen or left.is_set(), timeout)
            return self._snapshot

    def dismiss(self, left: threading.Event) -> None:
        """End the wait of the reader that gave this event."""
        with self._changed:
            left.set()
            self._changed.notify_all()
