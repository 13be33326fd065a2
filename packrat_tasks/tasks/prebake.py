"""When a serial run starts to prepare atlases ahead of their turn."""

import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from packrat_tasks.model.settings import Job
from packrat_tasks.parallel.workers import workers_for
from packrat_tasks.tasks.doit_run import Run

if TYPE_CHECKING:
    from packrat_tasks.bake.prebake import Ahead, HeadStart

# Finding out which atlases are stale costs as much as a no-op, so a run waits for signs of many.
_STALE_ATLASES = 2
_SECONDS = 0.05
_WAITING_ATLASES = 4


class Pace:
    def __init__(self) -> None:
        self._stale, self._since = 0, 0.0
        self._ahead: Ahead | None = None

    def head_start(self, job: Job) -> "HeadStart | None":
        return self._ahead.take(job.recipe.name) if self._ahead else None

    def found_stale(self, job: Job, run: Run, waiting: Callable[[], Sequence[Job]]) -> None:
        self._stale, self._since = self._stale + 1, self._since or time.monotonic()
        if self._ahead or run.processes > 1 or self._stale <= _STALE_ATLASES:
            return
        workers = workers_for(job.workspace).count
        if workers > 1 and time.monotonic() - self._since >= _SECONDS:
            from packrat_tasks.bake.prebake import Ahead

            jobs = waiting()
            few = len(jobs) < _WAITING_ATLASES
            self._ahead = Ahead([] if few else jobs, workers, always=run.always)

    def stop(self) -> None:
        """The teardown of each atlas's subtask."""
        if self._ahead:
            self._ahead.close()
        self._stale, self._since, self._ahead = 0, 0.0, None
