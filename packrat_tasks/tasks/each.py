"""The subtask of an `each` table: it stands for all its atlases, and bakes the late ones.

A late atlas is one whose art appears only once `after` has run, when doit's tasks are already
fixed. From the next run on, it has a subtask of its own.
"""

from typing import TYPE_CHECKING, Any

from packrat_tasks.bake.plan import Plan
from packrat_tasks.bake.scan import scan
from packrat_tasks.bake.shards import own_share
from packrat_tasks.base.errors import PackratError, Problem
from packrat_tasks.base.signals import hide_doits_traceback, without_traceback
from packrat_tasks.model.settings import Job
from packrat_tasks.sources.find.discovery import Family
from packrat_tasks.tasks.atlas import (
    Briefing,
    Diagnosable,
    bake_and_announce,
    problems_ahead,
    take_briefing,
)
from packrat_tasks.tasks.common import (
    UNCAPTURED,
    Cleaner,
    DependsOnSiblings,
    Task,
    Values,
    failure,
    values_of,
)
from packrat_tasks.tasks.doit_run import current_run
from packrat_tasks.tasks.other_shard import unmet_need
from packrat_tasks.tasks.output import Action

if TYPE_CHECKING:
    from packrat_tasks.tasks.remote_sync import Exchange


def family_task(
    plan: Plan, family: Family, cleaner: Cleaner, exchange: "Exchange | None"
) -> dict[str, Any]:
    return {
        "name": family.recipe.name,
        "doc": f"an atlas for each of {', '.join(family.recipe.each)}",
        "task_dep": list(family.recipe.after),
        "uptodate": [IsComplete(plan, family, exchange)],
        "actions": [Action(bake_late_atlases, [plan, family])],
        "clean": [(cleaner.clean, [[member.name for member in family.members]])],
        **UNCAPTURED,
    }


class IsComplete(DependsOnSiblings, Diagnosable):
    def __init__(self, plan: Plan, family: Family, exchange: "Exchange | None") -> None:
        super().__init__(family.members)
        self._plan, self._family, self.exchange = plan, family, exchange
        self._reasons: list[str] = []

    def __repr__(self) -> str:
        return "; ".join(self._reasons) or "its atlases have changed"

    @without_traceback()
    def __call__(self, task: Task, values: Values) -> bool:
        workspace, now = self._plan.workspace, _refreshed(self._plan, self._family)
        self._reasons = [problem.cause for problem in now.problems]
        if run := current_run():
            may_lack = workspace.shard.total > 1 and now.recipe.after  # Late ones have no stand-in.
            refusal = unmet_need(run, task) if may_lack else None
            task.meta = {"briefing": Briefing(run.always, run.processes, refusal=refusal)}
            if refusal:
                return False
            if run.processes > 1 and now.members != self._family.members:
                hide_doits_traceback()
            if self.exchange and (late := _late(self._plan, self._family, now)):
                self.exchange.trade(task, run, [(job, scan(job)) for job in late])
        else:  # In a run, the atlases have been baked by now.
            stale = (member for member in now.members if scan(Job(workspace, member)).reasons)
            self._reasons += (f"{member.name} is stale" for member in stale)
        unchanged = now.members == self._family.members and not self._reasons
        return unchanged and values == values_of(workspace, [m.name for m in now.members])

    def problems(self) -> list[Problem]:
        return [] if self._family.recipe.after else self._family.problems


@without_traceback()
def bake_late_atlases(plan: Plan, family: Family, task: Task) -> Any:
    now = _refreshed(plan, family)
    problems = list(now.problems)
    briefing = take_briefing(task)
    if briefing.refusal:
        return failure([briefing.refusal])
    for job in _late(plan, family, now):
        problems += bake_and_announce(job, scan(job), task, briefing).problems
    if problems:
        return failure([*problems, *problems_ahead(briefing)])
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
