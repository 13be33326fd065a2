"""Reading and writing the user's files other than art and outputs."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO


def read_start(path: str, most_bytes: int = 4 << 20) -> bytes:
    """The first bytes of a file, or nothing if there is none to read."""
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            return file.read(most_bytes)
    return b""


@contextmanager
def replacing(path: str) -> Iterator[BinaryIO]:
    """Write a file atomically, keeping its mode and any symbolic link to it."""
    real = os.path.realpath(path)
    folder, name = os.path.split(real)
    temporary = os.path.join(folder, f".{name}.{os.getpid()}.part")
    try:
        with open(temporary, "wb") as file:
            yield file
        with suppress(OSError):  # There may be no file yet, and some disks keep no modes.
            shutil.copymode(real, temporary)
        os.replace(temporary, real)
    finally:
        with suppress(OSError):
            os.remove(temporary)
