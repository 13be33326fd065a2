"""A lock between processes and threads, whose file is gone once it is released.

The system drops the lock of a killed process. `filelock` would serve, but importing it takes
longer than all the other work of a small repaint.
"""

import errno
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from packrat_tasks.base.errors import PackratError, Problem

_FLAGS, _MODE = os.O_RDWR | os.O_CREAT, 0o666


@contextmanager
def locked(path: str) -> Iterator[None]:
    """Wait for the lock, and hold it."""
    descriptor = _acquire(path)
    try:
        yield
    finally:
        _release(descriptor, path)


def _acquire(path: str) -> int:
    while True:
        descriptor = _open(path)
        try:
            if _take(descriptor, path):
                return descriptor
        except BaseException:
            os.close(descriptor)
            raise
        os.close(descriptor)


if sys.platform == "win32":
    import msvcrt

    _PAUSE_SECONDS = 0.02
    _MOST_REFUSALS = 100

    def _open(path: str) -> int:
        """While its last holder removes the file, it is refused just as a forbidden one is."""
        for _ in range(_MOST_REFUSALS):
            with suppress(PermissionError):
                return os.open(path, _FLAGS, _MODE)
            time.sleep(_PAUSE_SECONDS)
        return os.open(path, _FLAGS, _MODE)

    def _take(descriptor: int, path: str) -> bool:
        """Python's own way of waiting gives up after ten seconds."""
        with suppress(PermissionError):
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
            return True
        time.sleep(_PAUSE_SECONDS)
        return False

    def _release(descriptor: int, path: str) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_UNLCK, 1)
        os.close(descriptor)
        with suppress(OSError):  # It stays if another process has opened it, and falls to that one.
            os.remove(path)

else:
    import fcntl

    _NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP)

    def _open(path: str) -> int:
        return os.open(path, _FLAGS, _MODE)

    def _take(descriptor: int, path: str) -> bool:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        except OSError as error:
            if error.errno not in _NO_LOCKS:
                raise
            cause = f"its drive cannot lock files ({error.strerror})"
            fix = "Mount the drive with locking, or set `output` to a folder on another"
            raise PackratError([Problem(os.path.dirname(path), cause, fix)]) from error
        # The last holder removed the file that we waited on, unless it was killed.
        with suppress(FileNotFoundError):
            return os.path.samestat(os.fstat(descriptor), os.stat(path))
        return False

    def _release(descriptor: int, path: str) -> None:
        with suppress(OSError):
            os.remove(path)
        # Closing is not enough: a process forked meanwhile holds a copy of the descriptor.
        fcntl.flock(descriptor, fcntl.LOCK_UN)
        os.close(descriptor)
