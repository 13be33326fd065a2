"""Holding the run lock, which pauses a watcher, from a run's first task to its last atlas.

The user's tasks may come before any of Packrat's, and doit has no hook for the start of a run. But
it consults its database about every task, always in the main process, so those calls are wrapped.
They also show when the scans that were taken ahead may have gone out of date.
"""

import os
import time
from typing import Any

from packrat_tasks.bake.scan_ahead import ScanAhead
from packrat_tasks.tasks.atlas import scans_ahead
from packrat_tasks.tasks.doit_run import (
    Run,
    Task,
    checks_of,
    current_run,
    is_packrat_task,
    run_command,
    with_dependencies,
)
from packrat_tasks.tasks.run_locks import RunLocks, RunRecord
from packrat_tasks.tasks.tidy import IsTidy

_UNFINISHED = (None, "run")  # doit's `run_status` of a task that is not done
_WATCHER_TIMEOUT = 3.0  # seconds to wait for a user's task that the watcher has started


def track_run(dodo_folder: str) -> None:
    """Does nothing unless a plain `doit run` is loading its tasks."""
    command = run_command()
    if command is None or hasattr(command, "packrat_progress"):
        return
    progress = command.packrat_progress = _Progress(RunLocks(dodo_folder))
    if command.dep_manager:
        progress.wrap(command.dep_manager)
        return
    load_tasks = command.loader.load_tasks

    def load_and_wrap(cmd: Any, pos_args: list[str]) -> Any:
        del command.loader.load_tasks
        progress.wrap(cmd.dep_manager)
        return load_tasks(cmd=cmd, pos_args=pos_args)

    command.loader.load_tasks = load_and_wrap


class _Progress:
    def __init__(self, locks: RunLocks) -> None:
        self._locks, self._began = locks, time.time()
        self._run: Run | None = None
        self._is_over = False
        self._remaining: list[str] = []  # tasks that bake, or may create one that does
        self._executed: set[bool] = set()  # for the executed tasks, whether each is Packrat's
        self._read_times: list[tuple[Task, float]] = []
        self._executing: set[str] = set()
        self._ahead = ScanAhead()

    def wrap(self, database: Any) -> None:
        get_status, save_success, close = database.get_status, database.save_success, database.close

        def status(task: Task, *args: Any, **kwargs: Any) -> Any:
            self._on_task(task)
            found = get_status(task, *args, **kwargs)
            if self._run and task.actions and (found.status == "run" or self._run.always):
                self._executed.add(is_packrat_task(task))
                self._executing.add(task.name)
            return found

        def success(task: Task, *args: Any, **kwargs: Any) -> None:
            save_success(task, *args, **kwargs)
            if self._run and not self._has_atlases_left(self._run, besides=task.name):
                self._end()

        def end() -> None:
            try:
                close()
            finally:
                self._end()

        database.get_status, database.save_success, database.close = status, success, end

    def _on_task(self, task: Task) -> None:
        if self._is_over or not (run := self._run or current_run()):
            return
        if not self._has_atlases_left(run):
            self._end()
            return
        if self._run is None:
            self._run = run
            self._begin(run)
        # A task's `setup` tasks come between its check and its action.
        if self._executing or (task.actions and not is_packrat_task(task)):
            self._ahead.drop()
            nodes = run.dispatcher.nodes
            self._executing = {n for n in self._executing if nodes[n].run_status in _UNFINISHED}
        self._read_times.append((task, self._ahead.read_at()))

    def _has_atlases_left(self, run: Run, besides: str = "") -> bool:
        nodes, tasks = run.dispatcher.nodes, run.dispatcher.tasks

        def is_remaining(name: str) -> bool:
            is_done = name == besides or (
                name in nodes and nodes[name].run_status not in _UNFINISHED
            )
            return not is_done and (is_packrat_task(tasks[name]) or bool(tasks[name].loader))

        while self._remaining and not is_remaining(self._remaining[-1]):
            self._remaining.pop()
        if not self._remaining:  # doit finds some tasks only as it goes.
            reached = with_dependencies(tasks, [*run.dispatcher.selected_tasks, *nodes])
            self._remaining = list(filter(is_remaining, reached))
        return bool(self._remaining)

    def _begin(self, run: Run) -> None:
        locks, checks = self._locks, checks_of(run.dispatcher.tasks.values(), IsTidy)
        if any(check.plan.workspace.cache == locks.folder for check in checks):
            locks.make_folder()  # If the cache is elsewhere, only a watcher creates it.
        if run.processes == 1:
            scans_ahead[run.dispatcher] = self._ahead
        locks.run.hold()
        deadline = time.monotonic() + _WATCHER_TIMEOUT
        while locks.watcher.is_held() and time.monotonic() < deadline:
            time.sleep(0.01)

    def _end(self) -> None:
        if self._run and self._executed:
            read = {
                os.path.abspath(path): moment
                for task, moment in reversed(self._read_times)
                for path in (
                    task.targets if is_packrat_task(task) else (*task.file_dep, *task.watch)
                )
            }
            ran_user_tasks = False in self._executed
            self._locks.save_record(RunRecord(self._began, time.time(), ran_user_tasks, read))
        if self._run:
            scans_ahead.pop(self._run.dispatcher, None)
        self._locks.run.release()
        self._run, self._is_over = None, True
