"""Facts about the current doit run, which doit does not pass to checks or actions.

Only doit's runner knows about `-a`, `-n` and `--continue`, and whether this is a run at all rather
than `doit info`. The runner is found on the call stack, and is never modified.
"""

import sys
from collections.abc import Iterable, Iterator
from types import FrameType
from typing import Any, NamedTuple, TypeVar

from doit import cmd_run
from doit.runner import Runner

from packrat_tasks.tasks.saved import is_ignored

T = TypeVar("T")

Task = Any
"""A `doit.task.Task`, which has no type annotations."""


class Run(NamedTuple):
    always: bool
    continues: bool
    has_failed: bool
    processes: int
    dispatcher: Any

    def pending(self) -> list[Any]:
        """The `uptodate` checks of the tasks that this run has yet to reach."""
        nodes, tasks = self.dispatcher.nodes, self.dispatcher.tasks
        names = dict.fromkeys([*nodes, *self.dispatcher.selected_tasks])
        unreached = (n for n in names if n not in nodes or nodes[n].run_status is None)
        return [check for n in unreached if not is_ignored(n) for check, _, _ in tasks[n].uptodate]


def current_run() -> Run | None:
    for frame in _callers():
        if frame.f_code is Runner.run_all.__code__:
            runner, dispatcher = frame.f_locals["self"], frame.f_locals["task_dispatcher"]
            processes = getattr(runner, "num_process", 1)
            failed = bool(runner.final_result)
            return Run(runner.always_execute, runner.continue_, failed, processes, dispatcher)
    return None


def with_dependencies(tasks: dict[str, Any], names: Iterable[str]) -> list[str]:
    """These tasks, and all that they depend on, directly or not."""
    found, pending = dict[str, None](), list(names)
    while pending:
        if (name := pending.pop()) not in found and (task := tasks.get(name)):
            found[name] = None
            pending += (*task.task_dep, *task.calc_dep, *task.setup_tasks)
    return list(found)


def run_command() -> Any:
    """doit's `run` command, if that is what is executing. Available while the dodo file loads."""
    frames = (frame for frame in _callers() if frame.f_code is cmd_run.Run.execute.__code__)
    command = next((frame.f_locals["self"] for frame in frames), None)
    return command if isinstance(command, cmd_run.Run) else None


def runner_and_task() -> tuple[Any, Any]:
    """doit's runner and the task being executed. Either may be None. Works in a worker too."""
    for frame in _callers():
        if frame.f_code is Runner.execute_task.__code__:
            return frame.f_locals["self"], frame.f_locals["task"]
        if frame.f_code is Runner.run_all.__code__:
            return frame.f_locals["self"], None
    return None, None


def dodo_frame() -> FrameType:
    """The stack frame of `dodo.py`, even if it calls Packrat through another module.

    That is the module which doit is importing or, failing that, the nearest one outside Packrat.
    """
    frames: list[FrameType] = []
    for frame in _callers():
        package = frame.f_globals.get("__name__", "").partition(".")[0]
        if package == "doit" and frames:
            return frames[-1]
        if package not in ("doit", "importlib", "packrat_tasks"):
            frames.append(frame)
    return next(frame for frame in reversed(frames) if frame.f_globals is frames[0].f_globals)


def _callers() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe()
    while frame:
        yield frame
        frame = frame.f_back


def checks_of(tasks: Iterable[Task], kind: type[T]) -> list[T]:
    """The tasks' `uptodate` checks of this class."""
    return [check for task in tasks for check, _, _ in task.uptodate if isinstance(check, kind)]


def is_packrat_task(task: Task) -> bool:
    return any(type(check).__module__.startswith(__package__) for check, _, _ in task.uptodate)
