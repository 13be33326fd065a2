"""The closing subtask: it checks the atlases together, and removes the outputs of former ones.

It waits for every other subtask, so it runs only when all atlases have been baked without failure.
A shard bakes only some of them, and so does neither.
"""

from typing import Any

from packrat_tasks.cross_checks import cross_problems
from packrat_tasks.errors import PackratError, fail_on
from packrat_tasks.plan import Plan
from packrat_tasks.store import former_outputs, layout_lock
from packrat_tasks.store.cache import Cache
from packrat_tasks.store.sweep import orphans, sweep
from packrat_tasks.store.writer import settle
from packrat_tasks.tasks.common import (
    UNCAPTURED,
    DependsOnSiblings,
    Task,
    announce_removal,
    failed_clean,
    failure,
    group_of,
)
from packrat_tasks.tasks.origin import Origin
from packrat_tasks.tasks.run import current_run
from packrat_tasks.tasks.saved import forget_if_garbled


def tidy_task(origin: Origin, plan: Plan) -> dict[str, Any]:
    return {
        "name": "_tidy",
        "doc": "remove the outputs of atlases that no longer exist",
        "uptodate": [IsTidy(origin, plan)],
        "actions": [(tidy, [plan])],
        "clean": [(clean_orphans, [plan])],
        **UNCAPTURED,
    }


class IsTidy(DependsOnSiblings):
    def __init__(self, origin: Origin, plan: Plan) -> None:
        tables = [family.recipe for family in plan.families]
        super().__init__(recipe.name for recipe in plan.atlases + tables)
        self.origin, self.plan = origin, plan
        self._reasons: list[str] = []

    def __repr__(self) -> str:
        return "; ".join(self._reasons)

    def configure_task(self, task: Task) -> None:
        super().configure_task(task)
        forget_if_garbled([group_of(task), task.name, *task.task_dep])

    def __call__(self, task: Task) -> bool:
        workspace = self.plan.workspace
        if run := current_run():
            for folder in (workspace.output, layout_lock.folder(workspace)):
                settle(workspace, folder)
            # `doit --single` drops the wait, so this task can be reached after a failure.
            task.meta = {"after_failure": run.has_failed}
        if workspace.shard.total > 1:
            return True
        try:
            plan = _current(self.plan)
        except PackratError:
            return True  # Another subtask reports it, and meanwhile nothing is removed.
        self._reasons = [problem.cause for problem in cross_problems(plan)]
        if former := orphans(workspace, plan.atlases):
            self._reasons.append(f"outputs remain of {', '.join(former)}")
        if run and not self._reasons:
            _forget_former_outputs(plan)
        return not self._reasons


def tidy(plan: Plan, task: Task) -> Any:
    if plan.workspace.shard.total > 1 or (task.meta and task.meta["after_failure"]):
        return None
    try:
        plan = _current(plan)
        fail_on(cross_problems(plan))
        for workspace, changes in sweep(plan.workspace, plan.atlases):
            announce_removal(task, workspace, changes, dry_run=False)
        _forget_former_outputs(plan)
    except PackratError as error:
        return failure(error.problems)
    return None


def clean_orphans(plan: Plan, task: Task, dryrun: bool) -> None:
    try:
        for workspace, changes in sweep(plan.workspace, plan.atlases, dry_run=dryrun):
            announce_removal(task, workspace, changes, dryrun)
    except PackratError as error:
        failed_clean(error.problems)


def _forget_former_outputs(plan: Plan) -> None:
    with Cache(plan.workspace) as cache:
        former_outputs.note(plan.workspace, cache, alone=True)


def _current(plan: Plan) -> Plan:
    if any(family.recipe.after for family in plan.families):
        plan = plan.refreshed()
    fail_on(problem for family in plan.families for problem in family.problems)
    return plan
