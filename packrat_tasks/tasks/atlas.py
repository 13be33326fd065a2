"""The subtask of one atlas."""

import sys
from abc import ABC, abstractmethod
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any, NamedTuple

from packrat_tasks.bake.result import Report
from packrat_tasks.bake.scan import Scan, plain_settings, scan
from packrat_tasks.base import console
from packrat_tasks.base.errors import Problem
from packrat_tasks.base.signals import hide_doits_traceback, without_traceback
from packrat_tasks.model.settings import Job
from packrat_tasks.outputs.writer import settle
from packrat_tasks.parallel.workers import workers_for
from packrat_tasks.sources.find.discovery import find_art
from packrat_tasks.tasks.common import (
    UNCAPTURED,
    Cleaner,
    Task,
    Values,
    announce,
    failure,
    is_talkative,
    is_watching,
    manifest_spellings,
    values_of,
    warn,
)
from packrat_tasks.tasks.doit_run import Run, current_run
from packrat_tasks.tasks.output import Action
from packrat_tasks.tasks.prebake import Pace

if TYPE_CHECKING:
    from packrat_tasks.bake.run import Prepared
    from packrat_tasks.tasks.remote_sync import Exchange


class Briefing(NamedTuple):
    """What a check tells its task's action. It reaches a worker process in `task.meta`."""

    always: bool = False
    processes: int = 1
    status: Scan | None = None
    prepared: "Prepared | None" = None
    refusal: Problem | None = None


def atlas_task(
    job: Job, cleaner: Cleaner, pace: Pace, exchange: "Exchange | None"
) -> dict[str, Any]:
    return {
        "name": job.recipe.name,
        "doc": f"from {', '.join(job.recipe.sources)}",
        "task_dep": list(job.recipe.after),
        "targets": manifest_spellings(job),
        "uptodate": [IsCurrent(job, pace, exchange)],
        "actions": [Action(bake_atlas, [job])],
        "teardown": [Action(pace.stop)],
        "clean": [(cleaner.clean, [[job.recipe.name]])],
        **UNCAPTURED,
    }


class Diagnosable(ABC):
    @abstractmethod
    def problems(self) -> list[Problem]:
        """What would fail this task. Art that another task has yet to make cannot be judged."""


class IsCurrent(Diagnosable):
    """The `uptodate` check. `doit info` prints its `repr`, which therefore gives the reasons."""

    def __init__(self, job: Job, pace: Pace, exchange: "Exchange | None") -> None:
        self.job, self.pace, self.exchange = job, pace, exchange
        self.status: Scan | None = None  # a look that the caller has just taken
        self._reasons: list[str] = []

    def __repr__(self) -> str:
        return "; ".join(self._reasons) or "doit has no record of it, though its files are current"

    @without_traceback()
    def __call__(self, task: Task, values: Values) -> bool:
        workspace, recipe = self.job
        run = current_run()
        if run:
            settle(workspace, workspace.output)
        hashed, prepared = self.pace.head_start(self.job) or (frozenset(), None)
        status = self.status or scan(self.job)
        status.hashed.update(hashed)
        self._reasons = status.reasons or _overruns(status)
        if run and self.exchange:
            self.exchange.trade(task, run, [(self.job, status)], lambda: _jobs_ahead(run, self))
        current = not self._reasons and values == values_of(workspace, [recipe.name])
        if run is None:
            task.meta = {"settings": plain_settings(recipe.settings)}
        elif current and not run.always:
            announce(task, Report(self.job, status))
        else:
            task.meta = {"briefing": Briefing(run.always, run.processes, status, prepared)}
            if run.processes > 1:
                hide_doits_traceback()
            if status.reasons or run.always:
                self.pace.found_stale(self.job, run, lambda: self._to_bake_ahead(run))
        return current

    def _to_bake_ahead(self, run: Run) -> list[Job]:
        jobs = _jobs_ahead(run, self)
        return [job for job in jobs if not (self.exchange and self.exchange.may_bring(job))]

    def problems(self) -> list[Problem]:
        from packrat_tasks.bake.pipeline import diagnose

        if self.job.recipe.after:
            return []
        problems, warnings = diagnose(self.job, workers_for(self.job.workspace))
        warn(warnings)
        return problems


@without_traceback()
def bake_atlas(job: Job, task: Task) -> Any:
    briefing = take_briefing(task)
    status = briefing.status or scan(job)
    if _was_removed(job, status):
        return None
    report = bake_and_announce(job, status, task, briefing)
    if not report.problems:
        return values_of(job.workspace, [job.recipe.name])
    return failure([*report.problems, *problems_ahead(briefing)])


def take_briefing(task: Task) -> Briefing:
    """It is taken out, or a worker process would send it all back."""
    meta, task.meta = task.meta or {}, None
    return meta.get("briefing") or Briefing()


def bake_and_announce(job: Job, status: Scan, task: Task, briefing: Briefing) -> Report:
    from packrat_tasks.bake.run import BakeOptions, bake

    watched = briefing.processes == 1 and is_talkative(task) and sys.stderr and sys.stderr.isatty()
    with console.progress_bar(job.recipe.name) if watched else nullcontext() as progress:
        workers = workers_for(job.workspace, briefing.processes, progress)
        orders = BakeOptions(briefing.always, lenient=is_watching(), prepared=briefing.prepared)
        report = bake(job, status, workers, orders)
    announce(task, report)
    return report


def problems_ahead(briefing: Briefing) -> list[Problem]:
    """doit stops at the first failure, so name what is wrong with the atlases it will not reach."""
    run = current_run() if briefing.processes == 1 else None
    checks = run.waiting() if run and not run.keeps_going else []
    return [problem for c in checks if isinstance(c, Diagnosable) for problem in c.problems()]


def _jobs_ahead(run: Run, current: IsCurrent) -> list[Job]:
    """The atlases of the same config that the run has yet to reach, if their art is there."""
    checks = (c for c in run.waiting() if isinstance(c, IsCurrent) and c.pace is current.pace)
    return [c.job for c in checks if c is not current and not c.job.recipe.after]


def _overruns(status: Scan) -> list[str]:
    """Watch mode writes an atlas that is over its budget, which must not then pass for current."""
    over = status.record and status.record.stats.overruns and not is_watching()
    return ["it is over its budget"] if over else []


def _was_removed(job: Job, status: Scan) -> bool:
    """Whether an `after` task took away the art for which `each` made this atlas."""
    workspace, recipe = job
    if not (recipe.match and recipe.after) or status.sources:
        return False
    return not find_art(Job(workspace, recipe._replace(allow_empty=True))).problems
