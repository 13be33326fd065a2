"""Whether git is changing a work tree that holds the project or some of its art.

Half a checkout lacks sprites, so a bake would drop them from a layout lock, and they would come
back in other positions. git is never run: the files that it keeps during an operation are enough.
"""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase

from packrat_tasks.bake.scan import Scan
from packrat_tasks.base.errors import Problem
from packrat_tasks.base.names import joined
from packrat_tasks.model.settings import Job
from packrat_tasks.sources.find.checkout import git_folder
from packrat_tasks.watch.stamps import Stamps, changed_at

_LOCKS = ("index.lock", "index.stash.*")
_OPERATIONS = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "sequencer": "cherry-pick or revert",
    "MERGE_AUTOSTASH": "merge",
}
_HEAD_FILES = ("HEAD", "ORIG_HEAD", os.path.join("logs", "HEAD"))  # `git status` writes none
_STATE_FILES = ("index", *_HEAD_FILES)
_STEP_GAP = 0.25  # seconds between two steps of one command, such as a stash or a pull
_MANUAL_SAVE_GAP = 1.0  # A file that changes this long after git's last step is the user's save.
# Seconds until a git lock counts as left by a crash. A wrong guess can harm only a layout lock.
_STALE, _STALE_IF_STABLE = 10.0, 3600.0


class Git:
    def __init__(self) -> None:
        self._folders: set[str] = set()  # that have a `.git`, or may get one
        self._tracked: dict[str, Scan] = {}
        self._has_stable_atlas = False
        self._last_save = time.time()  # Starting the watcher counts as a save.
        self._checkpoint_time = time.time()
        self._stamps = Stamps()

    def track(self, job: Job, scan: Scan) -> None:
        """Include the repositories that hold an atlas's art, and record its last save."""
        root, name = job.workspace.root, job.recipe.name
        if self._tracked.get(name) is scan:
            return
        self._tracked[name] = scan
        self._has_stable_atlas |= job.recipe.settings.stable
        self._folders.update(_with_parents(map(os.path.realpath, (root, *scan.watch_paths))))
        inner = {joined(root, folder[:-1]) for folder in scan.sources.folders}
        self._folders.update(f for f in _with_parents(inner) - self._folders if git_folder(f))
        if any(_operation(git) for git in self._git_folders()):
            saves = (changed_at(joined(root, path)) for _, path in scan.edits)
            self._last_save = max([self._last_save, *saves])

    def checkpoint(self) -> None:
        """Call this before a scan, so that `has_written` can compare."""
        self._checkpoint_time = time.time()
        self._stamps = Stamps(self._state_files())

    def has_written(self) -> bool:
        """Whether git has written anything since `checkpoint`."""
        times = (_mtime(path) for path in self._state_files() if path not in self._stamps.paths)
        since = self._checkpoint_time - _STEP_GAP
        return bool(self._stamps.changes()) or any(moment > since for moment in times)

    def head_moved_since(self, moment: float) -> bool:
        """Whether a checkout, a merge or the like has ended since then."""
        return any(_head_moved_at(git) >= moment for git in self._git_folders())

    def wait_reason(self) -> Problem | None:
        """The git operation to wait for, if there is one."""
        now, stale = time.time(), _STALE_IF_STABLE if self._has_stable_atlas else _STALE
        for git in self._git_folders():
            for lock in _locks(git):
                if now - _mtime(lock) < stale:
                    fix = "If no git is running, delete this file"
                    return Problem(lock, "git is busy, so the watcher is waiting", fix)
            last_step = max(_head_moved_at(git), _mtime(os.path.join(git, "index")))
            if (kind := _operation(git)) and self._last_save < last_step + _MANUAL_SAVE_GAP:
                cause = f"a {kind} is in progress, so the watcher is waiting"
                return Problem(git, cause, "Finish or abort it, or save some art to bake now")
            if 0 <= now - _head_moved_at(git) < _STEP_GAP:
                return Problem(git, "git is busy, so the watcher is waiting", "Let it finish")
        return None

    def _git_folders(self) -> list[str]:
        return sorted(filter(None, map(git_folder, self._folders)))

    def _state_files(self) -> Iterator[str]:
        return (os.path.join(git, n) for git in self._git_folders() for n in _STATE_FILES)


def _locks(git: str) -> list[str]:
    with suppress(OSError):
        names = (n for n in os.listdir(git) if any(fnmatchcase(n, lock) for lock in _LOCKS))
        return [os.path.join(git, name) for name in names]
    return []


def _operation(git: str) -> str | None:
    """The multi-step operation in progress. git does not record if it is waiting for the user."""
    return next((k for n, k in _OPERATIONS.items() if os.path.exists(os.path.join(git, n))), None)


def _head_moved_at(git: str) -> float:
    return max(_mtime(os.path.join(git, name)) for name in _HEAD_FILES)


def _mtime(path: str) -> float:
    with suppress(OSError):
        return os.path.getmtime(path)
    return 0.0


def _with_parents(paths: Iterable[str]) -> set[str]:
    found: set[str] = set()
    for path in paths:
        while path not in found:
            found.add(path)
            path = os.path.dirname(path)
    return found
