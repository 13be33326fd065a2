"""The subtask of an `each` table: it stands for all its atlases, and bakes the late ones.

A late atlas is one whose art appears only once `after` has run, when doit's tasks are already
fixed. From the next run on, it has a subtask of its own.
"""

from typing import Any

from packrat_tasks.bake.builder import Builder
from packrat_tasks.bake.plan import Plan
from packrat_tasks.bake.shards import own_share
from packrat_tasks.base.errors import PackratError, Problem
from packrat_tasks.model.settings import Job
from packrat_tasks.sources.find.discovery import Family
from packrat_tasks.tasks.atlas import (
    Diagnosable,
    Handover,
    bake_and_announce,
    problems_ahead,
    take_handover,
    take_policy,
    upload_afterwards,
)
from packrat_tasks.tasks.cleaning import Cleaner
from packrat_tasks.tasks.doit_run import Task, current_run
from packrat_tasks.tasks.other_shard import unmet_need
from packrat_tasks.tasks.reporting import UNCAPTURED, Action, failure
from packrat_tasks.tasks.siblings import DependsOnSiblings
from packrat_tasks.tasks.values import Values, values_of


def each_task(builder: Builder, plan: Plan, family: Family, cleaner: Cleaner) -> dict[str, Any]:
    return {
        "name": family.recipe.name,
        "doc": f"an atlas for each of {', '.join(family.recipe.each)}",
        "task_dep": list(family.recipe.after),
        "uptodate": [IsComplete(builder, plan, family)],
        "actions": [Action(bake_late_atlases, [builder, plan, family])],
        "clean": [(cleaner.clean, [[member.name for member in family.members]])],
        **UNCAPTURED,
    }


class IsComplete(DependsOnSiblings, Diagnosable):
    def __init__(self, builder: Builder, plan: Plan, family: Family) -> None:
        super().__init__(family.members)
        self._builder, self._plan, self._family = builder, plan, family
        self._reasons: list[str] = []

    def __repr__(self) -> str:
        return "; ".join(self._reasons) or "its atlases have changed"

    def __call__(self, task: Task, values: Values) -> bool:
        workspace, now = self._plan.workspace, _refreshed(self._plan, self._family)
        self._reasons = [problem.cause for problem in now.problems]
        if run := current_run():
            may_lack = workspace.shard.total > 1 and now.recipe.after  # Late ones have no stand-in.
            refusal = unmet_need(run, task) if may_lack else None
            take_policy(self._builder, run)
            task.meta = {"handover": Handover(self._builder.policy, refusal=refusal)}
            if refusal:
                return False
            if workspace.remote and (late := _late(self._plan, self._family, now)):
                scans = [(job, self._builder.scan(job)) for job in late]
                self._builder.download(scans)
                upload_afterwards(self._builder, task, scans)
        else:  # In a run, the atlases have been baked by now.
            stale = (m for m in now.members if self._builder.scan(Job(workspace, m)).reasons)
            self._reasons += (f"{member.name} is stale" for member in stale)
        unchanged = now.members == self._family.members and not self._reasons
        return unchanged and values == values_of(workspace, [m.name for m in now.members])

    def problems(self) -> list[Problem]:
        return [] if self._family.recipe.after else self._family.problems


def bake_late_atlases(builder: Builder, plan: Plan, family: Family, task: Task) -> Any:
    now = _refreshed(plan, family)
    problems = list(now.problems)
    handover = take_handover(builder, task)
    if handover.refusal:
        return failure([handover.refusal])
    for job in _late(plan, family, now):
        problems += bake_and_announce(builder, job, task).problems
    if problems:
        return failure([*problems, *problems_ahead(builder)])
    return values_of(plan.workspace, [member.name for member in now.members])


def _late(plan: Plan, family: Family, now: Family) -> list[Job]:
    known = {member.match for member in family.members}
    late = own_share(
        plan.workspace, [member for member in now.members if member.match not in known]
    )
    return [Job(plan.workspace, member) for member in late]


def _refreshed(plan: Plan, family: Family) -> Family:
    if not family.recipe.after:
        return family
    try:
        return plan.refreshed().families[plan.families.index(family)]
    except PackratError as error:
        return family._replace(problems=list(error.problems))
