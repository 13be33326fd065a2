"""Spreading work over cores, and reporting progress.

Results always come back in the order of their inputs, so neither the number of workers nor their
kind ever changes a byte.
"""

import os
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from typing import TYPE_CHECKING, Literal, TypeVar

from packrat_tasks.base.console import Progress
from packrat_tasks.model.settings import Workspace

if TYPE_CHECKING:
    from concurrent.futures import Future

T = TypeVar("T")
R = TypeVar("R")

Mode = Literal["serial", "threads", "processes", "measured", "locked"]
"""Threads suit long calls into Pillow or zlib-ng, which release the interpreter lock; for short
ones they are slower than no thread at all. Processes take a moment to start, and need work that can
be pickled. `measured` starts serially, and turns to threads or processes if the first items show
that it would pay. Where it can, it prefers forks, which pay for less work than either.
`locked` is the same for work that holds the lock, and so never turns to threads.
"""

_BATCHES_PER_WORKER = 8
_LARGEST_BATCH = {"threads": 8, "processes": 64}
_TRIAL_SECONDS = 0.015  # longer than the turn that a busy system gives another process
_ITEM_WORTH_A_THREAD = 0.0004  # seconds
_LIGHTEST_ITEM = 0.00012
_HEAVY_ITEM = 0.005
_WORK_WORTH_A_FORK = 0.012
_WORK_WORTH_PROCESSES = 0.3


def _cores() -> int:
    """The cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def workers_for(
    workspace: Workspace, processes: int = 1, progress: Progress | None = None
) -> "Workers":
    """Under `doit -n` the cores are shared out, rather than all taken by each process."""
    return Workers(workspace.jobs or max(1, _cores() // processes), progress)


class Workers:
    def __init__(self, count: int, progress: Progress | None = None) -> None:
        self.count, self._progress = count, progress

    def map(
        self, stage: str, work: Callable[[T], R], items: Sequence[T], mode: Mode = "threads"
    ) -> Generator[R, None, None]:
        """Yield `work(item)` for each item, working only a little ahead of the caller."""
        if mode == "serial" or min(self.count, len(items)) < 2:
            results = (work(item) for item in items)
        elif mode in ("measured", "locked"):
            results = self._measured(work, items, mode == "locked")
        else:
            results = self._spread(work, items, mode)
        with closing(results):
            for done, result in enumerate(results, 1):
                self.report(stage, done, len(items))
                yield result

    def report(self, stage: str, done: int, total: int) -> None:
        if self._progress:
            self._progress(stage, done, total)

    def _measured(
        self, work: Callable[[T], R], items: Sequence[T], is_locked: bool
    ) -> Generator[R, None, None]:
        if in_forks := self._in_forks(work, items, _LIGHTEST_ITEM):
            return (yield from in_forks)
        yield work(items[0])  # which may pay for imports
        spent = 0.0
        for timed in range(1, len(items)):
            start = time.perf_counter()
            result = work(items[timed])
            spent += time.perf_counter() - start
            yield result
            each, left = spent / timed, len(items) - timed - 1
            if spent > _TRIAL_SECONDS and left > 1:
                suits_forks = is_locked or each < _HEAVY_ITEM
                if suits_forks and (in_forks := self._in_forks(work, items[-left:], each)):
                    return (yield from in_forks)
                if each > _ITEM_WORTH_A_THREAD and not is_locked:
                    return (yield from self._spread(work, items[-left:], "threads"))
                if each * left > _WORK_WORTH_PROCESSES:
                    return (yield from self._spread(work, items[-left:], "processes"))
        return None

    def _in_forks(
        self, work: Callable[[T], R], items: Sequence[T], each: float
    ) -> Generator[R, None, None] | None:
        """None if forking is unsafe, or would not pay for items of `each` seconds."""
        count = min(self.count, int(each * len(items) / _WORK_WORTH_A_FORK))
        if count < 2:
            return None
        from packrat_tasks.parallel.fork_map import map_in_forks
        from packrat_tasks.parallel.forks import can_fork

        return map_in_forks(work, items, count) if can_fork() else None

    def _spread(
        self, work: Callable[[T], R], items: Sequence[T], mode: Mode
    ) -> Generator[R, None, None]:
        from packrat_tasks.parallel.threads import Threads, result_of

        # Light items go in batches, which saves time. Heavy ones go singly, to be shared evenly.
        longest = max(
            1, min(_LARGEST_BATCH[mode], len(items) // (self.count * _BATCHES_PER_WORKER))
        )
        start, length = 0, longest if mode == "processes" else 1
        pending: deque[Future[tuple[list[R], float]]] = deque()
        with ExitStack() as stack:
            work_on: Callable[..., tuple[list[R], float]] = _work_on
            if mode == "processes":
                from packrat_tasks.parallel.processes import Helpers

                work_on = partial(stack.enter_context(Helpers()).call, _work_on)
            threads = stack.enter_context(Threads(self.count))
            while pending or start < len(items):
                while start < len(items) and len(pending) <= 2 * self.count:
                    pending.append(threads.submit(work_on, work, items[start : start + length]))
                    start += length
                results, seconds = result_of(pending.popleft())
                if mode == "threads":
                    length = 1 if seconds > _HEAVY_ITEM * len(results) else longest
                yield from results


def _work_on(work: Callable[[T], R], batch: Sequence[T]) -> tuple[list[R], float]:
    """The results, and the seconds that they took."""
    start = time.perf_counter()
    return [work(item) for item in batch], time.perf_counter() - start
