"""Baking small atlases in helper processes, ahead of their turn.

Most of a small atlas's work holds the interpreter lock, so only processes can spread many of them
over the cores. Nothing rests on it: each atlas is still scanned, and written, in its turn. What a
helper fails to do is left until then, where Ctrl-C can stop it.
"""

import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING

from packrat_tasks.bake.baked_files import store
from packrat_tasks.bake.result import Prebaked, up_to_date, with_step
from packrat_tasks.bake.scan import scan_atlas
from packrat_tasks.bake.shards import weight
from packrat_tasks.bake.tools import Tools
from packrat_tasks.base.errors import FileChangedError, PackratError
from packrat_tasks.base.memory import without_collecting
from packrat_tasks.cache.prune import bounded_cache
from packrat_tasks.cache.store import Cache
from packrat_tasks.model.atlas import BakedFiles
from packrat_tasks.model.settings import AtlasId, Job
from packrat_tasks.outputs.update import Outputs
from packrat_tasks.parallel.background import Background
from packrat_tasks.parallel.workers import Workers, workers_for

if TYPE_CHECKING:
    from concurrent.futures import Future

# Finding out which atlases are stale costs as much as a no-op, so a run waits for signs of many.
_STALE_ATLASES = 2
_SECONDS = 0.05
_WAITING_ATLASES = 4
_MOST_WEIGHT = 4_000_000  # A heavier atlas keeps the cores busy by itself, in less memory.


class Prebaker:
    def __init__(self) -> None:
        self._stale, self._since, self._most_begun = 0, 0.0, 0
        self._waiting: dict[AtlasId, Job] = {}
        self._begun: dict[AtlasId, tuple[Job, Future[tuple[Prebaked] | None]]] = {}
        self._submit: Callable[[Job], Future[tuple[Prebaked] | None]]
        self._pools = ExitStack()

    def found_stale(self, job: Job, upcoming: Callable[[], list[Job]], always: bool) -> None:
        """Start on the upcoming atlases, once enough have proved stale."""
        self._stale, self._since = self._stale + 1, self._since or time.monotonic()
        if self._most_begun or self._stale <= _STALE_ATLASES:
            return
        count = workers_for(job.workspace).count
        if count > 1 and time.monotonic() - self._since >= _SECONDS:
            from packrat_tasks.parallel.processes import Helpers
            from packrat_tasks.parallel.threads import Threads

            jobs, self._most_begun = upcoming(), 2 * count + 1
            self._waiting = {job.id: job for job in jobs} if len(jobs) >= _WAITING_ATLASES else {}
            helpers = self._pools.enter_context(Helpers())
            threads = self._pools.enter_context(Threads(count))
            self._submit = lambda job: threads.submit(helpers.attempt, _prebake, always, job)

    def take(self, job: Job) -> Prebaked | None:
        """Wait for what is being done for an atlas, if anything is."""
        while self._waiting and (job.id in self._waiting or len(self._begun) < self._most_begun):
            first = self._waiting.pop(next(iter(self._waiting)))
            self._begun[first.id] = first, self._submit(first)
        if job.id not in self._begun:
            return None
        from packrat_tasks.parallel.threads import result_of

        (prebaked,) = result_of(self._begun[job.id][1]) or (None,)
        del self._begun[job.id]
        if prebaked and prebaked.baked:
            # The bakes in between may have pruned it, and then it could not be shared.
            with Cache(job.workspace) as cache:
                if not cache.holds_all([key := prebaked.result.scan.key]):
                    store(cache, key, prebaked.baked)
        return prebaked

    def close(self) -> None:
        """Give up what has not been taken, as after a failure or Ctrl-C."""
        self._pools.close()
        for job, _ in list(self._begun.values())[:1]:
            with bounded_cache(job):  # No bake will prune what the helpers added.
                pass


@without_collecting()
def _prebake(always: bool, job: Job) -> Prebaked:
    from packrat_tasks.bake.pipeline import BakeOptions, run_steps

    with Cache(job.workspace) as cache:
        scan = scan_atlas(job, cache)
    result, start = up_to_date(job, scan), time.perf_counter()
    # The atlas's own bake will meet these errors again.
    with (
        suppress(PackratError, FileChangedError),
        Cache(job.workspace, trusted=not always) as cache,
    ):
        # Restoring from the cache is less work than passing the files on.
        is_due = (scan.reasons or always) and not (scan.problems or cache.get(scan.key))
        if is_due and weight(job, scan.sources.paths) <= _MOST_WEIGHT:
            outputs = Outputs(job.workspace, job.recipe.name, cache)
            tools = Tools(cache, Workers(1), outputs, Background())
            for step in run_steps(job, tools, BakeOptions(scan)):
                if isinstance(step, BakedFiles):
                    return Prebaked(result._replace(seconds=time.perf_counter() - start), step)
                result = with_step(result, step)
    return Prebaked(up_to_date(job, scan))
