"""Preparing small atlases in helper processes, ahead of their turn.

Most of a small atlas's work holds the interpreter lock, so only processes can spread many of them
over the cores. Nothing rests on it: each atlas is still looked at, and written, in its turn.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from packrat_tasks.bake import Prepared, prepare
from packrat_tasks.errors import PackratError, StaleLookError
from packrat_tasks.model import Job
from packrat_tasks.shards import weight
from packrat_tasks.status import look
from packrat_tasks.workers import Workers

_MOST_WEIGHT = 4_000_000  # A heavier atlas keeps the cores busy by itself, in less memory.


class HeadStart(NamedTuple):
    hashed: frozenset[str] = frozenset()
    prepared: Prepared | None = None


class Ahead:
    def __init__(self, jobs: Sequence[Job], workers: int, *, always: bool) -> None:
        work = partial(_head_start, always)
        self._results = Workers(workers, singly=True).map("preparing", work, jobs, "processes")
        self._coming = dict.fromkeys(job.recipe.name for job in jobs)
        self._early: dict[str, HeadStart] = {}

    def take(self, atlas: str) -> HeadStart:
        """Wait for what is being done for an atlas, if anything is."""
        while atlas in self._coming:
            name = next(iter(self._coming))
            del self._coming[name]
            self._early[name] = next(self._results)
        return self._early.pop(atlas, HeadStart())

    def close(self) -> None:
        self._results.close()


def _head_start(always: bool, job: Job) -> HeadStart:
    status = look(job)
    due = (status.reasons or always) and not status.problems
    with suppress(PackratError, StaleLookError):  # Its own bake will meet these again.
        if due and weight(job, (source.path for source in status.sources)) <= _MOST_WEIGHT:
            prepared = prepare(job, status, Workers(1), always=always)
            return HeadStart(frozenset(status.hashed), prepared)
    return HeadStart(frozenset(status.hashed))
