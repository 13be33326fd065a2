"""A placeholder task for an atlas of another shard, so that tasks which name it still load."""

from typing import Any
from weakref import WeakKeyDictionary

from packrat_tasks.base.errors import Problem
from packrat_tasks.model.settings import Job
from packrat_tasks.tasks.doit_run import Run, Task, current_run, is_packrat_task, with_dependencies
from packrat_tasks.tasks.reporting import UNCAPTURED, Action, failure
from packrat_tasks.tasks.values import manifest_spellings

_dependents: WeakKeyDictionary[object, dict[str, str]] = WeakKeyDictionary()  # for each run


def placeholder_task(job: Job) -> dict[str, Any]:
    return {
        "name": job.recipe.name,
        "doc": "baked by another shard",
        "title": _title,
        "targets": manifest_spellings(job),
        "uptodate": [_IsUnneeded()],
        "actions": [Action(_refuse_if_needed)],
        **UNCAPTURED,
    }


def missing_dependency(run: Run, task: Task) -> Problem | None:
    """A problem if a user's task in this run depends on `task`, which this shard cannot finish."""
    tasks = run.dispatcher.tasks
    if (dependents := _dependents.get(run.dispatcher)) is None:
        reached = (tasks[name] for name in with_dependencies(tasks, run.dispatcher.selected_tasks))
        user_tasks = [task.name for task in reached if task.actions and not is_packrat_task(task)]
        dependents = {
            need: name for name in user_tasks for need in with_dependencies(tasks, [name])
        }
        _dependents[run.dispatcher] = dependents
    if task.name not in dependents:
        return None
    user_task = dependents[task.name]
    cause = f"the task `{user_task}` needs `{task.name}`, which this shard alone cannot bake"
    fix = "Run only `doit atlas` in each shard, and run that task in the last job"
    return Problem("PACKRAT_SHARD", cause, fix)


def _title(task: Task) -> str:
    return f"{task.name} (left to another shard)"


class _IsUnneeded:
    def __repr__(self) -> str:
        return "a task needs it, and another shard bakes it"

    def __call__(self, task: Task) -> bool:
        run = current_run()
        task.meta = {"problem": run and missing_dependency(run, task)}
        return not task.meta["problem"]


def _refuse_if_needed(task: Task) -> Any:
    return failure([problem]) if (problem := task.meta["problem"]) else None
