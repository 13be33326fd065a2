"""Changing a folder's files, all or none, while holding its lock.

New files are staged inside the folder and then renamed into place, so none is ever half written. A
hard link keeps each replaced file until the end, so that it can be restored if a later step fails.
A killed build leaves only the lock and the staging folder, which the next writer removes.
"""

import os
import shutil
import stat
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

from packrat_tasks.base.errors import PackratError, Problem, TransientProblem
from packrat_tasks.base.file_lock import locked
from packrat_tasks.base.names import joined
from packrat_tasks.base.signals import uninterrupted
from packrat_tasks.model.settings import Workspace

WRITERS_LOCK = ".packrat-lock"
_STAGING = ".packrat-staging"
_RETRIES = 40 if sys.platform == "win32" else 0
_SECONDS_BETWEEN_TRIES = 0.05


class Writer:
    """Every `path` here is relative to the folder."""

    def __init__(self, folder: str) -> None:
        self.lock_error: OSError | None = None  # raised only if there is something to write
        self._folder = folder
        self._undo_steps: list[Callable[[], None]] = []

    def stage(self, data: bytes, *, flush: bool = False) -> str:
        """Write a temporary file for `publish`. Use `flush` for what no bake could recreate."""
        with open(staged := self._temporary(), "wb") as file:
            file.write(data)
            if flush:
                file.flush()
                os.fsync(file.fileno())
        return staged

    def publish(self, staged: str | None, path: str) -> None:
        """Put a staged file at a path or, given None, remove what is there."""
        backup = self._back_up(joined(self._folder, path))
        self._put(staged, path)
        self._undo_steps.append(partial(self._put, backup, path))

    def remove(self, path: str) -> None:
        """Remove a file with no way to undo that. Unlike `publish`, this works on a full disk."""
        self._require_lock()
        self._put(None, path)

    def rename(self, old: str, new: str) -> None:
        self._require_lock()
        old, new = joined(self._folder, old), joined(self._folder, new)
        _with_retries(os.rename, old, new)
        self._undo_steps.append(partial(_with_retries, os.rename, new, old))

    def drop_empty_folders(self, paths: Iterable[str]) -> None:
        """Remove the folders that hold these paths, and their parents, if they are empty."""
        for folder in sorted(set(map(os.path.dirname, paths)), reverse=True):
            with suppress(OSError):
                while folder:
                    with suppress(FileNotFoundError):
                        os.rmdir(joined(self._folder, folder))
                    folder = os.path.dirname(folder)

    def undo(self) -> None:
        """Undo the changes in reverse order, so that stopping midway is no worse than a kill."""
        with suppress(OSError):
            for step in reversed(self._undo_steps):
                step()

    def drop_staging(self) -> None:
        shutil.rmtree(joined(self._folder, _STAGING), ignore_errors=True)

    def _require_lock(self) -> None:
        if self.lock_error:
            raise self.lock_error

    def _temporary(self) -> str:
        self._require_lock()
        os.makedirs(staging := joined(self._folder, _STAGING), exist_ok=True)
        # A fixed name could be that of a killed writer's backup, which is linked to an output.
        return os.path.join(staging, os.urandom(8).hex())

    def _back_up(self, full_path: str) -> str | None:
        if not os.path.exists(full_path):
            return None
        backup = self._temporary()
        try:
            os.link(full_path, backup)
        except OSError:  # FAT and some network drives have no links.
            shutil.copyfile(full_path, backup)
        return backup

    def _put(self, staged: str | None, path: str) -> None:
        full_path = joined(self._folder, path)
        try:
            if staged is None:
                with suppress(FileNotFoundError):
                    _with_retries(os.remove, full_path)
            else:
                os.makedirs(os.path.dirname(full_path), exist_ok=True)
                _with_retries(os.replace, staged, full_path)
        finally:
            if not os.path.exists(full_path):
                self.drop_empty_folders([path])


@contextmanager
def writing(workspace: Workspace, folder: str) -> Iterator[Writer]:
    """Wait for a folder's lock, and hold it. An error undoes all changes, and Ctrl-C is delayed."""
    writer, held = Writer(folder), ExitStack()
    try:
        os.makedirs(folder, exist_ok=True)
        held.enter_context(locked(joined(folder, WRITERS_LOCK)))
        held.callback(writer.drop_staging)
    except OSError as error:
        writer.lock_error = error
    try:
        with uninterrupted(), held:
            try:
                yield writer
            except Exception:
                writer.undo()
                raise
    except OSError as error:
        raise PackratError([_unwritable(workspace, folder, error)]) from error


def wait_for_writer(workspace: Workspace, folder: str) -> None:
    """Wait for a write that is in progress, or clean up after one that was killed."""
    if any(os.path.lexists(joined(folder, name)) for name in (WRITERS_LOCK, _STAGING)):
        with suppress(PackratError), writing(workspace, folder):
            pass


def _with_retries(change: Callable[..., None], *paths: str) -> None:
    """Windows refuses to replace or remove a file while a game has it open, or it is read-only."""
    for _ in range(_RETRIES):
        with suppress(OSError):
            os.chmod(paths[-1], stat.S_IWRITE)
        with suppress(PermissionError):
            return change(*paths)
        time.sleep(_SECONDS_BETWEEN_TRIES)
    return change(*paths)


def _unwritable(workspace: Workspace, folder: str, error: OSError) -> Problem:
    path = error.filename2 or error.filename or folder
    shown = workspace.shown(folder if WRITERS_LOCK in path or _STAGING in path else path)
    fix = "Check that the disk has room, and that this path is writable and not in use"
    return TransientProblem(shown, f"cannot be written ({error.strerror})", fix)
