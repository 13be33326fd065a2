"""Plain doit runs beside the watcher: whether one is in progress, and what the last one read."""

import os

from packrat_tasks.base.errors import Problem
from packrat_tasks.tasks.run_locks import RunLocks, RunRecord
from packrat_tasks.watch.dodo import Dodo
from packrat_tasks.watch.stamps import changed_at

_CLOCK_TICK = 0.02  # seconds by which a file's timestamp may lag


class OtherRuns:
    def __init__(self, dodo: Dodo) -> None:
        self.last = RunRecord()
        self._dodo = dodo
        self._held: RunLocks | None = None

    @property
    def _locks(self) -> RunLocks:
        return RunLocks(self._dodo.folder)

    def checkpoint(self) -> None:
        """Call this before a scan, so that `has_started` can compare."""
        self.last = self._locks.last_record()

    def wait_reason(self) -> Problem | None:
        """The run to wait for, if there is one."""
        if not self._locks.run.is_held():
            return None
        cause = "another run has not finished baking, so the watcher is waiting"
        return Problem("doit", cause, "Let it finish, or stop it")

    def has_started(self) -> bool:
        """Whether a run is in progress, or one has finished since `checkpoint`."""
        return bool(self.wait_reason()) or self._locks.last_record() != self.last

    def make_lock_folder(self) -> None:
        """A run whose cache is elsewhere takes its lock only if this folder already exists."""
        if not os.path.isdir(self._locks.folder):
            self._locks.make_folder()

    def begin_task(self) -> None:
        """Make a run that starts now wait, as the task may write the art that it bakes."""
        self._held = self._locks
        self._held.watcher.hold()

    def end_task(self) -> None:
        if self._held:
            self._held.watcher.release()

    def read_at(self, path: str) -> float:
        """When the last run read a file or, if it did not, when it began."""
        while path not in self.last.read and path != os.path.dirname(path):
            path = os.path.dirname(path)  # A task may watch a folder.
        return self.last.read.get(path, self.last.began)

    def scanned_at(self, manifest: str) -> float:
        """When the last run scanned an atlas. For a late atlas, that is when it was written."""
        manifest = os.path.normpath(manifest)
        written = min(changed_at(manifest), self.last.ended) if os.path.exists(manifest) else 0.0
        return self.last.read.get(manifest, max(self.last.began, written))

    def has_generated(self, art: str, manifest: str) -> bool:
        """Whether the art changed while the last run's tasks were running, before its atlas."""
        is_in_run = self.last.began - _CLOCK_TICK <= changed_at(art) <= self.scanned_at(manifest)
        return self.last.ran_user_tasks and is_in_run
