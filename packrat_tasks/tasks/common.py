"""What Packrat's subtasks share: how they are declared, what they return and what they print."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

from doit.exceptions import TaskFailed

from packrat_tasks import console
from packrat_tasks.errors import Problem
from packrat_tasks.model import Workspace
from packrat_tasks.report import Report
from packrat_tasks.store import manifest
from packrat_tasks.store.folder import Folder
from packrat_tasks.store.keys import digest
from packrat_tasks.store.outputs import Changes

Task = Any
"""A `doit.task.Task`, which has no type annotations."""

Values = dict[str, Any]

# Capturing swaps `sys.stdout` for the whole process, which loses output under threads.
UNCAPTURED = {"verbosity": 2, "io": {"capture": False}}


class DependsOnSiblings:
    """Makes a subtask wait for others of its group, whose name is known only once doit has it."""

    def __init__(self, siblings: Iterable[str]) -> None:
        self._siblings = list(siblings)

    def configure_task(self, task: Task) -> None:
        group = task.name.partition(":")[0]
        task.task_dep.extend(f"{group}:{name}" for name in self._siblings)


def doit_path(workspace: Workspace, path: str) -> str:
    """An output as a user would write it in `file_dep`, where doit compares spellings."""
    full_path = os.path.join(workspace.output, path)
    return full_path.removeprefix(os.path.join(os.getcwd(), "")).replace(os.sep, "/")


def values_of(workspace: Workspace, atlases: Sequence[str]) -> Values:
    """What doit saves of a task, for `result_dep` and `calc_dep`. It changes when outputs do."""
    folder = Folder(workspace)
    listings = filter(None, (folder.read_manifest(name + manifest.MANIFEST) for name in atlases))
    files = [file for listing in listings for file in listing.files]
    start = doit_path(workspace, "")
    return {
        "digest": digest(repr([(file.path.encode(), file.digest) for file in files]).encode()),
        "file_dep": [start + file.path for file in files],
    }


def announce(task: Task, workspace: Workspace, report: Report) -> None:
    console.warn(report.warnings)
    if task.verbosity == 2 and (line := report.line()):
        console.say(line)
    if workspace.report:
        try:
            report.append_to(workspace.report)
        except OSError as error:
            cause, mend = f"cannot be written ({error.strerror})", "Correct PACKRAT_REPORT"
            console.warn([Problem(workspace.shown(workspace.report), cause, mend)])


def announce_removal(task: Task, workspace: Workspace, changes: Changes, dry_run: bool) -> None:
    console.warn(changes.warnings)
    verb = "would remove" if dry_run else "removed"
    for path in changes.removed if task.verbosity == 2 else ():
        console.say(f"{verb} {doit_path(workspace, path)}")


def failure(problems: Iterable[Problem]) -> Any:
    return TaskFailed(console.error_lines(problems))
