"""Running doit on the atlas tasks alone, whatever they are called and whatever else there is."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from doit.cmd_base import get_loader
from doit.cmd_run import Run
from doit.doit_cmd import DoitMain
from doit.exceptions import InvalidCommand, InvalidDodoFile, InvalidTask

from packrat_tasks.base.errors import PackratError, Problem, fail_on
from packrat_tasks.base.names import is_below, relative
from packrat_tasks.config.tables import nearest
from packrat_tasks.model.settings import Workspace
from packrat_tasks.tasks.config_source import ConfigError
from packrat_tasks.tasks.doit_run import Task, checks_of
from packrat_tasks.tasks.load_for_commands import delayed_tasks
from packrat_tasks.tasks.siblings import group_of
from packrat_tasks.tasks.tidy import IsTidy


def run_atlas_tasks(
    atlases: Sequence[str], variables: Sequence[str], options: Mapping[str, str], public: str | None
) -> int:
    """Bake these atlases or else all, and give doit's exit status. `options` are doit's."""
    main = DoitMain()
    main.process_args(variables)
    loader = get_loader(main.config)
    load_tasks, dodo = loader.load_tasks, options.get("dodoFile", "dodo.py")

    def load_and_select(cmd: Any, pos_args: list[str]) -> list[Task]:
        tasks: list[Task] = load_tasks(cmd, pos_args)
        known = tasks + delayed_tasks(tasks, dodo)
        cmd.sel_tasks = _selected(known, atlases, dodo)
        for check in checks_of(known, IsTidy) if public else ():
            fail_on(_unshipped(check.plan.workspace, public or ""))
        return tasks

    loader.load_tasks = load_and_select
    command = Run(task_loader=loader, config=main.config, opt_vals=dict(options))
    try:
        return int(command.parse_execute([]))
    except ConfigError as error:
        raise PackratError(error.problems) from None
    except (InvalidCommand, InvalidDodoFile, InvalidTask) as error:
        cause = str(error).split("\n")[0].rstrip(".")
        fix = "Correct that file, or run this in a folder that `packrat init` has set up"
        raise PackratError([Problem(dodo, cause, fix)]) from None


def _unshipped(workspace: Workspace, public: str) -> Iterator[Problem]:
    if not is_below(os.path.realpath(workspace.output), public):
        shown, folder = (
            workspace.shown(workspace.output),
            relative(public, os.path.realpath(workspace.root)),
        )
        cause = f"the atlases go to {shown}, but only what lies in {folder} is shipped"
        yield Problem(
            workspace.config, cause, f'Set output = "{folder}/atlases", in any profile too'
        )


def _selected(tasks: list[Task], atlases: Sequence[str], dodo: str) -> list[str]:
    groups = {group_of(task): c.plan for task in tasks for c in checks_of([task], IsTidy)}
    if not groups:
        fix = "Add `task_atlas = atlas_tasks()` to it"
        raise PackratError([Problem(dodo, "has no atlas tasks", fix)])
    named: dict[str, list[str]] = {}
    for group, plan in groups.items():
        for recipe in plan.atlases + plan.each_recipes:
            named.setdefault(recipe.name, []).append(f"{group}:{recipe.name}")
    wanted = [name.removeprefix("atlas:") for name in atlases]
    config = next(iter(groups.values())).workspace.config
    unknown = (name for name in wanted if name not in named)
    fail_on(Problem(config, f"has no atlas `{name}`", nearest(name, named)) for name in unknown)
    return [task for name in wanted for task in named[name]] or list(groups)
