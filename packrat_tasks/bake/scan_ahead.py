"""Scanning atlases together, ahead of their turn, in a run that finds one after another current.

That takes fewer connections to the cache and, on Linux, all the cores. It changes nothing on disk,
and stops at the first atlas that needs more than a look at its timestamps.
"""

import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from itertools import chain, takewhile

from packrat_tasks.bake.scan import Scan, scan_atlas
from packrat_tasks.cache.store import Cache
from packrat_tasks.model.settings import AtlasId, Job
from packrat_tasks.parallel.workers import workers_for

_ATLASES_AT_A_TIME = 256
_ATLASES_PER_CONNECTION = 4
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
        with closing(
            _in_groups(jobs[:_ATLASES_AT_A_TIME], workers_for(job.workspace).count)
        ) as each:
            found = zip(jobs, takewhile(bool, chain.from_iterable(each)), strict=False)
            self._scans = {later.id: (later, scan) for later, scan in found if scan}
        if len(self._scans) < _ATLASES_AT_A_TIME:
            self._enough *= 2

    def drop(self) -> None:
        if self._scans:
            self._enough *= 2
        self._scans, self._in_a_row = {}, 0


def _in_groups(jobs: Sequence[Job], cores: int) -> Generator[list[Scan | None], None, None]:
    size = _ATLASES_PER_CONNECTION
    groups = [jobs[start : start + size] for start in range(0, len(jobs), size)]
    if (count := min(cores, len(jobs) // _ATLASES_WORTH_A_FORK)) > 1:
        from packrat_tasks.parallel.fork_map import map_in_forks
        from packrat_tasks.parallel.forks import can_fork

        if can_fork():
            return map_in_forks(_while_current, groups, count)
    return (_while_current(group) for group in groups)


def _while_current(jobs: Sequence[Job]) -> list[Scan | None]:
    """The scans, up to a None for the first atlas that is stale or has new hashes to save."""
    cache, scans = Cache(jobs[0].workspace), list[Scan | None]()
    with closing(cache.database):
        for job in jobs:
            scan = scan_atlas(job, cache)
            if scan.reasons or scan.hashed or cache.has_new_values:
                return [*scans, None]
            scans.append(scan)
    return scans
