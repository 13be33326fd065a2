"""What a task prints, and where, which depends on doit's reporter and on how it runs its tasks."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TextIO
from weakref import WeakKeyDictionary

from doit.action import PythonAction, Writer
from doit.exceptions import TaskFailed
from doit.reporter import JsonReporter, ZeroReporter
from doit.runner import MReporter, MThreadRunner

from packrat_tasks.bake.builder import Builder, Listener
from packrat_tasks.bake.result import BakeResult
from packrat_tasks.base import console
from packrat_tasks.base.errors import Problem
from packrat_tasks.model.settings import Workspace
from packrat_tasks.tasks.doit_run import Task, current_run, runner_and_task
from packrat_tasks.tasks.values import doit_path

if TYPE_CHECKING:
    from packrat_tasks.outputs.update import Changes

# Capturing swaps `sys.stdout` for the whole process, which loses output under threads.
UNCAPTURED = {"verbosity": 2, "io": {"capture": False}}

_warned: WeakKeyDictionary[object, set[Problem]] = WeakKeyDictionary()  # by run


class Action(PythonAction):  # type: ignore[misc]
    """A Python action that leaves `sys.stdout` alone.

    doit's own restores the stream that it found, which under threads may be a finished task's.
    """

    def execute(self, out: Any = None, err: Any = None) -> Any:
        return super().execute()


class DoitListener(Listener):
    def is_quiet(self) -> bool:
        """Whether the reporter is `zero`, `error-only` or another that shows no success."""
        return _reports_with(runner_and_task()[0], ZeroReporter)

    def warned(self, warnings: Iterable[Problem]) -> None:
        """Show each warning once in a run, even one that every atlas has, like a bad cache."""
        if not (warnings := list(dict.fromkeys(warnings))):
            return
        run, (runner, task) = current_run(), runner_and_task()
        shown = _warned.setdefault(run.dispatcher, set()) if run else set()
        warnings = [warning for warning in warnings if warning not in shown]
        shown.update(warnings)
        if not _reports_with(runner, JsonReporter):
            console.warn(warnings, _uncaptured(runner, sys.stderr, sys.__stderr__))
            return
        for line in (f"warning: {warning}" for warning in warnings):
            if task:  # From a worker, doit gets only an action's `out` and `err`.
                task.actions[0].err = f"{task.actions[0].err or ''}{line}\n"
            else:
                runner.reporter.runtime_error(line)


def is_verbose(builder: Builder, task: Task) -> bool:
    return task.verbosity == 2 and not builder.listener.is_quiet()


def announce(builder: Builder, task: Task, result: BakeResult) -> None:
    if (line := result.line()) and is_verbose(builder, task):
        _print(line)
    workspace = result.job.workspace
    if workspace.report:
        try:
            result.append_to(workspace.report)
        except OSError as error:
            cause, fix = f"cannot be written ({error.strerror})", "Correct PACKRAT_REPORT"
            builder.listener.warned([Problem(workspace.shown(workspace.report), cause, fix)])


def announce_removal(
    builder: Builder, task: Task, workspace: Workspace, changes: "Changes", dry_run: bool
) -> None:
    builder.listener.warned(changes.warnings)
    builder.listener.removed(workspace, changes.removed)
    verb = "would remove" if dry_run else "removed"
    for path in changes.removed if is_verbose(builder, task) else ():
        _print(f"{verb} {doit_path(workspace, path)}")


def failure(problems: Iterable[Problem]) -> Any:
    """A failure that doit prints without a traceback. The watcher reads its `problems`."""
    unique = tuple(dict.fromkeys(problems))
    failed = TaskFailed(console.error_lines(unique))
    failed.problems = unique
    return failed


def _print(line: str) -> None:
    runner, task = runner_and_task()
    if task and _reports_with(runner, JsonReporter):
        task.actions[0].out = f"{task.actions[0].out or ''}{line}\n"
    else:
        console.remark(line, _uncaptured(runner, sys.stdout, sys.__stdout__))


def _reports_with(runner: Any, kind: type) -> bool:
    reporter = runner and runner.reporter
    is_proxy = isinstance(reporter, MReporter)  # in a worker process
    return issubclass(reporter.reporter_cls if is_proxy else type(reporter), kind)


def _uncaptured(runner: Any, stream: TextIO, original: TextIO | None) -> TextIO | None:
    """The real stream. Under threads, a user's Python task captures the whole process's output."""
    return original if isinstance(runner, MThreadRunner) and isinstance(stream, Writer) else stream
