"""What doit is doing, which it does not tell an `uptodate` check or an action.

Only doit's runner knows of `-a`, `-n` and `--continue`, and whether this is a run at all rather
than `doit info`. It is found on the call stack, and only ever read.
"""

import sys
from collections.abc import Iterable, Iterator
from types import FrameType
from typing import Any, NamedTuple

from doit import cmd_run
from doit.runner import Runner

from packrat_tasks.tasks.saved import is_ignored

Task = Any
"""A `doit.task.Task`, which has no type annotations."""


class Run(NamedTuple):
    always: bool
    keeps_going: bool
    has_failed: bool
    processes: int
    dispatcher: Any

    def waiting(self) -> list[Any]:
        """The `uptodate` checks of the tasks that this run means to reach, and has not yet."""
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


def with_needs(tasks: dict[str, Any], names: Iterable[str]) -> list[str]:
    found, waiting = dict[str, None](), list(names)
    while waiting:
        if (name := waiting.pop()) not in found and (task := tasks.get(name)):
            found[name] = None
            waiting += (*task.task_dep, *task.calc_dep, *task.setup_tasks)
    return list(found)


def run_command() -> Any:
    """doit's `run` command, from the moment that it loads the dodo file. Otherwise None."""
    frames = (frame for frame in _callers() if frame.f_code is cmd_run.Run.execute.__code__)
    command = next((frame.f_locals["self"] for frame in frames), None)
    return command if isinstance(command, cmd_run.Run) else None


def runner_and_task() -> tuple[Any, Any]:
    """doit's runner, in a worker too, and the task whose action called. Either may be None."""
    for frame in _callers():
        if frame.f_code is Runner.execute_task.__code__:
            return frame.f_locals["self"], frame.f_locals["task"]
        if frame.f_code is Runner.run_all.__code__:
            return frame.f_locals["self"], None
    return None, None


def dodo_frame() -> FrameType:
    """Where `dodo.py` stands, even if it left the calling to another module.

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


def is_packrats(task: Task) -> bool:
    return any(type(check).__module__.startswith(__package__) for check, _, _ in task.uptodate)
