"""Reading and writing files of the user's that are no part of an atlas."""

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
    """A new file that takes this path once it is whole. A link to it and its mode are kept."""
    real = os.path.realpath(path)
    folder, name = os.path.split(real)
    draft = os.path.join(folder, f".{name}.{os.getpid()}.part")
    try:
        with open(draft, "wb") as file:
            yield file
        with suppress(OSError):  # There may be no file yet, and some disks keep no modes.
            shutil.copymode(real, draft)
        os.replace(draft, real)
    finally:
        with suppress(OSError):
            os.remove(draft)
