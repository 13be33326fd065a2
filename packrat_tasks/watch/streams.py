"""Standard streams that survive write errors, such as a closed pipe or a log on a full disk."""

import io
import os
import sys
from contextlib import suppress
from typing import Any, TextIO


def open_missing() -> None:
    """Open the null device for any stream that the process was started without, as by `>&-`.

    Each new file gets the lowest free descriptor, so in this order each stream gets its usual one.
    """
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:
            null = os.open(os.devnull, os.O_RDWR)
            os.set_inheritable(null, True)
            setattr(sys, name, os.fdopen(null, "r+", encoding="utf-8", closefd=False))


def ignore_write_errors() -> None:
    open_missing()
    sys.stdout, sys.stderr = _ignoring_errors(sys.stdout), _ignoring_errors(sys.stderr)


class _IgnoringErrors(io.FileIO):
    def write(self, data: Any) -> int:
        with suppress(OSError):
            return super().write(data)
        return len(data)

    def close(self) -> None:
        """Do nothing. A dodo file may wrap `sys.stdout.buffer` again, and drop our wrapper."""


def _ignoring_errors(stream: TextIO) -> TextIO:
    if stream.isatty():  # A Windows console is no plain file.
        return stream
    file = io.BufferedWriter(_IgnoringErrors(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(file, stream.encoding, "backslashreplace", line_buffering=True)
