"""The configs of a `dodo.py`, for commands that run no task."""

import argparse
from functools import partial
from typing import Any

from doit import Globals
from doit.cmd_base import get_loader
from doit.cmd_list import List
from doit.dependency import Dependency
from doit.doit_cmd import DoitMain
from doit.exceptions import InvalidDodoFile
from doit.loader import generate_tasks

from packrat_tasks.bake.plan import Plan
from packrat_tasks.base import console
from packrat_tasks.base.errors import PackratError, Problem
from packrat_tasks.tasks.config_source import ConfigError, ConfigSource
from packrat_tasks.tasks.database import copy_of_database
from packrat_tasks.tasks.doit_run import Task, checks_of
from packrat_tasks.tasks.tidy import IsTidy


def add_dodo_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-f", "--file", metavar="FILE", help="the dodo file (default: dodo.py)")
    add("-d", "--dir", metavar="FOLDER", help="doit's working folder (default: the dodo file's)")
    add("--profile", metavar="NAME", help="use the settings of this profile in the config")


def profile_words(arguments: argparse.Namespace) -> list[str]:
    """`--profile` as doit takes it. The last of two such words wins."""
    return [f"profile={arguments.profile}"] if arguments.profile else []


def add_loading_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the arguments that `load_plans` reads."""
    purpose = "variables for `get_var` in the dodo file, as doit takes them"
    parser.add_argument("variables", nargs="*", metavar="NAME=VALUE", help=purpose)
    add_dodo_arguments(parser)


def dodo_options(arguments: argparse.Namespace) -> dict[str, str]:
    """The `-f` and `-d` arguments that were given, under doit's names for them."""
    given = {"dodoFile": arguments.file, "cwdPath": arguments.dir}
    return {key: value for key, value in given.items() if value}


def load_plans(arguments: argparse.Namespace) -> list[Plan]:
    return [plan for _, plan in load_configs(arguments)]


def load_configs(arguments: argparse.Namespace) -> list[tuple[ConfigSource, Plan]]:
    """Load the tasks as `doit list` would, but with a copy of doit's database."""
    Globals.dep_manager = None  # An earlier run in this process leaves its own there, closed.
    main = DoitMain()
    main.process_args([*arguments.variables, *profile_words(arguments)])
    config = {**main.config, "list": main.config.get("run", {})}  # the settings of plain `doit`
    command = List(task_loader=get_loader(config), config=config)
    values, _ = command.cmdparser.parse([])
    for key, value in dodo_options(arguments).items():
        values[key] = value
    try:
        command.loader.setup(values)
        values.update_defaults(command.loader.load_doit_config())
        with copy_of_database(str(values["dep_file"]), partial(_database, command, values)):
            tasks = command.loader.load_tasks(command, [])
            tasks += delayed_tasks(tasks, values["dodoFile"])
    except (ConfigError, PackratError) as error:
        raise PackratError(error.problems) from None
    except Exception as error:  # The user's own code may raise anything.
        cause = str(error).split("\n")[0].rstrip(".")
        if isinstance(error, InvalidDodoFile):
            fix = "Run this in the project's folder, or correct -f or -d"
        else:
            cause, fix = f"{type(error).__name__}: {cause}", "Run `doit list` for the details"
        raise PackratError([Problem(values["dodoFile"], cause, fix)]) from None
    if configs := [(check.source, check.plan) for check in checks_of(tasks, IsTidy)]:
        return configs
    fix = "Add `task_atlas = atlas_tasks()` to it"
    raise PackratError([Problem(values["dodoFile"], "has no atlas tasks", fix)])


def _database(command: Any, values: dict[str, Any], path: str) -> Any:
    checker = command.get_checker_cls(values["check_file_uptodate"])
    codec = command.get_codec_cls(values["codec_cls"])
    return Dependency(command.get_backends()[values["backend"]], path, checker, codec)


def delayed_tasks(tasks: list[Task], dodo: str) -> list[Task]:
    """The tasks of `create_after(creates=...)`, for which doit has given only placeholders.

    Such a creator may fail just because another task has yet to make what it reads. So a failure is
    only a warning, provided that some atlases were found.
    """
    made: list[Task] = []
    failures: dict[str, Exception] = {}
    for creator, task in {task.loader.creator: task for task in tasks if task.loader}.items():
        try:
            made += generate_tasks(task.name, creator(**task.loader.kwargs or {}))
        except ConfigError:
            raise
        except Exception as error:
            failures[task.name] = error
    for name, failure in failures.items():
        cause = f"the task `{name}` cannot be created yet ({type(failure).__name__})"
        if not checks_of(tasks + made, IsTidy):
            raise PackratError([Problem(dodo, cause, "Run doit first")])
        console.warn([Problem(dodo, cause, "If it has atlases, run doit first")])
    return made
