"""Reading the user's files other than art and outputs."""

import os
from contextlib import suppress


def read_start(path: str, most_bytes: int = 4 << 20) -> bytes:
    """The first bytes of a file, or nothing if there is none to read."""
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            return file.read(most_bytes)
    return b""
