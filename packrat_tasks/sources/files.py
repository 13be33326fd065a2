"""The bytes of a source file."""

import errno
import os
import stat

from packrat_tasks.errors import Problem
from packrat_tasks.limits import MAX_SOURCE_BYTES
from packrat_tasks.store.keys import digest

# Without O_NONBLOCK, opening a named pipe would wait for ever.
_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)


def read_source(full_path: str) -> bytes:
    with open(os.open(full_path, _FLAGS), "rb", buffering=0) as file:
        status = os.fstat(file.fileno())
        if not stat.S_ISREG(status.st_mode):
            raise OSError(errno.EINVAL, "it is not a regular file")
        if status.st_size > MAX_SOURCE_BYTES:
            raise OSError(errno.EFBIG, f"it is over the limit of {MAX_SOURCE_BYTES >> 20} MiB")
        return file.readall()


def hash_source(full_path: str) -> str:
    return digest(read_source(full_path))


def unreadable(path: str, full_path: str, error: OSError) -> Problem:
    if os.path.islink(full_path) and not os.path.exists(full_path):
        return Problem(path, "this link leads to no file", "Mend or remove the link")
    return Problem(path, f"cannot be read ({error.strerror})", "Mend the file, or `exclude` it")
