"""Leaving another run's finished build alone until the next save.

`RELEASE=1 doit && vite build` must ship what that doit made. So while the outputs are another
run's, the watcher runs no task at all. A save ends the standby only if it came after that run read
the file.
"""

import os
from collections.abc import Iterable

from packrat_tasks.bake.scan import Scan
from packrat_tasks.base.errors import Problem
from packrat_tasks.base.names import joined
from packrat_tasks.model.settings import Job
from packrat_tasks.outputs.layout_lock import lock_path
from packrat_tasks.watch.other_builds import OutputChanges, outputs_of
from packrat_tasks.watch.session import Session
from packrat_tasks.watch.stamps import Stamps, changed_at, files_of

_NOTICE = Problem(
    "watch",
    "another run has changed the outputs, so the watcher has paused",
    "Save a watched file to resume",
)

Contents = dict[str, object]
"""By full path, something that changes when the file does."""


class Standby:
    def __init__(self, session: Session) -> None:
        self.is_on = False
        self._session, self._results = session, session.results
        self._last_contents: Contents = {}

    def update(self) -> bool:
        """Check the outputs and the inputs, and return whether the watcher must stay paused."""
        changes = self._output_changes()
        if not (self.is_on or changes.foreign_at):
            return False
        if not self.is_on:
            self._last_contents = _art((r.job, r.scan) for r in self._results.latest.values())
        now = self._contents()
        while (later := self._output_changes(changes)) != changes:
            changes, now = later, self._contents()
        if self._session.other_runs.has_started():  # It may have written some of those files.
            self.is_on = True
            return True
        saves, self._last_contents = self._saves(now), now
        other_builds = self._session.other_builds
        damaged = other_builds.has_new_damage() or changes.damaged
        if saves or (damaged and not changes.foreign_at):
            other_builds.foreign.clear()
        self.is_on = bool(other_builds.foreign)
        self._session.require_run()
        self._results.set_standby_reason(_NOTICE if self.is_on else None)
        return self.is_on

    def _output_changes(self, earlier: OutputChanges = OutputChanges()) -> OutputChanges:  # noqa: B008
        """Classify the manifests that have changed, and add that to the earlier findings."""
        session = self._session
        if not (changed := session.other_builds.changed(session.plans)):
            return earlier
        session.reload_if_edited()  # The other run may just have read a newer config.
        later = session.other_builds.classify(changed, session.plans, session.git.head_moved_since)
        return OutputChanges(*map(max, earlier, later))  # type: ignore[arg-type]

    def _saves(self, now: Contents) -> set[str]:
        """The files that were saved since the last call, and after the other run read them."""
        session, before = self._session, self._last_contents
        changed = {p for p in before.keys() | now.keys() if before.get(p) != now.get(p)}
        read: dict[str, float] = {}
        baked = ((result.job, result.scan) for result in self._results.latest.values())
        for job, scan in (*baked, *session.standby_scans.values()):
            scanned = session.other_runs.scanned_at(outputs_of(job).manifest)
            read |= {path: min(scanned, read.get(path, scanned)) for path in _art([(job, scan)])}
            if scan.lock is not None:  # The bake itself writes it.
                read[os.path.normpath(lock_path(job))] = session.other_runs.last.ended
        outputs = tuple(os.path.join(plan.workspace.output, "") for plan in session.plans)
        saves = {p for p in changed - session.targets if p in read or not p.startswith(outputs)}

        def is_after_read(path: str) -> bool:
            read_at = read.get(path) or session.other_runs.read_at(path)
            if path not in now and path not in read:  # created and deleted during the standby
                read_at = session.other_runs.last.ended
            return changed_at(path) > max(read_at, session.other_builds.last_unrecorded_write)

        return set(filter(is_after_read, saves))

    def _contents(self) -> Contents:
        session = self._session
        session.reload_if_edited()
        session.scan_for_standby()
        files = Stamps(file for path in session.input_files() for file in files_of(path))
        return {**files.paths, **_art(session.standby_scans.values())}


def _art(scans: Iterable[tuple[Job, Scan]]) -> Contents:
    contents: Contents = {}
    for job, scan in scans:
        root = job.workspace.root
        contents |= {os.path.normpath(joined(root, s.path)): s.digest for s in scan.sources}
        if scan.lock is not None:
            contents[os.path.normpath(lock_path(job))] = scan.lock
    return contents
