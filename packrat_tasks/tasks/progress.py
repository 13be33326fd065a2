"""Keeping the watcher still from a run's first task until its last atlas is baked.

The user's tasks may come before any of Packrat's, and doit has no hook for that. But it consults
its database about every task, always in the main process, so those calls are followed.
"""

import os
import time
from typing import Any

from packrat_tasks.tasks.doit_run import (
    Run,
    Task,
    current_run,
    is_packrats,
    run_command,
    with_needs,
)
from packrat_tasks.tasks.run_locks import Note, Presence
from packrat_tasks.tasks.tidy import IsTidy

_OPEN = (None, "run")  # doit's `run_status` of a task that is not done
_PATIENCE = 3.0  # seconds for which a task that the watcher has begun is waited for


def follow_run(dodo_folder: str) -> None:
    """Does nothing unless a plain `doit run` is loading its tasks."""
    command = run_command()
    if command is None or hasattr(command, "packrat_progress"):
        return
    progress = command.packrat_progress = _Progress(Presence(dodo_folder))
    if command.dep_manager:
        progress.follow(command.dep_manager)
        return
    load_tasks = command.loader.load_tasks

    def load_and_follow(cmd: Any, pos_args: list[str]) -> Any:
        del command.loader.load_tasks
        progress.follow(cmd.dep_manager)
        return load_tasks(cmd=cmd, pos_args=pos_args)

    command.loader.load_tasks = load_and_follow


class _Progress:
    def __init__(self, presence: Presence) -> None:
        self._presence, self._began = presence, time.time()
        self._run: Run | None = None
        self._is_over = False
        self._ahead: list[str] = []  # tasks that bake, or may create one that does
        self._executed: set[bool] = set()  # whether they were Packrat's
        self._read: list[tuple[Task, float]] = []

    def follow(self, database: Any) -> None:
        get_status, save_success, close = database.get_status, database.save_success, database.close

        def status(task: Task, *args: Any, **kwargs: Any) -> Any:
            self._reach(task)
            found = get_status(task, *args, **kwargs)
            if self._run and task.actions and (found.status == "run" or self._run.always):
                self._executed.add(is_packrats(task))
            return found

        def success(task: Task, *args: Any, **kwargs: Any) -> None:
            save_success(task, *args, **kwargs)
            if self._run and not self._has_more(self._run, besides=task.name):
                self._end()

        def end() -> None:
            try:
                close()
            finally:
                self._end()

        database.get_status, database.save_success, database.close = status, success, end

    def _reach(self, task: Task) -> None:
        if self._is_over or not (run := self._run or current_run()):
            return
        if not self._has_more(run):
            self._end()
            return
        if self._run is None:
            self._run = run
            self._begin(run)
        self._read.append((task, time.time()))

    def _has_more(self, run: Run, besides: str = "") -> bool:
        nodes, tasks = run.dispatcher.nodes, run.dispatcher.tasks

        def is_ahead(name: str) -> bool:
            is_done = name == besides or (name in nodes and nodes[name].run_status not in _OPEN)
            return not is_done and (is_packrats(tasks[name]) or bool(tasks[name].loader))

        while self._ahead and not is_ahead(self._ahead[-1]):
            self._ahead.pop()
        if not self._ahead:  # A run learns of some tasks only on its way.
            reached = with_needs(tasks, [*run.dispatcher.selected_tasks, *nodes])
            self._ahead = list(filter(is_ahead, reached))
        return bool(self._ahead)

    def _begin(self, run: Run) -> None:
        presence, tasks = self._presence, run.dispatcher.tasks.values()
        checks = (check for task in tasks for check, _, _ in task.uptodate)
        if any(isinstance(c, IsTidy) and c.plan.workspace.cache == presence.folder for c in checks):
            presence.make_folder()  # Otherwise that is left to a watcher.
        presence.run.hold()
        deadline = time.monotonic() + _PATIENCE
        while presence.watcher.is_held() and time.monotonic() < deadline:
            time.sleep(0.01)

    def _end(self) -> None:
        if self._run and self._executed:
            read = {
                os.path.abspath(path): moment
                for task, moment in reversed(self._read)
                for path in (task.targets if is_packrats(task) else (*task.file_dep, *task.watch))
            }
            self._presence.leave(Note(self._began, time.time(), False in self._executed, read))
        self._presence.run.release()
        self._run, self._is_over = None, True
