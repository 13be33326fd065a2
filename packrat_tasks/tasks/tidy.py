"""The last subtask: it checks the atlases together, and removes the outputs of former atlases.
It also keeps `bundles.json`, which lists all the atlases.

It depends on every other subtask, so it runs only when all atlases have been baked without failure.
It does nothing in a shard, which bakes only some of them. Atlases marked by `doit ignore` are not
waited for, and keep their outputs, even in a former output folder.
"""

from collections.abc import Sequence
from typing import Any

from packrat_tasks.bake.builder import Builder
from packrat_tasks.bake.cross_checks import cross_problems
from packrat_tasks.bake.plan import Plan
from packrat_tasks.base.errors import PackratError, fail_on
from packrat_tasks.cache.store import Cache
from packrat_tasks.model.settings import BUNDLES_FILE, Workspace
from packrat_tasks.outputs import former_folders, layout_lock
from packrat_tasks.outputs.orphans import orphans
from packrat_tasks.outputs.writer import wait_for_writer
from packrat_tasks.tasks.atlas import IsCurrent
from packrat_tasks.tasks.bundles import bundles_are_stale, remove_bundles, write_bundles
from packrat_tasks.tasks.cleaning import exit_with_problems
from packrat_tasks.tasks.config_source import ConfigSource
from packrat_tasks.tasks.doit_run import Task, checks_of, current_run
from packrat_tasks.tasks.reporting import UNCAPTURED, Action, announce_removal, failure
from packrat_tasks.tasks.saved import is_ignored
from packrat_tasks.tasks.siblings import DependsOnSiblings, group_of, is_skipped


def tidy_task(builder: Builder, source: ConfigSource, plan: Plan) -> dict[str, Any]:
    return {
        "name": "_tidy",
        "doc": "remove the outputs of atlases that no longer exist",
        "uptodate": [IsTidy(source, plan)],
        "actions": [Action(tidy, [builder, plan])],
        "clean": [(clean_orphans, [builder, plan])],
        **UNCAPTURED,
    }


class IsTidy(DependsOnSiblings):
    def __init__(self, source: ConfigSource, plan: Plan) -> None:
        super().__init__(plan.atlases + plan.each_recipes)
        self.source, self.plan = source, plan
        self._reasons: list[str] = []

    def __repr__(self) -> str:
        return "; ".join(self._reasons)

    def __call__(self, task: Task) -> bool:
        workspace, group = self.plan.workspace, group_of(task)
        skipped = [f.recipe.name for f in self.plan.each_tables if is_skipped(group, f.recipe)]
        if run := current_run():
            for folder in (workspace.output, layout_lock.folder(workspace)):
                wait_for_writer(workspace, folder)
            task.meta = None
        if workspace.shard.total > 1:
            return True
        try:
            plan = _refreshed(self.plan, skipped)
        except PackratError:
            return True  # Another subtask reports it, and meanwhile nothing is removed.
        checks = checks_of(run.dispatcher.tasks.values(), IsCurrent) if run else []
        scanned = {c.job.recipe.name: c.names for c in checks if c.job.workspace == workspace}
        problems = cross_problems(plan, scanned)
        self._reasons = [problem.cause for problem in problems]
        former = orphans(workspace, plan.atlases)
        ignored = [atlas for atlas in former if _is_ignored(plan, group, atlas)]
        if unwanted := [atlas for atlas in former if atlas not in ignored]:
            self._reasons.append(f"former atlases still have outputs: {', '.join(unwanted)}")
        if bundles_are_stale(plan):
            self._reasons.append(f"{BUNDLES_FILE} is not current")
        # `doit --single` drops the dependencies, so this task can be reached after a failure.
        if run and not run.has_failed:
            task.meta = {"problems": problems, "skip_tables": skipped, "skip_atlases": ignored}
        if run and not (self._reasons or ignored):
            _forget_former_folders(plan)
        return not self._reasons


def tidy(builder: Builder, plan: Plan, task: Task) -> Any:
    """The check leaves its findings in `task.meta`, or None there if nothing may be removed."""
    if not (found := task.meta):
        return None
    try:
        plan, ignored = _refreshed(plan, found["skip_tables"]), found["skip_atlases"]
        fail_on(found["problems"])
        _update_bundles(builder, plan, task)
        _sweep(builder, plan, task, left_alone=ignored)
        if not ignored:
            _forget_former_folders(plan)
    except PackratError as error:
        return failure(error.problems)
    return None


def clean_orphans(builder: Builder, plan: Plan, task: Task, dryrun: bool) -> None:
    try:
        for workspace in (plan.workspace, *_former_folders(plan)):
            remove_bundles(builder, task, workspace, dryrun)
        _sweep(builder, plan, task, dry_run=dryrun)
    except PackratError as error:
        exit_with_problems(error.problems)


def _update_bundles(builder: Builder, plan: Plan, task: Task) -> None:
    if plan.workspace.bundles:
        write_bundles(builder, plan)
    else:
        remove_bundles(builder, task, plan.workspace, dry_run=False)
    for workspace in _former_folders(plan):
        remove_bundles(builder, task, workspace, dry_run=False)


def _former_folders(plan: Plan) -> list[Workspace]:
    with Cache(plan.workspace) as cache:
        return former_folders.of(plan.workspace, cache)


def _sweep(
    builder: Builder,
    plan: Plan,
    task: Task,
    *,
    dry_run: bool = False,
    left_alone: Sequence[str] = (),
) -> None:
    from packrat_tasks.outputs.sweep import sweep

    for place, changes in sweep(
        plan.workspace, plan.atlases, dry_run=dry_run, left_alone=left_alone
    ):
        announce_removal(builder, task, place, changes, dry_run)


def _forget_former_folders(plan: Plan) -> None:
    with Cache(plan.workspace) as cache:
        former_folders.remember(plan.workspace, cache, alone=True)


def _is_ignored(plan: Plan, group: str, atlas: str) -> bool:
    """Whether an atlas or its `each` table is ignored. The atlas may have left the config."""
    tables = (f.recipe for f in plan.each_tables if atlas.startswith(f"{f.recipe.name}/"))
    recipes = (*tables, *(recipe for recipe in plan.singles if recipe.name == atlas))
    return is_ignored(f"{group}:{atlas}") or any(is_skipped(group, recipe) for recipe in recipes)


def _refreshed(plan: Plan, ignored_tables: list[str]) -> Plan:
    """The plan now that the `after` tasks have run. Raises PackratError for a broken table."""
    if any(table.recipe.after for table in plan.each_tables):
        plan = plan.refreshed()
    fail_on(p for f in plan.each_tables if f.recipe.name not in ignored_tables for p in f.problems)
    return plan
