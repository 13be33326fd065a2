"""Changing a folder's files, all or none, while holding its lock.

New files are staged in the folder and arrive by rename, so each is always whole. What they replace
is kept by a hard link until the end, and is put back if a later step fails. A kill leaves only the
lock and the staging folder, which the next writer clears.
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
    """Every `path` here counts from the folder."""

    def __init__(self, folder: str) -> None:
        self.refusal: OSError | None = None  # of the lock; it matters only if there is work to do
        self._folder = folder
        self._ways_back: list[Callable[[], None]] = []

    def stage(self, data: bytes, *, flush: bool = False) -> str:
        """Write a temporary file, for `publish`. Flush what no bake can make again."""
        with open(staged := self._temporary(), "wb") as file:
            file.write(data)
            if flush:
                file.flush()
                os.fsync(file.fileno())
        return staged

    def publish(self, staged: str | None, path: str) -> None:
        """Put a staged file at a path or, given None, remove what is there."""
        kept = self._keep(joined(self._folder, path))
        self._put(staged, path)
        self._ways_back.append(partial(self._put, kept, path))

    def remove(self, path: str) -> None:
        """Remove a file for good. Unlike `publish`, this needs no room on the disk."""
        self._require_lock()
        self._put(None, path)

    def rename(self, old: str, new: str) -> None:
        self._require_lock()
        old, new = joined(self._folder, old), joined(self._folder, new)
        _patiently(os.rename, old, new)
        self._ways_back.append(partial(_patiently, os.rename, new, old))

    def drop_empty_folders(self, paths: Iterable[str]) -> None:
        """Remove the folders of these paths, and those above them, as far as they are empty."""
        for folder in sorted(set(map(os.path.dirname, paths)), reverse=True):
            with suppress(OSError):
                while folder:
                    with suppress(FileNotFoundError):
                        os.rmdir(joined(self._folder, folder))
                    folder = os.path.dirname(folder)

    def undo(self) -> None:
        """Go back through the same states, so that stopping anywhere is no worse than a kill."""
        with suppress(OSError):
            for way_back in reversed(self._ways_back):
                way_back()

    def drop_staging(self) -> None:
        shutil.rmtree(joined(self._folder, _STAGING), ignore_errors=True)

    def _require_lock(self) -> None:
        if self.refusal:
            raise self.refusal

    def _temporary(self) -> str:
        self._require_lock()
        os.makedirs(staging := joined(self._folder, _STAGING), exist_ok=True)
        # Never the name of a file that a killed writer kept, which may be linked to an output.
        return os.path.join(staging, os.urandom(8).hex())

    def _keep(self, full_path: str) -> str | None:
        if not os.path.exists(full_path):
            return None
        kept = self._temporary()
        try:
            os.link(full_path, kept)
        except OSError:  # FAT and some network drives have no links.
            shutil.copyfile(full_path, kept)
        return kept

    def _put(self, staged: str | None, path: str) -> None:
        full_path = joined(self._folder, path)
        try:
            if staged is None:
                with suppress(FileNotFoundError):
                    _patiently(os.remove, full_path)
            else:
                os.makedirs(os.path.dirname(full_path), exist_ok=True)
                _patiently(os.replace, staged, full_path)
        finally:
            if not os.path.exists(full_path):
                self.drop_empty_folders([path])


@contextmanager
def writing(workspace: Workspace, folder: str) -> Iterator[Writer]:
    """Wait for a folder's lock. Any error undoes what was published, and Ctrl-C waits."""
    writer, held = Writer(folder), ExitStack()
    try:
        os.makedirs(folder, exist_ok=True)
        held.enter_context(locked(joined(folder, WRITERS_LOCK)))
        held.callback(writer.drop_staging)
    except OSError as error:
        writer.refusal = error
    try:
        with uninterrupted(), held:
            try:
                yield writer
            except Exception:
                writer.undo()
                raise
    except OSError as error:
        raise PackratError([_unwritable(workspace, folder, error)]) from error


def settle(workspace: Workspace, folder: str) -> None:
    """Wait for a write that is under way, or clear up after one that was killed."""
    if any(os.path.lexists(joined(folder, name)) for name in (WRITERS_LOCK, _STAGING)):
        with suppress(PackratError), writing(workspace, folder):
            pass


def _patiently(change: Callable[..., None], *paths: str) -> None:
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
