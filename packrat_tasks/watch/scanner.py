"""Scanning the atlases that events affect, with as little work as the events allow.

If they name only files that an atlas already has, just those are read, and the rest is taken from
its last scan. Events can be lost, so such an atlas gets a full scan as soon as the watcher is idle.
"""

import os
from collections import defaultdict
from collections.abc import Collection, Mapping

from packrat_tasks.bake.builder import Builder
from packrat_tasks.bake.scan import Scan
from packrat_tasks.base.names import from_disk, relative
from packrat_tasks.model.settings import AtlasId, Job
from packrat_tasks.watch.subscriptions import Affected, Scope, file_events

Scans = dict[AtlasId, Scan]


class Scanner:
    def __init__(self, builder: Builder) -> None:
        self.unconfirmed: set[AtlasId] = set()  # whose last scan relied on events
        self.saved_again: set[str] = set()  # the sources that the last call read alone
        self._builder = builder
        self._last: dict[AtlasId, tuple[Job, Scan]] = {}

    def scan(self, jobs: Mapping[AtlasId, Job], affected: Collection[Affected]) -> Scans:
        """`affected` must cover every event since the last call, unless `forget` came between."""
        named: dict[object, set[str]] = defaultdict(set)
        for event in file_events(affected):
            named[event.target].update([event.path] if event.path else [])
        scans, self.saved_again = {}, set()
        for atlas, job in jobs.items():
            if Scope.EVERYTHING in affected or atlas in affected:
                scans[atlas] = self._builder.scan(job)
                self.unconfirmed.discard(atlas)
            elif atlas in named:
                scans[atlas] = self._after_saves(job, named[atlas])
        for atlas, scan in scans.items():
            self.remember(jobs[atlas], scan)
        self.unconfirmed &= jobs.keys()
        return scans

    def _after_saves(self, job: Job, real_paths: Collection[str]) -> Scan:
        scanned, earlier = self._last.get(job.id, (None, None))
        root = os.path.realpath(job.workspace.root)
        saved = {from_disk(relative(path, root)) for path in real_paths}
        scan = self._builder.scan(job, saved, earlier if scanned == job else None)
        if scan.is_partial:
            self.unconfirmed.add(job.id)
            self.saved_again.update(real_paths)
        return scan

    def remember(self, job: Job, scan: Scan) -> None:
        self._last[job.id] = job, scan

    def forget(self, but: Collection[AtlasId] = ()) -> None:
        self._last = {atlas: last for atlas, last in self._last.items() if atlas in but}
