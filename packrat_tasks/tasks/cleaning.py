"""`doit clean`"""

from collections.abc import Iterable, Sequence
from typing import NoReturn

from doit import Globals

from packrat_tasks.bake.builder import Builder
from packrat_tasks.base import console
from packrat_tasks.base.errors import PackratError, Problem
from packrat_tasks.model.settings import Workspace
from packrat_tasks.tasks.doit_run import Task
from packrat_tasks.tasks.reporting import announce_removal


class Cleaner:
    """Cleans each atlas only once, although the subtask of its `each` table also lists it."""

    def __init__(self, builder: Builder, workspace: Workspace) -> None:
        self._builder, self._workspace = builder, workspace
        self._done: set[str] = set()

    def clean(self, atlases: Sequence[str], task: Task, dryrun: bool) -> None:
        from packrat_tasks.outputs.sweep import clean

        try:
            for atlas in (atlas for atlas in atlases if atlas not in self._done):
                self._done.add(atlas)
                changes = clean(self._workspace, atlas, dry_run=dryrun)
                announce_removal(self._builder, task, self._workspace, changes, dryrun)
        except PackratError as error:
            exit_with_problems(error.problems)


def exit_with_problems(problems: Iterable[Problem]) -> NoReturn:
    """Exit with status 1. If a clean action merely failed, doit would exit with 0."""
    console.complain(problems)
    Globals.dep_manager.close()
    raise SystemExit(1)
