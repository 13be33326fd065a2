"""The closing subtask, which removes the outputs of atlases that no longer exist.

It waits for every other subtask, so it runs only when all atlases have been baked without failure.
A shard bakes only some of them, and so removes nothing.
"""

from typing import Any

from packrat_tasks.errors import PackratError, fail_on
from packrat_tasks.model import Recipe
from packrat_tasks.plan import Plan
from packrat_tasks.store import layout_lock
from packrat_tasks.store.sweep import orphans, sweep
from packrat_tasks.store.writer import settle
from packrat_tasks.tasks.common import (
    UNCAPTURED,
    DependsOnSiblings,
    Task,
    announce_removal,
    failure,
    group_of,
    warn,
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
        self._orphans: list[str] = []

    def __repr__(self) -> str:
        return f"outputs remain of {', '.join(self._orphans)}"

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
            warn(self.plan.idle_rules())
        try:
            self._orphans = orphans(workspace, _live(self.plan))
        except PackratError:
            return True  # Another subtask reports it, and meanwhile nothing is removed.
        return not self._orphans or workspace.shard.total > 1


def tidy(plan: Plan, task: Task) -> Any:
    if plan.workspace.shard.total > 1 or (task.meta and task.meta["after_failure"]):
        return None
    try:
        announce_removal(task, plan.workspace, sweep(plan.workspace, _live(plan)), dry_run=False)
    except PackratError as error:
        return failure(error.problems)
    return None


def clean_orphans(plan: Plan, task: Task, dryrun: bool) -> Any:
    try:
        changes = sweep(plan.workspace, plan.atlases, dry_run=dryrun)
    except PackratError as error:
        return failure(error.problems)
    announce_removal(task, plan.workspace, changes, dryrun)
    return None


def _live(plan: Plan) -> list[Recipe]:
    if any(family.recipe.after for family in plan.families):
        plan = plan.refreshed()
    fail_on(problem for family in plan.families for problem in family.problems)
    return plan.atlases
