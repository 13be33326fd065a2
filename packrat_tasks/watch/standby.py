"""Leaving another run's finished build alone, until the next save.

`RELEASE=1 doit && vite build` must ship what that doit made. So while the outputs are another
run's, the watcher runs no task at all. A save counts only if that run had read the file by then.
"""

import os
from collections.abc import Iterable

from packrat_tasks.bake.scan import Scan
from packrat_tasks.base.errors import Problem
from packrat_tasks.base.names import joined
from packrat_tasks.model.settings import Job
from packrat_tasks.outputs.layout_lock import lock_path
from packrat_tasks.watch.other_builds import Verdict, jobs_of, slot_of
from packrat_tasks.watch.results import Results
from packrat_tasks.watch.session import Session
from packrat_tasks.watch.stamps import Stamps, changed_at, files_of

_NOTICE = Problem(
    "watch",
    "another run has changed the outputs, and they are left as it made them",
    "The watcher bakes its own again at the next save",
)

Contents = dict[str, object]
"""By full path, something that changes when the file does."""


class Standby:
    def __init__(self, session: Session, ledger: Results) -> None:
        self.is_on = False
        self._session, self._ledger = session, ledger
        self._seen: Contents = {}

    def holds(self) -> bool:
        """Look at the outputs, and say whether the watcher must keep still."""
        verdict = self._survey()
        if not (self.is_on or verdict.finished):
            return False
        if not self.is_on:
            self._seen = _art((r.job, r.scan) for r in self._ledger.reports.values())
        now = self._contents()
        while (later := self._survey(verdict)) != verdict:
            verdict, now = later, self._contents()
        if self._session.others.has_come():  # It may have written some of that.
            self.is_on = True
            return True
        saves, self._seen = self._saves(now), now
        builds = self._session.builds
        harmed = builds.has_new_damage() or verdict.damaged
        if saves or (harmed and not verdict.finished):
            builds.foreign.clear()
        self.is_on = bool(builds.foreign)
        self._session.owe_a_run()
        self._ledger.stand_by(_NOTICE if self.is_on else None)
        return self.is_on

    def _survey(self, earlier: Verdict = Verdict()) -> Verdict:  # noqa: B008
        session = self._session
        if not (changed := session.builds.changed(session.plans)):
            return earlier
        session.reload_if_edited()  # The other run may just have read a newer config.
        verdict = session.builds.judge(changed, session.plans, session.git.has_moved_since)
        return Verdict(*map(max, earlier, verdict))  # type: ignore[arg-type]

    def _saves(self, now: Contents) -> set[str]:
        """The files that were saved since the last call, and after the other run read them."""
        session, before = self._session, self._seen
        changed = {p for p in before.keys() | now.keys() if before.get(p) != now.get(p)}
        read: dict[str, float] = {}
        baked = ((report.job, report.scan) for report in self._ledger.reports.values())
        for job, status in (*baked, *session.unbaked.values()):
            looked = session.others.looked_at(slot_of(job).manifest)
            read |= {path: min(looked, read.get(path, looked)) for path in _art([(job, status)])}
            if status.lock is not None:  # The bake itself writes it.
                read[os.path.normpath(lock_path(job))] = session.others.last.ended
        outputs = tuple(os.path.join(plan.workspace.output, "") for plan in session.plans)
        saves = {p for p in changed - session.targets if p in read or not p.startswith(outputs)}

        def is_unseen(path: str) -> bool:
            seen = read.get(path) or session.others.read_at(path)
            if path not in now and path not in read:  # It came and went during the standby.
                seen = session.others.last.ended
            return changed_at(path) > max(seen, session.builds.last_unnoted_write)

        return set(filter(is_unseen, saves))

    def _contents(self) -> Contents:
        session = self._session
        session.reload_if_edited()
        session.show({job.id: (job, session.builder.scan(job)) for job in jobs_of(session.plans)})
        files = Stamps(file for path in session.files() for file in files_of(path))
        return {**files.paths, **_art(session.unbaked.values())}


def _art(looks: Iterable[tuple[Job, Scan]]) -> Contents:
    contents: Contents = {}
    for job, status in looks:
        root = job.workspace.root
        contents |= {os.path.normpath(joined(root, s.path)): s.digest for s in status.sources}
        if status.lock is not None:
            contents[os.path.normpath(lock_path(job))] = status.lock
    return contents
