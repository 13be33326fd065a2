"""What the steps of one bake work with. None of it changes a result."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from packrat_tasks.bake.lasting import Lasting
from packrat_tasks.base.console import Progress
from packrat_tasks.base.memory import without_collecting
from packrat_tasks.cache.prune import bounded_cache
from packrat_tasks.cache.store import Cache
from packrat_tasks.model.settings import Job
from packrat_tasks.outputs.update import Outputs
from packrat_tasks.parallel.background import Background
from packrat_tasks.parallel.workers import Workers, workers_for


class Tools(NamedTuple):
    cache: Cache
    workers: Workers
    outputs: Outputs
    background: Background


@contextmanager
def open_tools(
    job: Job,
    processes: int,
    progress: Progress | None,
    lasting: Lasting,
    *,
    trust_cache: bool,
) -> Iterator[Tools]:
    workers = workers_for(job.workspace, processes, progress)
    with (
        without_collecting(),
        bounded_cache(job, trusted=trust_cache, recent=lasting.recent) as cache,
    ):
        yield Tools(
            cache, workers, Outputs(job.workspace, job.recipe.name, cache), lasting.background
        )
