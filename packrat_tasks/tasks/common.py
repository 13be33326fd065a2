"""What Packrat's subtasks share: how they are declared, what they return and what they print."""

import os
from collections.abc import Iterable, Sequence
from contextvars import ContextVar
from typing import Any, NoReturn, Protocol
from weakref import WeakKeyDictionary

from doit import Globals
from doit.exceptions import TaskFailed

from packrat_tasks.bake.result import Report
from packrat_tasks.base import console
from packrat_tasks.base.errors import PackratError, Problem
from packrat_tasks.base.names import joined
from packrat_tasks.cache.keys import digest
from packrat_tasks.model.settings import Job, Recipe, Workspace
from packrat_tasks.outputs import manifest
from packrat_tasks.outputs.folder import Folder
from packrat_tasks.outputs.sweep import clean
from packrat_tasks.outputs.update import Changes
from packrat_tasks.tasks import output
from packrat_tasks.tasks.doit_run import current_run
from packrat_tasks.tasks.saved import forget_if_garbled, is_ignored

Task = Any
"""A `doit.task.Task`, which has no type annotations."""

Values = dict[str, Any]

# Capturing swaps `sys.stdout` for the whole process, which loses output under threads.
UNCAPTURED = {"verbosity": 2, "io": {"capture": False}}


class Listener(Protocol):
    """Hears of a serial run's results, and takes over the printing of its warnings."""

    def looked(self, report: Report) -> None: ...

    def warned(self, warnings: Iterable[Problem]) -> None: ...

    def removed(self, workspace: Workspace, paths: Sequence[str]) -> None: ...


listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
_told: WeakKeyDictionary[object, set[Problem]] = WeakKeyDictionary()  # by run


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


class Cleaner:
    """Cleans each atlas once, although an `each` table's subtask names its atlases too."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._done: set[str] = set()

    def clean(self, atlases: Sequence[str], task: Task, dryrun: bool) -> None:
        try:
            for atlas in (atlas for atlas in atlases if atlas not in self._done):
                self._done.add(atlas)
                changes = clean(self._workspace, atlas, dry_run=dryrun)
                announce_removal(task, self._workspace, changes, dryrun)
        except PackratError as error:
            failed_clean(error.problems)


def group_of(task: Task) -> str:
    return str(task.name.partition(":")[0])


def is_skipped(group: str, recipe: Recipe) -> bool:
    """Whether doit ignores a subtask, or else a task that it waits for."""
    return any(map(is_ignored, [f"{group}:{recipe.name}", *recipe.after]))


def is_packrats(task: Task) -> bool:
    return any(type(check).__module__.startswith(__package__) for check, _, _ in task.uptodate)


def doit_path(workspace: Workspace, path: str) -> str:
    """An output as a user would write it in `file_dep`, where doit compares spellings."""
    full_path = joined(workspace.output, path)
    return full_path.removeprefix(os.path.join(os.getcwd(), "")).replace(os.sep, "/")


def manifest_spellings(job: Job) -> list[str]:
    """A task's `file_dep` waits for an atlas only if it is, letter for letter, one of these."""
    path = doit_path(job.workspace, job.recipe.name + manifest.MANIFEST)
    dotted = path if os.path.isabs(path) else f"./{path}"
    return list(dict.fromkeys([path, dotted, os.path.normpath(path), os.path.abspath(path)]))


def values_of(workspace: Workspace, atlases: Sequence[str]) -> Values:
    """What doit saves of a task, for `result_dep` and `calc_dep`. It changes when outputs do."""
    folder = Folder(workspace)
    listings = filter(None, (folder.read_manifest(name + manifest.MANIFEST) for name in atlases))
    files = [file for listing in listings for file in listing.files]
    start = doit_path(workspace, "")
    return {
        "digest": digest("\0".join(file.path + file.digest for file in files).encode()),
        "file_dep": [start + file.path for file in files],
    }


def is_watching() -> bool:
    return listener.get() is not None


def is_talkative(task: Task) -> bool:
    return task.verbosity == 2 and (is_watching() or not output.is_quiet())


def warn(warnings: Iterable[Problem]) -> None:
    if heard := listener.get():
        heard.warned(warnings)
    else:
        output.warn(_untold(warnings))


def announce(task: Task, report: Report) -> None:
    if heard := listener.get():
        if report.record and not report.problems:
            report.warnings += report.record.stats.problems(report.job.workspace.config)
        heard.looked(report)
    elif report.warnings:
        warn(report.warnings)
    if (line := report.line()) and is_talkative(task):
        output.remark(line)
    workspace = report.job.workspace
    if workspace.report:
        try:
            report.append_to(workspace.report)
        except OSError as error:
            cause, fix = f"cannot be written ({error.strerror})", "Correct PACKRAT_REPORT"
            warn([Problem(workspace.shown(workspace.report), cause, fix)])


def _untold(warnings: Iterable[Problem]) -> list[Problem]:
    """What all atlases meet alike, such as an unusable cache, is told once in a run."""
    run = current_run()
    told = _told.setdefault(run.dispatcher, set()) if run else set()
    news = [warning for warning in warnings if warning not in told]
    told.update(news)
    return news


def announce_removal(task: Task, workspace: Workspace, changes: Changes, dry_run: bool) -> None:
    warn(changes.warnings)
    if heard := listener.get():
        heard.removed(workspace, changes.removed)
    verb = "would remove" if dry_run else "removed"
    for path in changes.removed if is_talkative(task) else ():
        output.remark(f"{verb} {doit_path(workspace, path)}")


def failed_clean(problems: Iterable[Problem]) -> NoReturn:
    """End the process. doit would print a clean action's failure, and then exit with 0."""
    console.complain(problems)
    Globals.dep_manager.close()
    raise SystemExit(1)


def failure(problems: Iterable[Problem]) -> Any:
    """doit's failure, which it prints without a traceback. It keeps the problems as data too."""
    unique = tuple(dict.fromkeys(problems))
    failed = TaskFailed(console.error_lines(unique))
    failed.problems = unique
    return failed
