"""Tracking the `file_dep` and `watch` paths of the user's tasks, to notice saves during a run.

A file is stamped before the first task reads it, so a save during a run starts another run. But
tasks may write these files too, and events cannot tell that from a save. So a file counts as a
task's own output if two runs in a row write the same bytes to it, or if many in a row change it.
"""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from packrat_tasks.tasks.doit_run import Task
from packrat_tasks.watch.stamps import Stamps, files_of, is_tree

_MOST_RUNS_IN_A_ROW = 10


class _Streak(NamedTuple):
    """How many runs in a row have written a file, and its hash after the last."""

    runs: int = 0
    content: bytes | None = None


class Inputs:
    def __init__(self) -> None:
        self.stamps = Stamps()
        # doit fingerprints a task's inputs after its action, so it thinks these are up to date.
        self.outdated_tasks: set[str] = set()
        self._read = Stamps()
        self._read_by_task = Stamps()
        self._trees = Stamps()
        self._written_during: dict[str, list[str]] = {}  # by task
        self._streaks: dict[str, _Streak] = {}

    def before_run(self) -> None:
        """Stamp watched folders now, as task creators list them before any task runs."""
        self._trees = Stamps(filter(is_tree, self.stamps.paths))

    def before_task(self, task: Task) -> None:
        for tree in (os.path.join(os.path.abspath(path), "") for path in task.watch):
            if tree not in self._trees.paths:
                self._trees.merge(Stamps([tree]))
            self._read.paths[tree] = self._trees.paths[tree]
        self._read_by_task = Stamps(map(os.path.abspath, task.file_dep))
        self._read.merge(self._read_by_task)

    def after_task(self, task: Task) -> None:
        self._written_during[task.name] = self._read_by_task.changes()

    def after_run(self, also: Iterable[str]) -> None:
        """`also` lists other files to watch from now on."""
        self.stamps, self._read = self._read, Stamps()
        earlier, self._streaks = self._streaks, {}
        saved = set()
        for path in self.stamps.changes():
            last, stamp = earlier.get(path, _Streak()), Stamps([path])
            now = self._streaks[path] = _Streak(last.runs + 1, _content(path))
            if now.runs >= _MOST_RUNS_IN_A_ROW or (last.runs and now.content == last.content):
                self.stamps.paths |= stamp.paths
            else:
                saved.add(path)
        tasks, self._written_during = self._written_during, {}
        self.outdated_tasks.update(name for name, paths in tasks.items() if saved & set(paths))
        self.stamps.merge(Stamps(also))


def _content(path: str) -> bytes | None:
    if is_tree(path):
        return hashlib.sha256(ascii([(f, _content(f)) for f in files_of(path)]).encode()).digest()
    with suppress(OSError), open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
    return None
