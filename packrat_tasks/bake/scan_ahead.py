"""Scanning atlases together, ahead of their turn, in a run that finds one after another current.

That takes one connection to the cache and, on Linux, all the cores. It changes nothing on disk,
and stops at the first atlas that needs more than a look at its timestamps.
"""

import time
from collections.abc import Callable, Sequence
from contextlib import closing
from itertools import takewhile

from packrat_tasks.bake.scan import Scan, scan_atlas
from packrat_tasks.cache.store import Cache
from packrat_tasks.model.settings import AtlasId, Job
from packrat_tasks.parallel.workers import workers_for

_ATLASES_AT_A_TIME = 256
_ATLASES_WORTH_A_FORK = 12


class ScanAhead:
    """For one run. Its owner must call `drop` around any task that could change a file."""

    def __init__(self) -> None:
        self._scans: dict[AtlasId, tuple[Job, Scan]] = {}
        self._began, self._in_a_row = 0.0, 0
        self._enough = 2  # current atlases in a row; doubled by each try that is cut short

    def read_at(self) -> float:
        """The earliest moment at which the next atlas's files can have been looked at."""
        return self._began if self._scans else time.time()

    def take(self, job: Job) -> Scan | None:
        scanned, scan = self._scans.pop(job.id, (None, None))
        return scan if scanned == job else None

    def found_current(self, job: Job, scan: Scan, upcoming: Callable[[], list[Job]]) -> None:
        self._in_a_row = 0 if scan.hashed else self._in_a_row + 1
        if self._scans or self._in_a_row < self._enough:
            return
        jobs = [later for later in upcoming() if later.workspace == job.workspace]
        self._began, self._in_a_row = time.time(), 0
        current = zip(jobs, _while_current(jobs[:_ATLASES_AT_A_TIME]), strict=False)
        self._scans = {later.id: (later, found) for later, found in current}
        if len(self._scans) < _ATLASES_AT_A_TIME:
            self._enough *= 2

    def drop(self) -> None:
        if self._scans:
            self._enough *= 2
        self._scans, self._in_a_row = {}, 0


def _while_current(jobs: Sequence[Job]) -> list[Scan]:
    """The scans before that of the first atlas which is stale, or has new hashes to save."""
    if not jobs:
        return []
    cache = Cache(jobs[0].workspace)  # It connects on first use, which comes after any fork.

    def if_current(job: Job) -> Scan | None:
        scan = scan_atlas(job, cache)
        return None if scan.reasons or scan.hashed or cache.has_new_values else scan

    scans = (if_current(job) for job in jobs)
    count = min(workers_for(jobs[0].workspace).count, len(jobs) // _ATLASES_WORTH_A_FORK)
    if count > 1:
        from packrat_tasks.parallel.fork_map import map_in_forks
        from packrat_tasks.parallel.forks import can_fork

        scans = map_in_forks(if_current, jobs, count) if can_fork() else scans
    with closing(cache.database), closing(scans):
        return list(filter(None, takewhile(bool, scans)))
