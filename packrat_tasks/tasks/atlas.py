"""The subtask of one atlas. Its check has the builder scan, and its action has it bake."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any, NamedTuple

from packrat_tasks.bake.builder import Builder, Policy
from packrat_tasks.bake.prebake import Prebaked
from packrat_tasks.bake.result import BakeResult
from packrat_tasks.bake.scan import Scan, plain_settings
from packrat_tasks.base import console
from packrat_tasks.base.errors import Problem
from packrat_tasks.model.settings import Job
from packrat_tasks.sources.find.discovery import find_art
from packrat_tasks.tasks.cleaning import Cleaner
from packrat_tasks.tasks.doit_run import Run, Task, current_run
from packrat_tasks.tasks.reporting import UNCAPTURED, Action, announce, failure, is_verbose
from packrat_tasks.tasks.values import Values, manifest_spellings, values_of


class Handover(NamedTuple):
    """What a check passes to its task's action. It reaches a worker process in `task.meta`."""

    policy: Policy
    scan: Scan | None = None
    prebaked: Prebaked | None = None
    refusal: Problem | None = None


def atlas_task(builder: Builder, job: Job, cleaner: Cleaner) -> dict[str, Any]:
    return {
        "name": job.recipe.name,
        "doc": f"from {', '.join(job.recipe.sources)}",
        "task_dep": list(job.recipe.after),
        "targets": manifest_spellings(job),
        "uptodate": [IsCurrent(builder, job)],
        "actions": [Action(bake_atlas, [builder, job])],
        "teardown": [Action(builder.end_run)],
        "clean": [(cleaner.clean, [[job.recipe.name]])],
        **UNCAPTURED,
    }


class Diagnosable(ABC):
    @abstractmethod
    def problems(self) -> list[Problem]:
        """What would fail this task. Art that another task has yet to make cannot be judged."""


class IsCurrent(Diagnosable):
    """The `uptodate` check. `doit info` prints its `repr`, which therefore gives the reasons."""

    def __init__(self, builder: Builder, job: Job) -> None:
        self.builder, self.job = builder, job
        self._reasons: Sequence[str] = []

    def __repr__(self) -> str:
        return "; ".join(self._reasons) or "doit has no record of it, though its files are current"

    def __call__(self, task: Task, values: Values) -> bool:
        builder, job = self.builder, self.job
        if (run := current_run()) is None:  # `doit info` or `doit list --status`
            task.meta = {"settings": plain_settings(job.recipe.settings)}
            return self._is_current(builder.scan(job), values)
        if builder.is_unchanged(job):
            return bool(values)
        take_policy(builder, run)
        scan, prebaked = builder.begin(job, lambda: self._upcoming(run))
        is_current = self._is_current(scan, values)
        if is_current and not run.always:
            announce(builder, task, builder.bake(job, scan))  # which finds nothing to do
        else:
            task.meta = {"handover": Handover(builder.policy, scan, prebaked)}
            upload_afterwards(builder, task, [(job, scan)])
        return is_current

    def problems(self) -> list[Problem]:
        from packrat_tasks.bake.partial import find_problems

        return [] if self.job.recipe.after else find_problems(self.builder, self.job)

    def _is_current(self, scan: Scan, values: Values) -> bool:
        self._reasons = scan.reasons
        return not self._reasons and values == values_of(self.job.workspace, [self.job.recipe.name])

    def _upcoming(self, run: Run) -> list[Job]:
        """The atlases that the run has yet to reach, if their art is there and may be stale."""
        checks = (c for c in run.waiting() if isinstance(c, IsCurrent) and c is not self)
        jobs = (check.job for check in checks if check.builder is self.builder)
        return [job for job in jobs if not (job.recipe.after or self.builder.is_unchanged(job))]


def bake_atlas(builder: Builder, job: Job, task: Task) -> Any:
    handover = take_handover(builder, task)
    scan = handover.scan or builder.scan(job)
    if _was_removed(job, scan):
        return None
    if problems := bake_and_announce(builder, job, task, scan, handover.prebaked).problems:
        return failure([*problems, *problems_ahead(builder)])
    return values_of(job.workspace, [job.recipe.name])


def take_policy(builder: Builder, run: Run) -> None:
    builder.policy = builder.policy._replace(always=run.always, processes=run.processes)


def take_handover(builder: Builder, task: Task) -> Handover:
    """It is taken out, or a worker process would send it all back."""
    meta, task.meta = task.meta or {}, None
    handover: Handover = meta.get("handover") or Handover(builder.policy)
    builder.policy = handover.policy
    return handover


def upload_afterwards(builder: Builder, task: Task, scans: list[tuple[Job, Scan]]) -> None:
    """doit calls a value saver in its main process, once the action has succeeded."""

    def upload() -> Values:
        builder.upload(scans)
        return {}

    task.value_savers.append(upload)


def bake_and_announce(
    builder: Builder,
    job: Job,
    task: Task,
    scan: Scan | None = None,
    prebaked: Prebaked | None = None,
) -> BakeResult:
    has_bar = builder.policy.processes == 1 and is_verbose(builder, task)
    has_bar = has_bar and bool(sys.stderr and sys.stderr.isatty())
    with console.progress_bar(job.recipe.name) if has_bar else nullcontext() as progress:
        result = builder.bake(job, scan, prebaked, progress)
    announce(builder, task, result)
    return result


def problems_ahead(builder: Builder) -> list[Problem]:
    """doit stops at the first failure, so name what is wrong with the atlases it will not reach."""
    run = current_run() if builder.policy.processes == 1 else None
    checks = run.waiting() if run and not run.keeps_going else []
    return [problem for c in checks if isinstance(c, Diagnosable) for problem in c.problems()]


def _was_removed(job: Job, scan: Scan) -> bool:
    """Whether an `after` task took away the art for which `each` made this atlas."""
    workspace, recipe = job
    if not (recipe.match and recipe.after) or scan.sources:
        return False
    return not find_art(Job(workspace, recipe._replace(allow_empty=True))).problems
