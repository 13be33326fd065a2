"""Subtasks that wait for the others of their group."""

from collections.abc import Iterable

from packrat_tasks.model.settings import Recipe
from packrat_tasks.tasks.doit_run import Task
from packrat_tasks.tasks.saved import forget_if_corrupt, is_ignored


class DependsOnSiblings:
    """Makes a subtask depend on others of its group, once doit has given the group its name.

    Ignored subtasks are left out, or doit would ignore this one too.
    """

    def __init__(self, siblings: Iterable[Recipe]) -> None:
        self._siblings = list(siblings)

    def configure_task(self, task: Task) -> None:
        group = group_of(task)
        siblings = {f"{group}:{recipe.name}": recipe for recipe in self._siblings}
        forget_if_corrupt([group, task.name, *siblings])
        task.task_dep.extend(name for name, r in siblings.items() if not is_skipped(group, r))


def group_of(task: Task) -> str:
    return str(task.name.partition(":")[0])


def is_skipped(group: str, recipe: Recipe) -> bool:
    """Whether doit ignores a subtask, or else a task that it waits for."""
    return any(map(is_ignored, [f"{group}:{recipe.name}", *recipe.after]))
