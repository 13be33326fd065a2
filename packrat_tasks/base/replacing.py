"""Writing a user's file whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO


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


def save(path: str, data: bytes) -> None:
    """Replace a file that the user may have written. Raises OSError."""
    with replacing(path) as file:
        with suppress(FileNotFoundError):
            open(path, "r+b").close()  # Fails if it is read-only, which a rename ignores.
        file.write(data)
        file.flush()
        os.fsync(file.fileno())  # A power cut must not empty it.
