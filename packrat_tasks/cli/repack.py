"""`packrat repack`"""

import argparse

from packrat_tasks.bake.builder import Builder
from packrat_tasks.base import console
from packrat_tasks.base.errors import Problem, fail_on
from packrat_tasks.cli.atlas_arguments import choose
from packrat_tasks.model.settings import Job
from packrat_tasks.tasks.load_for_commands import add_loading_arguments, load_plans

PURPOSE = "pack stable atlases from scratch, and write their outputs and layout locks"

_FIX = "Run doit, which packs an atlas from scratch unless it has stable = true"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    purpose = "atlases or `each` tables (default: every stable atlas)"
    parser.add_argument("atlases", nargs="*", metavar="ATLAS", help=purpose)
    add_loading_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    builder, (jobs, problems) = Builder(), _chosen(arguments)
    for job in jobs:
        result = builder.bake(job, repack=True)
        problems += result.problems
        if not result.problems:
            console.say(result.line() or f"{job.recipe.name}: repacking changed nothing")
    fail_on(problems)
    return 0


def _chosen(arguments: argparse.Namespace) -> tuple[list[Job], list[Problem]]:
    """The stable atlases that were asked for. Naming another kind is an error."""
    plans = load_plans(arguments)
    jobs, problems = choose(plans, arguments.atlases)
    stable = {name: job for name, job in jobs.items() if job.recipe.settings.stable}
    if arguments.atlases:
        fail_on(
            Problem(job.workspace.config, f"the atlas `{name}` is not stable", _FIX)
            for name, job in jobs.items()
            if name not in stable
        )
    elif not stable:
        problems.append(
            Problem(
                plans[0].workspace.config, "no atlas is stable, so there is nothing to repack", _FIX
            )
        )
    return list(stable.values()), problems
