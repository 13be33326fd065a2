"""When `bundles.json` is written and removed. A project without one never loads its code."""

import os
from contextlib import suppress

from packrat_tasks.bake.builder import Builder
from packrat_tasks.bake.plan import Plan
from packrat_tasks.base.errors import PackratError
from packrat_tasks.base.names import joined
from packrat_tasks.model.settings import BUNDLES_FILE, Workspace
from packrat_tasks.tasks.doit_run import Task
from packrat_tasks.tasks.reporting import announce_removal


def bundles_are_stale(plan: Plan) -> bool:
    if not _may_have_bundles(plan.workspace):
        return False
    from packrat_tasks.bake import bundles

    return bundles.change_due(plan) is not None


def write_bundles(builder: Builder, plan: Plan) -> None:
    from packrat_tasks.bake import bundles

    builder.listener.warned(bundles.write(plan))


def remove_bundles(builder: Builder, task: Task, workspace: Workspace, dry_run: bool) -> None:
    if _may_have_bundles(workspace):
        from packrat_tasks.bake import bundles
        from packrat_tasks.outputs.update import Changes

        if bundles.remove(workspace, dry_run=dry_run):
            changes = Changes([], [], [])._replace(removed=[BUNDLES_FILE])
            announce_removal(builder, task, workspace, changes, dry_run)


class BundlesTeardown:
    """Follows the atlases of a run that ends before `_tidy`, as their hashed names have changed."""

    def __init__(self, builder: Builder, plan: Plan) -> None:
        self._builder, self._plan, self._is_done = builder, plan, False

    def run_once(self) -> None:
        if self._is_done or self._plan.workspace.shard.total > 1:
            return
        from packrat_tasks.bake import bundles

        self._is_done = True
        with suppress(PackratError):  # `_tidy` reports it.
            plan = self._plan.refreshed()
            is_whole = not any(table.problems for table in plan.each_tables)
            if is_whole and bundles.change_due(plan):
                write_bundles(self._builder, plan)


def _may_have_bundles(workspace: Workspace) -> bool:
    return bool(workspace.bundles) or os.path.lexists(joined(workspace.output, BUNDLES_FILE))
