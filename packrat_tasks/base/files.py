"""Reading a whole file, which may turn out to be huge, a named pipe or a Git LFS pointer."""

import errno
import os
import stat

# Without O_NONBLOCK, opening a named pipe would wait for ever.
_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)
_LFS_POINTERS = (b"version https://git-lfs.github.com/", b"version https://hawser.github.com/")


def read_file(full_path: str, most_bytes: int) -> bytes:
    """Raises OSError, also for what is too large or is no regular file."""
    descriptor = os.open(full_path, _FLAGS)  # A file object would double the cost of a small one.
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(errno.EINVAL, "it is not a regular file", full_path)
        if status.st_size > most_bytes:
            cause = f"it is over the limit of {most_bytes >> 20} MiB"
            raise OSError(errno.EFBIG, cause, full_path)
        data = os.read(descriptor, status.st_size + 1)
        if len(data) != status.st_size:  # It is being written, or its drive reads in pieces.
            with open(descriptor, "rb", closefd=False) as rest:
                data += rest.read(most_bytes)
        return data
    finally:
        os.close(descriptor)


def is_lfs_pointer(data: bytes) -> bool:
    """Whether this is what a checkout holds in a file's place until `git lfs pull`."""
    return data.startswith(_LFS_POINTERS)
