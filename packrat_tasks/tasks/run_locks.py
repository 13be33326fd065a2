"""How a plain run and the watcher detect each other: two locks, and a record of the last run.

The files are in `.packrat` beside the dodo file, because the two may have different caches and
outputs. A lock can have many holders, and the system releases it for a killed process. If the files
cannot be written or locked, neither side detects the other, and nothing fails.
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


class RunRecord(NamedTuple):
    """The last run that executed a task, up to its last atlas. Times are in epoch seconds."""

    began: float = 0.0
    ended: float = 0.0
    ran_user_tasks: bool = False
    # When each `file_dep` was read, by full path. An atlas's art goes under its manifest's path.
    read: dict[str, float] = {}  # noqa: RUF012


def _merged(last: RunRecord, record: RunRecord) -> RunRecord:
    """Combine overlapping runs, as the first to read a file may be the last to write its atlas."""
    if not record.began <= last.ended <= time.time():
        return record
    read = last.read | {p: min(t, last.read.get(p, t)) for p, t in record.read.items()}
    ran = last.ran_user_tasks or record.ran_user_tasks
    return RunRecord(min(last.began, record.began), max(last.ended, record.ended), ran, read)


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
                        _lock_shared(self._descriptor)
                        break
                    time.sleep(_PAUSE_SECONDS)

    def release(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None

    def is_held(self) -> bool:
        """The holder must not call this, as closing the file would release its lock."""
        with suppress(OSError), open(self._path, "r+b", buffering=0) as file:
            try:
                _try_exclusive(file.fileno())
            except (BlockingIOError, PermissionError):
                return True
        return False


class RunLocks:
    def __init__(self, dodo_folder: str) -> None:
        self.folder = os.path.join(dodo_folder, DEFAULT_CACHE)
        self.run = Lock(os.path.join(self.folder, "run.lock"))  # until its atlases are baked
        self.watcher = Lock(os.path.join(self.folder, "watch.lock"))  # during a user's task
        self._record_path = os.path.join(self.folder, "run.json")

    def make_folder(self) -> None:
        with suppress(OSError):
            if os.path.isdir(os.path.dirname(self.folder)):  # The project may have been moved.
                make_cache_folder(self.folder)

    def save_record(self, record: RunRecord) -> None:
        with suppress(OSError, PackratError), locked(f"{self._record_path}.lock"):
            record = _merged(self.last_record(), record)
            with open(self._record_path, "w", encoding="ascii") as file:
                json.dump(record, file)

    def last_record(self) -> RunRecord:
        with suppress(OSError, ValueError, TypeError), open(self._record_path, "rb") as file:
            return RunRecord(*json.load(file))
        return RunRecord()


if sys.platform == "win32":
    import msvcrt

    _BYTES = 1 << 30

    def _lock_shared(descriptor: int) -> None:
        """Windows has no shared locks here, so each holder locks a different byte."""
        os.lseek(descriptor, os.getpid() % _BYTES, os.SEEK_SET)
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

    def _try_exclusive(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, _BYTES)
        msvcrt.locking(descriptor, msvcrt.LK_UNLCK, _BYTES)

else:
    import fcntl

    def _lock_shared(descriptor: int) -> None:
        """Not `flock`, whose lock would live on in the workers of a killed run."""
        fcntl.lockf(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)

    def _try_exclusive(descriptor: int) -> None:
        fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
