"""The subtask of one atlas. Its `uptodate` check scans the atlas, and its action bakes it."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from packrat_tasks.bake.atlas_key import plain_settings
from packrat_tasks.bake.builder import Builder, Policy
from packrat_tasks.bake.result import BakeResult, Prebaked
from packrat_tasks.bake.scan import Scan
from packrat_tasks.bake.scan_ahead import ScanAhead
from packrat_tasks.base import console
from packrat_tasks.base.errors import Problem
from packrat_tasks.model.settings import Job
from packrat_tasks.sources.find.discovery import find_art
from packrat_tasks.sources.find.exports import described
from packrat_tasks.tasks.cleaning import Cleaner
from packrat_tasks.tasks.doit_run import Run, Task, current_run
from packrat_tasks.tasks.reporting import UNCAPTURED, Action, announce, failure, is_verbose
from packrat_tasks.tasks.values import Values, manifest_spellings, values_of

scans_ahead: WeakKeyDictionary[object, ScanAhead] = WeakKeyDictionary()
"""By a run's dispatcher. Only a run whose progress is tracked has one."""


class Prepared(NamedTuple):
    """What a check passes to its task's action, in `task.meta`, which also reaches a worker."""

    policy: Policy
    scan: Scan | None = None
    prebaked: Prebaked | None = None
    problem: Problem | None = None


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
    """An `uptodate` check that can predict its task's errors without running it."""

    @abstractmethod
    def problems(self) -> list[Problem]:
        """What would fail this task. Empty if another task has yet to make its art."""


class IsCurrent(Diagnosable):
    """The `uptodate` check. `doit info` prints its `repr`, which therefore gives the reasons."""

    def __init__(self, builder: Builder, job: Job) -> None:
        self.builder, self.job = builder, job
        self.names: list[str] = []  # of the sources that it found, if there are rules to check
        self._reasons: Sequence[str] = []

    def __repr__(self) -> str:
        return "; ".join(self._reasons) or "its files are current, but doit has no record of it"

    def __call__(self, task: Task, values: Values) -> bool:
        builder, job = self.builder, self.job
        if (run := current_run()) is None:  # `doit info` or `doit list --status`
            task.meta = {"settings": plain_settings(job.recipe.settings)}
            task.meta |= described(find_art(job).exported)
            return self._is_current(builder.scan(job), values)
        if builder.is_unchanged(job):
            return bool(values)
        apply_run_options(builder, run)
        ahead, upcoming = scans_ahead.get(run.dispatcher), partial(self._upcoming, run)
        known = ahead.take(job) if ahead else None
        scan, prebaked = builder.scan_and_prefetch(job, upcoming, known)
        if job.recipe.settings.sprite:
            self.names = scan.sources.names
        is_current = self._is_current(scan, values)
        if is_current and not run.always:
            # With no reason to bake, this runs no step and gives an up-to-date result.
            announce(builder, task, builder.bake(job, scan))
            if ahead:
                ahead.found_current(job, scan, upcoming)
        else:
            task.meta = {"prepared": Prepared(builder.policy, scan, prebaked)}
            upload_afterwards(builder, task, [(job, scan)])
        return is_current

    def problems(self) -> list[Problem]:
        from packrat_tasks.bake.partial import find_problems

        return [] if self.job.recipe.after else find_problems(self.builder, self.job)

    def _is_current(self, scan: Scan, values: Values) -> bool:
        self._reasons = scan.reasons
        return not self._reasons and values == values_of(self.job.workspace, [self.job.recipe.name])

    def _upcoming(self, run: Run) -> list[Job]:
        """The atlases still to come in this run that may be stale and wait for no other task."""
        checks = (c for c in run.pending() if isinstance(c, IsCurrent) and c is not self)
        jobs = (check.job for check in checks if check.builder is self.builder)
        return [job for job in jobs if not (job.recipe.after or self.builder.is_unchanged(job))]


def bake_atlas(builder: Builder, job: Job, task: Task) -> Any:
    prepared = take_prepared(builder, task)
    scan = prepared.scan or builder.scan(job)
    if _was_removed(job, scan):
        return None
    if problems := bake_and_announce(builder, job, task, scan, prepared.prebaked).problems:
        return failure([*problems, *unreached_problems(builder)])
    return values_of(job.workspace, [job.recipe.name])


def apply_run_options(builder: Builder, run: Run) -> None:
    builder.policy = builder.policy._replace(always=run.always, processes=run.processes)


def take_prepared(builder: Builder, task: Task) -> Prepared:
    """Take it out of the task, or a worker process would send it all back to the main one."""
    meta, task.meta = task.meta or {}, None
    prepared: Prepared = meta.get("prepared") or Prepared(builder.policy)
    builder.policy = prepared.policy
    return prepared


def upload_afterwards(builder: Builder, task: Task, scans: list[tuple[Job, Scan]]) -> None:
    """doit calls a value saver in its main process, once the action has succeeded."""

    def upload() -> Values:
        builder.upload(scans)
        return {}

    if scans[0][0].workspace.writes_remote:  # doit keeps it, and so the scans, until the run ends.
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


def unreached_problems(builder: Builder) -> list[Problem]:
    """The problems of the atlases that doit will not reach, as it stops at the first failure."""
    run = current_run() if builder.policy.processes == 1 else None
    checks = run.pending() if run and not run.continues else []
    return [problem for c in checks if isinstance(c, Diagnosable) for problem in c.problems()]


def _was_removed(job: Job, scan: Scan) -> bool:
    """Whether an `after` task deleted the art for which an `each` table made this atlas."""
    workspace, recipe = job
    if not (recipe.match and recipe.after) or scan.sources:
        return False
    return not find_art(Job(workspace, recipe._replace(allow_empty=True))).problems
