"""`packrat repack`"""

import argparse

from packrat_tasks import console
from packrat_tasks.config.tables import nearest
from packrat_tasks.errors import PackratError, Problem, fail_on
from packrat_tasks.model import Job
from packrat_tasks.status import look
from packrat_tasks.tasks.loading import add_dodo_arguments, load_plans
from packrat_tasks.workers import workers_for

PURPOSE = "lay stable atlases out afresh, and write their outputs and locks"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    told = "atlases or `each` tables (default: every stable atlas)"
    parser.add_argument("atlases", nargs="*", metavar="ATLAS", help=told)
    add_dodo_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from packrat_tasks.bake import bake

    problems: list[Problem] = []
    for job in _chosen(arguments):
        report = bake(job, look(job), workers_for(job.workspace), repack=True)
        console.warn(report.warnings)
        problems += report.problems
        if not report.problems:
            console.say(report.line() or f"{job.recipe.name}: already as a fresh layout has it")
    fail_on(problems)
    return 0


def _chosen(arguments: argparse.Namespace) -> list[Job]:
    plans = load_plans(arguments)
    config = plans[0].workspace.config
    named: dict[str, list[Job]] = {}
    for plan in plans:
        tables = [(family.recipe.name, family.members) for family in plan.families]
        for name, recipes in [*((recipe.name, [recipe]) for recipe in plan.atlases), *tables]:
            stable = (Job(plan.workspace, recipe) for recipe in recipes if recipe.settings.stable)
            named.setdefault(name, []).extend(stable)

    wanted = [name.removeprefix("atlas:") for name in arguments.atlases]
    for name in wanted:
        if name not in named:
            raise PackratError([Problem(config, f"has no atlas `{name}`", nearest(name, named))])
    jobs = {(j.workspace.config, j.recipe.name): j for name in wanted or named for j in named[name]}
    if not jobs or not all(named[name] for name in wanted):
        cause = "only an atlas with stable = true has a layout to start afresh"
        raise PackratError([Problem(config, cause, "Run doit, which packs the others anew")])
    return list(jobs.values())
