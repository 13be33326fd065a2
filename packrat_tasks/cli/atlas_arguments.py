"""The atlases that a command line names."""

from collections.abc import Sequence

from packrat_tasks.bake.plan import Plan
from packrat_tasks.base.errors import Problem, fail_on
from packrat_tasks.config.tables import nearest
from packrat_tasks.model.settings import Job, shown_names


def choose(plans: Sequence[Plan], names: Sequence[str]) -> tuple[dict[str, Job], list[Problem]]:
    """The named atlases and `each` tables (default: all) as jobs, and those tables' problems."""
    wanted = [name.removeprefix("atlas:") for name in names]
    known: set[str] = set()
    jobs: dict[str, Job] = {}
    problems: list[Problem] = []

    def is_wanted(*aliases: str) -> bool:
        known.update(aliases)
        return not wanted or any(alias in wanted for alias in aliases)

    shown = shown_names(Job(p.workspace, recipe).id for p in plans for recipe in p.atlases)
    for plan in plans:
        tables = {member.name: f.recipe.name for f in plan.each_tables for member in f.members}
        problems += (p for f in plan.each_tables if is_wanted(f.recipe.name) for p in f.problems)
        for job in (Job(plan.workspace, recipe) for recipe in plan.atlases):
            name = shown[job.id]
            if is_wanted(name, tables.get(job.recipe.name, name)):
                jobs[name] = job

    config, unknown = plans[0].workspace.config, (name for name in wanted if name not in known)
    fail_on(Problem(config, f"has no atlas `{name}`", nearest(name, known)) for name in unknown)
    return jobs, problems
