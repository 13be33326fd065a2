"""How a plain run and the watcher know of each other: two locks and a note.

They lie in `.packrat` beside the dodo file, as the two may have different caches and outputs.
A lock has any number of holders, and the system drops that of a killed process. Where the files
cannot be written or locked, nobody is seen and nothing fails.
"""

import json
import os
import sys
import time
from contextlib import suppress
from typing import NamedTuple

from packrat_tasks.base.errors import PackratError
from packrat_tasks.base.file_lock import locked
from packrat_tasks.cache.database import make_cache_folder
from packrat_tasks.model.settings import DEFAULT_CACHE

_TRIES, _PAUSE_SECONDS = 20, 0.005  # `is_held` takes the lock for a moment


class Note(NamedTuple):
    """What the last run that executed a task did until its atlases were baked, in epoch seconds."""

    began: float = 0.0
    ended: float = 0.0
    ran_users_tasks: bool = False
    read: dict[str, float] = {}  # noqa: RUF012  # by full path: a `file_dep` or an atlas's manifest


def _merged(last: Note, note: Note) -> Note:
    """Of runs that overlap, the one that read a file first may have written its atlas last."""
    if not note.began <= last.ended <= time.time():
        return note
    read = last.read | {p: min(t, last.read.get(p, t)) for p, t in note.read.items()}
    ran = last.ran_users_tasks or note.ran_users_tasks
    return Note(min(last.began, note.began), max(last.ended, note.ended), ran, read)


class Lock:
    def __init__(self, path: str) -> None:
        self._path = path
        self._descriptor: int | None = None

    def hold(self) -> None:
        if self._descriptor is None:
            with suppress(OSError):
                self._descriptor = os.open(self._path, os.O_RDWR | os.O_CREAT, 0o666)
                for _ in range(_TRIES):
                    with suppress(BlockingIOError, PermissionError):
                        _share(self._descriptor)
                        break
                    time.sleep(_PAUSE_SECONDS)

    def release(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None

    def is_held(self) -> bool:
        """For others than its holder, which would lose the lock by closing the file."""
        with suppress(OSError), open(self._path, "r+b", buffering=0) as file:
            try:
                _try_alone(file.fileno())
            except (BlockingIOError, PermissionError):
                return True
        return False


class Presence:
    def __init__(self, dodo_folder: str) -> None:
        self.folder = os.path.join(dodo_folder, DEFAULT_CACHE)
        self.run = Lock(os.path.join(self.folder, "run.lock"))  # until its atlases are baked
        self.watcher = Lock(os.path.join(self.folder, "watch.lock"))  # during a user's task
        self._note = os.path.join(self.folder, "run.json")

    def make_folder(self) -> None:
        with suppress(OSError):
            if os.path.isdir(os.path.dirname(self.folder)):  # The project may have been moved.
                make_cache_folder(self.folder)

    def leave(self, note: Note) -> None:
        with suppress(OSError, PackratError), locked(f"{self._note}.lock"):
            note = _merged(self.note(), note)
            with open(self._note, "w", encoding="ascii") as file:
                json.dump(note, file)

    def note(self) -> Note:
        with suppress(OSError, ValueError, TypeError), open(self._note, "rb") as file:
            return Note(*json.load(file))
        return Note()


if sys.platform == "win32":
    import msvcrt

    _BYTES = 1 << 30

    def _share(descriptor: int) -> None:
        """These locks cannot be shared, so each holder takes a byte of its own."""
        os.lseek(descriptor, os.getpid() % _BYTES, os.SEEK_SET)
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

    def _try_alone(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, _BYTES)
        msvcrt.locking(descriptor, msvcrt.LK_UNLCK, _BYTES)

else:
    import fcntl

    def _share(descriptor: int) -> None:
        """Unlike that of `flock`, this lock does not live on in the workers of a killed run."""
        fcntl.lockf(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)

    def _try_alone(descriptor: int) -> None:
        fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
