"""Spreading work over threads, and saying how far it has got.

Pillow, zlib-ng and xxhash release the interpreter lock, so threads are enough. Results always
come back in the order of their inputs, so the number of workers never changes a byte.
"""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from packrat_tasks.model import Workspace

T = TypeVar("T")
R = TypeVar("R")

Progress = Callable[[str, int, int], None]
"""Called with the name of a stage, the items done and the items in all."""

_RUNS_PER_WORKER = 8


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
    def __init__(self, count: int, progress: Progress | None = None, longest_run: int = 16) -> None:
        """A thread takes items in runs, which saves time when each item is little work."""
        self._count, self._progress, self._longest_run = count, progress, longest_run

    def map(self, stage: str, work: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
        """Yield `work(item)` for each item, working only a little ahead of the caller."""
        alone = self._count == 1 or len(items) < 2
        results = map(work, items) if alone else self._in_threads(work, items)
        for done, result in enumerate(results, 1):
            if self._progress:
                self._progress(stage, done, len(items))
            yield result

    def _in_threads(self, work: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
        from concurrent.futures import Future, ThreadPoolExecutor

        def work_on(run: Sequence[T]) -> list[R]:
            return [work(item) for item in run]

        length = max(1, min(self._longest_run, len(items) // (self._count * _RUNS_PER_WORKER)))
        pending: deque[Future[list[R]]] = deque()
        pool = ThreadPoolExecutor(self._count)
        try:
            for start in range(0, len(items), length):
                pending.append(pool.submit(work_on, items[start : start + length]))
                if len(pending) > 2 * self._count:
                    yield from pending.popleft().result()
            while pending:
                yield from pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)
