"""The subtask of an `each` table. It depends on the table's atlases, and bakes any late ones.

A late atlas is one whose art appears only after the `after` tasks have run, when doit's list of
tasks is already fixed. From the next run on, it has a subtask of its own.
"""

from typing import Any

from packrat_tasks.bake.builder import Builder
from packrat_tasks.bake.plan import Plan
from packrat_tasks.bake.shards import own_share
from packrat_tasks.base.errors import PackratError, Problem
from packrat_tasks.model.settings import Job
from packrat_tasks.sources.find.discovery import EachTable
from packrat_tasks.tasks.atlas import (
    Diagnosable,
    Prepared,
    apply_run_options,
    bake_and_announce,
    take_prepared,
    unreached_problems,
    upload_afterwards,
)
from packrat_tasks.tasks.cleaning import Cleaner
from packrat_tasks.tasks.doit_run import Task, current_run
from packrat_tasks.tasks.other_shard import missing_dependency
from packrat_tasks.tasks.reporting import UNCAPTURED, Action, failure
from packrat_tasks.tasks.siblings import DependsOnSiblings
from packrat_tasks.tasks.values import Values, values_of


def each_task(builder: Builder, plan: Plan, table: EachTable, cleaner: Cleaner) -> dict[str, Any]:
    return {
        "name": table.recipe.name,
        "doc": f"an atlas for each of {', '.join(table.recipe.each)}",
        "task_dep": list(table.recipe.after),
        "uptodate": [IsComplete(builder, plan, table)],
        "actions": [Action(bake_late_atlases, [builder, plan, table])],
        "clean": [(cleaner.clean, [[member.name for member in table.members]])],
        **UNCAPTURED,
    }


class IsComplete(DependsOnSiblings, Diagnosable):
    def __init__(self, builder: Builder, plan: Plan, table: EachTable) -> None:
        super().__init__(table.members)
        self._builder, self._plan, self._table = builder, plan, table
        self._reasons: list[str] = []

    def __repr__(self) -> str:
        return "; ".join(self._reasons) or "its atlases have changed"

    def __call__(self, task: Task, values: Values) -> bool:
        workspace, now = self._plan.workspace, _refreshed(self._plan, self._table)
        self._reasons = [problem.cause for problem in now.problems]
        if run := current_run():
            # Another shard's late atlases have no placeholder task to make this check.
            may_be_partial = workspace.shard.total > 1 and now.recipe.after
            problem = missing_dependency(run, task) if may_be_partial else None
            apply_run_options(self._builder, run)
            task.meta = {"prepared": Prepared(self._builder.policy, problem=problem)}
            if problem:
                return False
            if workspace.remote and (late := _late_atlases(self._plan, self._table, now)):
                scans = [(job, self._builder.scan(job)) for job in late]
                self._builder.sync_shared_cache(scans)
                upload_afterwards(self._builder, task, scans)
        else:  # `doit info`. In a run, the atlases would have been baked by now.
            stale = (m for m in now.members if self._builder.scan(Job(workspace, m)).reasons)
            self._reasons += (f"{member.name} is stale" for member in stale)
        unchanged = now.members == self._table.members and not self._reasons
        return unchanged and values == values_of(workspace, [m.name for m in now.members])

    def problems(self) -> list[Problem]:
        return [] if self._table.recipe.after else self._table.problems


def bake_late_atlases(builder: Builder, plan: Plan, table: EachTable, task: Task) -> Any:
    now = _refreshed(plan, table)
    problems = list(now.problems)
    prepared = take_prepared(builder, task)
    if prepared.problem:
        return failure([prepared.problem])
    for job in _late_atlases(plan, table, now):
        problems += bake_and_announce(builder, job, task).problems
    if problems:
        return failure([*problems, *unreached_problems(builder)])
    return values_of(plan.workspace, [member.name for member in now.members])


def _late_atlases(plan: Plan, table: EachTable, now: EachTable) -> list[Job]:
    known = {member.match for member in table.members}
    late = own_share(
        plan.workspace, [member for member in now.members if member.match not in known]
    )
    return [Job(plan.workspace, member) for member in late]


def _refreshed(plan: Plan, table: EachTable) -> EachTable:
    """The table with the atlases that it has now that its `after` tasks have run."""
    if not table.recipe.after:
        return table
    try:
        return plan.refreshed().each_tables[plan.each_tables.index(table)]
    except PackratError as error:
        return table._replace(problems=list(error.problems))
