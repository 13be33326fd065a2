"""`packrat check`"""

import argparse

from packrat_tasks.bake.builder import Builder
from packrat_tasks.bake.cross_checks import cross_problems
from packrat_tasks.base import console
from packrat_tasks.base.errors import FileChangedError, PackratError, Problem, fail_on
from packrat_tasks.base.machine import machine
from packrat_tasks.model.settings import BUNDLES_FILE, Job
from packrat_tasks.outputs.folder import Folder
from packrat_tasks.outputs.sweep import sweep
from packrat_tasks.tasks.bundles import bundles_are_stale
from packrat_tasks.tasks.load_for_commands import add_loading_arguments, load_plans

PURPOSE = "list what a bake would change, and fail if anything would; writes no outputs"

add_arguments = add_loading_arguments


def run(arguments: argparse.Namespace) -> int:
    from packrat_tasks.compare.differences import differences

    problems: list[Problem] = []
    builder, stale, is_foreign = Builder(), False, False
    for plan in load_plans(arguments):
        problems += (problem for table in plan.each_tables for problem in table.problems)
        for recipe in plan.atlases:
            try:
                lines, machines = differences(builder, Job(plan.workspace, recipe))
            except PackratError as error:
                problems += error.problems
            except FileChangedError as error:
                problems.append(Problem(error.path, "changed during the check", "Run it again"))
            else:
                if machines:
                    heading = f"{recipe.name} differs only by processor family or system"
                    where = f"its pages were encoded on {' and '.join(machines)}"
                    _show(f"{heading}: {where}, and this is {machine()}", lines)
                    is_foreign = True
                    continue
                stale |= _show(f"{recipe.name} is not current", lines)
        if not problems:
            problems += cross_problems(plan)
        # After a failure, an atlas may only seem removed because its folder is mistyped.
        swept = () if problems else sweep(plan.workspace, plan.atlases, dry_run=True)
        shown = (Folder(place).shown(path) for place, changes in swept for path in changes.removed)
        stale |= _show("Former atlases still have outputs", [f"surplus {path}" for path in shown])
        if not problems and bundles_are_stale(plan):
            stale |= _show(
                "The bundles are not current", [Folder(plan.workspace).shown(BUNDLES_FILE)]
            )
    fail_on(problems)
    if is_foreign:
        console.say("Bake and check pages for the GPU on one kind of machine.")
    if stale or not is_foreign:
        console.say(
            "Run doit, and commit what it changes." if stale else "Everything is up to date."
        )
    return 1 if stale or is_foreign else 0


def _show(heading: str, differences: list[str]) -> bool:
    """Show the differences, and say whether there were any."""
    if differences:
        console.say(f"{heading}:")
    for line in differences:
        console.say(f"  {line}")
    return bool(differences)
