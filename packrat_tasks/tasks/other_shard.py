"""In a shard, the stand-in for another shard's atlas, so that tasks which name it still load."""

from typing import Any
from weakref import WeakKeyDictionary

from packrat_tasks.base.errors import Problem
from packrat_tasks.model.settings import Job
from packrat_tasks.tasks.doit_run import Run, Task, current_run, is_packrats, with_needs
from packrat_tasks.tasks.reporting import UNCAPTURED, Action, failure
from packrat_tasks.tasks.values import manifest_spellings

_users: WeakKeyDictionary[object, dict[str, str]] = WeakKeyDictionary()  # by run


def idle_task(job: Job) -> dict[str, Any]:
    return {
        "name": job.recipe.name,
        "doc": "baked by another shard",
        "title": _title,
        "targets": manifest_spellings(job),
        "uptodate": [_IsUnneeded()],
        "actions": [Action(_refuse_if_needed)],
        **UNCAPTURED,
    }


def unmet_need(run: Run, task: Task) -> Problem | None:
    """The problem, if a task of the user's in this run would read what this shard does not bake."""
    tasks = run.dispatcher.tasks
    if (users := _users.get(run.dispatcher)) is None:
        reached = (tasks[name] for name in with_needs(tasks, run.dispatcher.selected_tasks))
        own = [task.name for task in reached if task.actions and not is_packrats(task)]
        users = {need: name for name in own for need in with_needs(tasks, [name])}
        _users[run.dispatcher] = users
    if task.name not in users:
        return None
    cause = f"the task `{users[task.name]}` needs `{task.name}`, which other shards have a part in"
    return Problem("PACKRAT_SHARD", cause, "Give shards `doit atlas`, and run it in the last job")


def _title(task: Task) -> str:
    return f"{task.name} (left to another shard)"


class _IsUnneeded:
    def __repr__(self) -> str:
        return "a task needs it, and another shard bakes it"

    def __call__(self, task: Task) -> bool:
        run = current_run()
        task.meta = {"problem": run and unmet_need(run, task)}
        return not task.meta["problem"]


def _refuse_if_needed(task: Task) -> Any:
    return failure([problem]) if (problem := task.meta["problem"]) else None
