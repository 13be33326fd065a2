"""Plain runs of doit beside the watcher: whether one is under way, and what the last one read."""

import os

from packrat_tasks.base.errors import Problem
from packrat_tasks.tasks.run_locks import RunLocks, RunRecord
from packrat_tasks.watch.dodo import Dodo
from packrat_tasks.watch.stamps import changed_at

_CLOCK_TICK = 0.02  # by which a file's time may lag


class Others:
    def __init__(self, dodo: Dodo) -> None:
        self.last = RunRecord()
        self._dodo = dodo
        self._busy: RunLocks | None = None

    @property
    def _presence(self) -> RunLocks:
        return RunLocks(self._dodo.folder)

    def note(self) -> None:
        """Call this before a look, for `has_come`."""
        self.last = self._presence.last_record()

    def run(self) -> Problem | None:
        """What there is to wait for, if anything."""
        if not self._presence.run.is_held():
            return None
        cause = "another run has yet to bake its atlases, and the watcher waits for it"
        return Problem("doit", cause, "Let it finish, or stop it")

    def has_come(self) -> bool:
        """Whether a run is under way, or has come and gone since `note`."""
        return bool(self.run()) or self._presence.last_record() != self.last

    def invite(self) -> None:
        """A run whose cache is elsewhere shows itself only if the folder for that is there."""
        if not os.path.isdir(self._presence.folder):
            self._presence.make_folder()

    def begin_task(self) -> None:
        """Have a run that starts now wait, as the task may write the art that it bakes."""
        self._busy = self._presence
        self._busy.watcher.hold()

    def end_task(self) -> None:
        if self._busy:
            self._busy.watcher.release()

    def read_at(self, path: str) -> float:
        """When the last run read a file or, if it did not, when it began."""
        while path not in self.last.read and path != os.path.dirname(path):
            path = os.path.dirname(path)  # A task may watch a folder.
        return self.last.read.get(path, self.last.began)

    def looked_at(self, manifest: str) -> float:
        """The same for an atlas's art. One that appeared during the run had no task of its own."""
        manifest = os.path.normpath(manifest)
        written = min(changed_at(manifest), self.last.ended) if os.path.exists(manifest) else 0.0
        return self.last.read.get(manifest, max(self.last.began, written))

    def has_made(self, art: str, manifest: str) -> bool:
        """Whether art changed while the last run's tasks led up to its atlas."""
        is_meanwhile = self.last.began - _CLOCK_TICK <= changed_at(art) <= self.looked_at(manifest)
        return self.last.ran_user_tasks and is_meanwhile
