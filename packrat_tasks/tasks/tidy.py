"""The closing subtask: it checks the atlases together, and removes the outputs of former ones.

It waits for every other subtask, so it runs only when all atlases have been baked without failure.
A shard bakes only some of them, and so does neither. What `doit ignore` has marked is not waited
for, and keeps its outputs wherever they are.
"""

from typing import Any

from packrat_tasks.bake.builder import Builder
from packrat_tasks.bake.cross_checks import cross_problems
from packrat_tasks.bake.plan import Plan
from packrat_tasks.base.errors import PackratError, fail_on
from packrat_tasks.cache.store import Cache
from packrat_tasks.outputs import former_folders, layout_lock
from packrat_tasks.outputs.sweep import orphans, sweep
from packrat_tasks.outputs.writer import settle
from packrat_tasks.tasks.cleaning import failed_clean
from packrat_tasks.tasks.config_source import Origin
from packrat_tasks.tasks.doit_run import Task, current_run
from packrat_tasks.tasks.reporting import UNCAPTURED, Action, announce_removal, failure
from packrat_tasks.tasks.saved import is_ignored
from packrat_tasks.tasks.siblings import DependsOnSiblings, group_of, is_skipped


def tidy_task(builder: Builder, origin: Origin, plan: Plan) -> dict[str, Any]:
    return {
        "name": "_tidy",
        "doc": "remove the outputs of atlases that no longer exist",
        "uptodate": [IsTidy(origin, plan)],
        "actions": [Action(tidy, [builder, plan])],
        "clean": [(clean_orphans, [builder, plan])],
        **UNCAPTURED,
    }


class IsTidy(DependsOnSiblings):
    def __init__(self, origin: Origin, plan: Plan) -> None:
        tables = [family.recipe for family in plan.families]
        super().__init__(plan.atlases + tables)
        self.origin, self.plan = origin, plan
        self._reasons: list[str] = []

    def __repr__(self) -> str:
        return "; ".join(self._reasons)

    def __call__(self, task: Task) -> bool:
        workspace, group = self.plan.workspace, group_of(task)
        skipped = [f.recipe.name for f in self.plan.families if is_skipped(group, f.recipe)]
        if run := current_run():
            for folder in (workspace.output, layout_lock.folder(workspace)):
                settle(workspace, folder)
            task.meta = None
        if workspace.shard.total > 1:
            return True
        try:
            plan = _current(self.plan, skipped)
        except PackratError:
            return True  # Another subtask reports it, and meanwhile nothing is removed.
        self._reasons = [problem.cause for problem in cross_problems(plan)]
        former = orphans(workspace, plan.atlases)
        ignored = [atlas for atlas in former if _is_ignored(plan, group, atlas)]
        if unwanted := [atlas for atlas in former if atlas not in ignored]:
            self._reasons.append(f"outputs remain of {', '.join(unwanted)}")
        # `doit --single` drops the wait, so this task can be reached after a failure.
        if run and not run.has_failed:
            task.meta = {"tables": skipped, "atlases": ignored}
        if run and not (self._reasons or ignored):
            _forget_former_outputs(plan)
        return not self._reasons


def tidy(builder: Builder, plan: Plan, task: Task) -> Any:
    """Its check says in `task.meta` what is ignored, or leaves that empty if nothing may go."""
    if not (ignored := task.meta):
        return None
    try:
        plan = _current(plan, ignored["tables"])
        fail_on(cross_problems(plan))
        for workspace, changes in sweep(
            plan.workspace, plan.atlases, left_alone=ignored["atlases"]
        ):
            announce_removal(builder, task, workspace, changes, dry_run=False)
        if not ignored["atlases"]:
            _forget_former_outputs(plan)
    except PackratError as error:
        return failure(error.problems)
    return None


def clean_orphans(builder: Builder, plan: Plan, task: Task, dryrun: bool) -> None:
    try:
        for workspace, changes in sweep(plan.workspace, plan.atlases, dry_run=dryrun):
            announce_removal(builder, task, workspace, changes, dryrun)
    except PackratError as error:
        failed_clean(error.problems)


def _forget_former_outputs(plan: Plan) -> None:
    with Cache(plan.workspace) as cache:
        former_folders.note(plan.workspace, cache, alone=True)


def _is_ignored(plan: Plan, group: str, atlas: str) -> bool:
    """Whether an atlas is ignored, or its `each` table is. The config may have lost the atlas."""
    tables = (f.recipe for f in plan.families if atlas.startswith(f"{f.recipe.name}/"))
    recipes = (*tables, *(recipe for recipe in plan.singles if recipe.name == atlas))
    return is_ignored(f"{group}:{atlas}") or any(is_skipped(group, recipe) for recipe in recipes)


def _current(plan: Plan, ignored_tables: list[str]) -> Plan:
    if any(family.recipe.after for family in plan.families):
        plan = plan.refreshed()
    fail_on(p for f in plan.families if f.recipe.name not in ignored_tables for p in f.problems)
    return plan
