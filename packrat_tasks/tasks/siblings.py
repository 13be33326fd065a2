"""Subtasks that wait for the others of their group."""

from collections.abc import Iterable

from packrat_tasks.model.settings import Recipe
from packrat_tasks.tasks.doit_run import Task
from packrat_tasks.tasks.saved import forget_if_garbled, is_ignored


class DependsOnSiblings:
    """Makes a subtask wait for others of its group, whose name is known only once doit has it.

    Ignored ones are left out, as doit would ignore this subtask with them.
    """

    def __init__(self, siblings: Iterable[Recipe]) -> None:
        self._siblings = list(siblings)

    def configure_task(self, task: Task) -> None:
        group = group_of(task)
        siblings = {f"{group}:{recipe.name}": recipe for recipe in self._siblings}
        forget_if_garbled([group, task.name, *siblings])
        task.task_dep.extend(name for name, r in siblings.items() if not is_skipped(group, r))


def group_of(task: Task) -> str:
    return str(task.name.partition(":")[0])


def is_skipped(group: str, recipe: Recipe) -> bool:
    """Whether doit ignores a subtask, or else a task that it waits for."""
    return any(map(is_ignored, [f"{group}:{recipe.name}", *recipe.after]))
