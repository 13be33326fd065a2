"""Running doit repeatedly in one process."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import chdir
from dataclasses import dataclass, field
from typing import Any

from doit.cmd_base import get_loader
from doit.cmd_run import Run
from doit.cmdparse import CmdParseError
from doit.doit_cmd import DoitMain
from doit.exceptions import InvalidCommand, InvalidDodoFile, InvalidTask, UnmetDependency
from doit.reporter import ZeroReporter

from packrat_tasks.base import console
from packrat_tasks.base.errors import PackratError, Problem
from packrat_tasks.base.signals import uninterrupted
from packrat_tasks.tasks.config_source import ConfigError, ConfigSource
from packrat_tasks.tasks.doit_run import Task, is_packrat_task
from packrat_tasks.tasks.settings import SETTINGS_FILES
from packrat_tasks.watch.database import database_problem, release
from packrat_tasks.watch.dodo import Dodo
from packrat_tasks.watch.inputs import Inputs
from packrat_tasks.watch.stamps import Stamps


class Cancelled(BaseException):
    """Ends a run. Not an Exception, which doit would treat as a task's failure."""


@dataclass
class RunResult:
    errors: list[tuple[Task | None, Problem]] = field(default_factory=list)
    finished: bool = False  # doit got through its tasks, though some may have failed
    cancelled: bool = False
    usage_error: bool = False  # The command line names a file or a task that does not exist.
    database_failed: bool = False
    broken_config: ConfigSource | None = None


class _Reporter(ZeroReporter):  # type: ignore[misc]
    """Collects the errors of one run, and prints the name of each user's task that executes."""

    def __init__(self, inputs: Inputs, before_task: Callable[[Task], None]) -> None:
        super().__init__(sys.stdout, {})
        self.inputs, self._before_task = inputs, before_task
        self.errors: list[tuple[Task | None, Problem]] = []
        self.packrat_tasks: set[str] = set()  # by name; they print lines of their own

    def get_status(self, task: Task) -> None:
        self.inputs.before_task(task)

    def add_success(self, task: Task) -> None:
        self.inputs.after_task(task)

    def execute_task(self, task: Task) -> None:
        self._before_task(task)
        if task.actions and not task.name.startswith("_") and task.name not in self.packrat_tasks:
            console.say(f".  {task.title()}")

    def add_failure(self, task: Task, failure: Any) -> None:
        if hasattr(failure, "problems"):
            self.errors += ((task, problem) for problem in failure.problems)
        elif not isinstance(failure, UnmetDependency):
            fix = f"Run `doit {task.name}` for the details"
            self.errors.append((task, Problem(task.name, _last_line(failure), fix)))

    def cleanup_error(self, failure: Any) -> None:
        cause = f"a teardown failed ({_last_line(failure)})"
        self.errors.append((None, Problem("doit", cause, "Run `doit` for the details")))

    def runtime_error(self, message: str) -> None:
        cause = " ".join(message.split()).rstrip(".")
        self.errors.append((None, Problem("doit", cause, "Fix the dodo file or the command line")))


def _last_line(failure: Any) -> str:
    """In a traceback, this names the exception."""
    return str(failure.get_msg()).strip().rpartition("\n")[2]


class _Loader(Dodo):
    """Shows each run's tasks to the session, and forces the doit options that watching needs."""

    reporter: _Reporter
    on_tasks_loaded: Callable[[list[Task]], None]

    def load_doit_config(self) -> dict[str, Any]:
        # One broken atlas must not hold up the others. Forking is unsafe beside threads.
        needs = {"continue": True, "num_process": 0, "always": False, "reporter": self.reporter}
        return {**super().load_doit_config(), **needs}

    def load_tasks(self, cmd: Any, pos_args: list[str]) -> list[Task]:
        # A stop while doit saves its database could corrupt it.
        cmd.dep_manager.close = uninterrupted()(cmd.dep_manager.close)
        while self.reporter.inputs.outdated_tasks:
            cmd.dep_manager.remove(self.reporter.inputs.outdated_tasks.pop())
        tasks: list[Task] = super().load_tasks(cmd, pos_args)
        self.reporter.packrat_tasks = {task.name for task in tasks if is_packrat_task(task)}
        self.on_tasks_loaded(tasks)
        return tasks


class DoitRunner:
    """`doit run` with the same arguments each time. `options` are doit's, such as `dodoFile`."""

    def __init__(self, arguments: Sequence[str], options: Mapping[str, Any]) -> None:
        self.inputs, self.dodo = Inputs(), _Loader()
        self._given, self._options = arguments, options
        self._configure()

    def code_changes(self) -> list[str]:
        return self.dodo.code.changes() + self.settings.changes()

    def _configure(self) -> None:
        """Read doit's settings from the folder in which it was started. Raises PackratError."""
        self.settings = Stamps(os.path.join(self.dodo.start, name) for name in SETTINGS_FILES)
        self._is_configured, self.dodo.namespace = False, None
        try:
            with chdir(self.dodo.start):
                main = DoitMain()
            get_loader(main.config, self.dodo, main.get_cmds())
            self._arguments = main.process_args(self._given)
            options = dict(self._options)
            self._command = Run(task_loader=self.dodo, config=main.config, opt_vals=options)
        except Exception as error:
            cause = f"cannot start ({' '.join(str(error).split())})"
            fix = "Check its settings in pyproject.toml and doit.cfg"
            raise PackratError([Problem("doit", cause, fix)]) from error
        if loader := main.config.get("GLOBAL", {}).get("loader"):
            cause = f"its settings name the task loader `{loader}`, which the watcher cannot use"
            raise PackratError([Problem("doit", cause, "Define the tasks in a dodo file")])
        self._is_configured = True

    def run(
        self, on_tasks_loaded: Callable[[list[Task]], None], before_task: Callable[[Task], None]
    ) -> RunResult:
        """Run doit once. Either callback may raise Cancelled."""
        reporter = self.dodo.reporter = _Reporter(self.inputs, before_task)
        result = RunResult(reporter.errors)
        self.dodo.on_tasks_loaded = on_tasks_loaded
        try:
            if self.settings.changes() or not self._is_configured:
                self._configure()
            with self.dodo.tracking_imports():
                self._command.parse_execute(list(self._arguments))
            result.finished = True
        except Cancelled:
            result.cancelled = True
        except PackratError as error:
            result.errors += ((None, problem) for problem in error.problems)
        except ConfigError as error:
            result.errors += ((None, problem) for problem in error.problems)
            result.broken_config = error.source
        except (CmdParseError, InvalidCommand, InvalidDodoFile, InvalidTask) as error:
            missing = getattr(error, "not_found", None)
            reporter.runtime_error(f"there is no task `{missing}`" if missing else str(error))
            no_dodo = not any(self.dodo.code.paths.values())
            result.usage_error = no_dodo or isinstance(error, CmdParseError | InvalidCommand)
        except (Exception, SystemExit) as error:
            problem = database_problem(error)
            result.errors.append((None, problem or self.dodo.problem(error)))
            result.database_failed = problem is not None
        finally:
            if self._command.dep_manager:
                release(self._command.dep_manager)
            self._command.dep_manager = None  # so that the next run opens it again
        return result
