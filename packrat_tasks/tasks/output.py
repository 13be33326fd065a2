"""Where a task's lines go, which depends on doit's reporter and on how doit runs its tasks."""

import sys
from collections.abc import Iterable
from typing import Any, TextIO

from doit.action import PythonAction, Writer
from doit.reporter import JsonReporter, ZeroReporter
from doit.runner import MReporter, MThreadRunner

from packrat_tasks.base import console
from packrat_tasks.base.errors import Problem
from packrat_tasks.tasks.doit_run import runner_and_task


class Action(PythonAction):  # type: ignore[misc]
    """Leaves `sys.stdout` alone.

    doit's own puts back the one that it found, which under threads may be a finished task's.
    """

    def execute(self, out: Any = None, err: Any = None) -> Any:
        return super().execute()


def is_quiet() -> bool:
    """Whether the reporter is `zero`, `error-only` or another that tells of no success."""
    runner, _ = runner_and_task()
    return _reports_with(runner, ZeroReporter)


def remark(line: str) -> None:
    runner, task = runner_and_task()
    if task and _reports_with(runner, JsonReporter):
        task.actions[0].out = f"{task.actions[0].out or ''}{line}\n"
    else:
        console.remark(line, _uncaptured(runner, sys.stdout, sys.__stdout__))


def warn(warnings: Iterable[Problem]) -> None:
    runner, task = runner_and_task()
    if not _reports_with(runner, JsonReporter):
        console.warn(warnings, _uncaptured(runner, sys.stderr, sys.__stderr__))
        return
    for line in (f"warning: {warning}" for warning in dict.fromkeys(warnings)):
        if task:  # doit brings an action's `out` and `err` back from a worker, and nothing else.
            task.actions[0].err = f"{task.actions[0].err or ''}{line}\n"
        else:
            runner.reporter.runtime_error(line)


def _reports_with(runner: Any, kind: type) -> bool:
    reporter = runner and runner.reporter
    is_stand_in = isinstance(reporter, MReporter)  # in a worker process
    return issubclass(reporter.reporter_cls if is_stand_in else type(reporter), kind)


def _uncaptured(runner: Any, stream: TextIO, original: TextIO | None) -> TextIO | None:
    """Under threads, a Python task of the user's captures what the whole process prints."""
    return original if isinstance(runner, MThreadRunner) and isinstance(stream, Writer) else stream
