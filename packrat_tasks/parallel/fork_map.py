"""Sharing a list of items between this process and its forks.

Light items go in batches, which saves time. A batch is cut short after a few milliseconds, and the
rest of it is handed out again. So heavy items are shared evenly, and few of their results are held.
"""

import time
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack
from heapq import heappop, heappush
from typing import Generic, TypeVar

from packrat_tasks.parallel.forks import CALLS_AHEAD, Fork

T = TypeVar("T")
R = TypeVar("R")

_BATCH_SECONDS = 0.005
_LARGEST_BATCH = 32


def map_in_forks(
    work: Callable[[T], R], items: Sequence[T], count: int
) -> Generator[R, None, None]:
    """Yield `work(item)` for each item. This process is one of `count`, and works as it waits."""

    def work_on(batch: list[int]) -> list[R]:
        results, deadline = [], time.thread_time() + _BATCH_SECONDS
        for number in batch:
            results.append(work(items[number]))
            if time.thread_time() > deadline:
                break
        return results

    with ExitStack() as stack:
        forks = [stack.enter_context(Fork(work_on)) for _ in range(count - 1)]
        batches = _Batches(work_on, forks, len(items))
        yield from map(batches.result, range(len(items)))


class _Batches(Generic[R]):
    """Items go by their numbers, and are handed out lowest first."""

    def __init__(
        self,
        work_on: Callable[[list[int]], list[R]],
        forks: list[Fork[list[int], list[R]]],
        items: int,
    ) -> None:
        self._work_on, self._forks, self._processes = work_on, forks, len(forks) + 1
        self._waiting, self._length = list(range(items)), 1
        self._results: dict[int, R] = {}

    def result(self, number: int) -> R:
        while number not in self._results:
            for fork in self._forks:
                while fork.asked and fork.has_answer():
                    self._keep(fork.asked[0], fork.answer())
                # Near the end a fork gets less in advance, so that all finish together.
                share = len(self._waiting) / self._length / self._processes
                while len(fork.asked) < min(CALLS_AHEAD, share) and self._may_go_ahead():
                    fork.ask(self._next_batch())
            if number not in self._results:
                self._work_or_wait(number)
        return self._results.pop(number)

    def _work_or_wait(self, number: int) -> None:
        owner = next((f for f in self._forks if any(number in batch for batch in f.asked)), None)
        if owner and not self._may_go_ahead():
            self._keep(owner.asked[0], owner.answer())
        else:
            batch = self._next_batch()
            self._keep(batch, self._work_on(batch))

    def _may_go_ahead(self) -> bool:
        most_held = CALLS_AHEAD * self._processes * self._length
        return bool(self._waiting) and len(self._results) < most_held

    def _next_batch(self) -> list[int]:
        return [heappop(self._waiting) for _ in range(min(self._length, len(self._waiting)))]

    def _keep(self, batch: list[int], results: list[R]) -> None:
        self._results.update(zip(batch, results, strict=False))
        for number in (rest := batch[len(results) :]):
            heappush(self._waiting, number)
        self._length = len(results) if rest else min(len(results) + 1, _LARGEST_BATCH)
