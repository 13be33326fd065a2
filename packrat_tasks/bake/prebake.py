"""Preparing small atlases in helper processes, ahead of their turn.

Most of a small atlas's work holds the interpreter lock, so only processes can spread many of them
over the cores. Nothing rests on it: each atlas is still looked at, and written, in its turn.
"""

from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from packrat_tasks.bake.products import keep
from packrat_tasks.bake.run import Prepared, prepare
from packrat_tasks.bake.scan import Scan, scan
from packrat_tasks.bake.shards import weight
from packrat_tasks.base.errors import PackratError, StaleScanError
from packrat_tasks.cache.prune import bounded_cache
from packrat_tasks.cache.store import Cache
from packrat_tasks.model.settings import Job
from packrat_tasks.parallel.processes import Helpers
from packrat_tasks.parallel.threads import Threads, result_of
from packrat_tasks.parallel.workers import Workers

_MOST_WEIGHT = 4_000_000  # A heavier atlas keeps the cores busy by itself, in less memory.


class HeadStart(NamedTuple):
    hashed: frozenset[str] = frozenset()
    prepared: Prepared | None = None


class Ahead:
    """What a helper fails to do is left for the atlas's turn, where Ctrl-C can stop it."""

    def __init__(self, jobs: Sequence[Job], workers: int, *, always: bool) -> None:
        self._helpers, self._threads = Helpers(), Threads(workers)
        self._work = partial(self._helpers.attempt, _head_start, always)
        self._most_begun = 2 * workers + 1
        self._coming = {job.recipe.name: job for job in jobs}
        self._begun: dict[str, tuple[Job, Future[tuple[HeadStart] | None]]] = {}

    def take(self, atlas: str) -> HeadStart:
        """Wait for what is being done for an atlas, if anything is."""
        while self._coming and (atlas in self._coming or len(self._begun) < self._most_begun):
            job = self._coming.pop(name := next(iter(self._coming)))
            self._begun[name] = job, self._threads.submit(self._work, job)
        if atlas not in self._begun:
            return HeadStart()
        job, future = self._begun[atlas]
        (start,) = result_of(future) or (HeadStart(),)
        del self._begun[atlas]
        if start.prepared:
            _keep_again(job, start.prepared)
        return start

    def close(self) -> None:
        """Give up what has not been taken, as after a failure or Ctrl-C."""
        with self._helpers:
            self._threads.close()
        for job, _ in list(self._begun.values())[:1]:
            with bounded_cache(job):  # No bake will prune what the helpers added.
                pass


def _keep_again(job: Job, prepared: Prepared) -> None:
    """The bakes in between may have pruned the product, without which it cannot be shared."""
    with Cache(job.workspace) as cache:
        if not cache.holds_all([key := prepared.report.status.key]):
            keep(cache, key, prepared.product)


def _head_start(always: bool, job: Job) -> HeadStart:
    status = scan(job)
    with suppress(PackratError, StaleScanError):  # Its own bake will meet these again.
        if _is_worth_preparing(job, status, always):
            prepared = prepare(job, status, Workers(1), always=always)
            return HeadStart(frozenset(status.hashed), prepared)
    return HeadStart(frozenset(status.hashed))


def _is_worth_preparing(job: Job, status: Scan, always: bool) -> bool:
    if status.problems or not (status.reasons or always):
        return False
    with Cache(job.workspace, trusted=not always) as cache:
        if cache.get(status.key):  # Restoring is less work than passing the files on.
            return False
    return weight(job, (source.path for source in status.sources)) <= _MOST_WEIGHT
