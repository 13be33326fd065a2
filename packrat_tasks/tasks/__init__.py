"""The doit adapter.

Each atlas is a subtask whose one target is its manifest. There is no `file_dep`: doit would record
a file saved during a build as built, and overlook an edited output. No global setting is changed.
Actions are module-level functions over plain records, so they survive `doit -n` under spawn.
"""

import os
from collections.abc import Callable, Iterator
from typing import Any

from doit.exceptions import InvalidDodoFile

from packrat_tasks.config import load_file, load_project
from packrat_tasks.config.api import Project, StrPath
from packrat_tasks.console import error_lines
from packrat_tasks.errors import PackratError
from packrat_tasks.model import Job
from packrat_tasks.plan import Plan, make_plan
from packrat_tasks.tasks.atlas import atlas_task
from packrat_tasks.tasks.family import family_task
from packrat_tasks.tasks.run import dodo_globals
from packrat_tasks.tasks.tidy import tidy_task

TaskCreator = Callable[[], Iterator[dict[str, Any]]]


def atlas_tasks(config: StrPath | Project = "packrat.toml") -> TaskCreator:
    """A doit task creator with a subtask for each atlas. Assign it to `task_atlas` in `dodo.py`.

    `config` is a TOML file, whose path counts from the folder of `dodo.py`, or a `Project`.
    """
    dodo = dodo_globals()
    folder, file = os.path.split(os.path.abspath(dodo.get("__file__", "dodo.py")))

    def task_atlas() -> Iterator[dict[str, Any]]:
        """Bake sprite atlases"""
        # Two Projects in one dodo.py are told apart by the names that they were given there.
        names = [name for name, value in dodo.items() if value is task_atlas]
        yield from _subtasks(_load(config, folder, ":".join([file, *names[:1]])))

    return task_atlas


def _load(config: StrPath | Project, folder: str, project_name: str) -> Plan:
    try:
        if isinstance(config, Project):
            return make_plan(*load_project(config, folder, project_name))
        return make_plan(*load_file(config, folder))
    except PackratError as error:
        raise InvalidDodoFile(
            f"Packrat cannot use its config\n{error_lines(error.problems)}"
        ) from None


def _subtasks(plan: Plan) -> Iterator[dict[str, Any]]:
    for recipe in plan.atlases:
        yield atlas_task(Job(plan.workspace, recipe))
    for family in plan.families:
        yield family_task(plan, family)
    yield tidy_task(plan)
