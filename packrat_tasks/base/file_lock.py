"""A lock between processes and threads, whose file is removed when it is released.

The system releases the lock of a killed process. The `filelock` package would work too, but
importing it takes longer than all the rest of a small repaint.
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
            if _try_lock(descriptor, path):
                return descriptor
        except BaseException:
            os.close(descriptor)
            raise
        os.close(descriptor)


if sys.platform == "win32":
    import msvcrt

    _PAUSE_SECONDS = 0.02
    _RETRIES = 100

    def _open(path: str) -> int:
        """Opening fails with PermissionError while the previous holder is removing the file."""
        for _ in range(_RETRIES):
            with suppress(PermissionError):
                return os.open(path, _FLAGS, _MODE)
            time.sleep(_PAUSE_SECONDS)
        return os.open(path, _FLAGS, _MODE)

    def _try_lock(descriptor: int, path: str) -> bool:
        """This polls, because the blocking mode of `msvcrt.locking` gives up after ten seconds."""
        with suppress(PermissionError):
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
            return True
        time.sleep(_PAUSE_SECONDS)
        return False

    def _release(descriptor: int, path: str) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_UNLCK, 1)
        os.close(descriptor)
        with suppress(OSError):  # If another process has it open, that one removes it later.
            os.remove(path)

else:
    import fcntl

    _NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP)

    def _open(path: str) -> int:
        return os.open(path, _FLAGS, _MODE)

    def _try_lock(descriptor: int, path: str) -> bool:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        except OSError as error:
            if error.errno not in _NO_LOCKS:
                raise
            cause = f"its drive cannot lock files ({error.strerror})"
            fix = "Mount the drive with locking, or set `output` to a folder on another drive"
            raise PackratError([Problem(os.path.dirname(path), cause, fix)]) from error
        # Unless it was killed, the previous holder has removed the file that we waited on.
        with suppress(FileNotFoundError):
            return os.path.samestat(os.fstat(descriptor), os.stat(path))
        return False

    def _release(descriptor: int, path: str) -> None:
        with suppress(OSError):
            os.remove(path)
        # Closing is not enough: a process forked meanwhile holds a copy of the descriptor.
        fcntl.flock(descriptor, fcntl.LOCK_UN)
        os.close(descriptor)
