"""Standard streams whose failure costs only the lines: a closed pipe, or a log on a full disk."""

import io
import os
import sys
from contextlib import suppress
from typing import Any, TextIO


def open_missing() -> None:
    """Stand in for any stream that the process was started without, as by `>&-`.

    Each new file gets the lowest free descriptor, so in this order each gets its own.
    """
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:
            nowhere = os.open(os.devnull, os.O_RDWR)
            os.set_inheritable(nowhere, True)
            setattr(sys, name, os.fdopen(nowhere, "r+", encoding="utf-8", closefd=False))


def outlive_readers() -> None:
    open_missing()
    sys.stdout, sys.stderr = _forgiving(sys.stdout), _forgiving(sys.stderr)


class _Forgiving(io.FileIO):
    def write(self, data: Any) -> int:
        with suppress(OSError):
            return super().write(data)
        return len(data)

    def close(self) -> None:
        """A dodo file that wraps `sys.stdout.buffer` anew would close it, by dropping ours."""


def _forgiving(stream: TextIO) -> TextIO:
    if stream.isatty():  # A Windows console is no plain file.
        return stream
    file = io.BufferedWriter(_Forgiving(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(file, stream.encoding, "backslashreplace", line_buffering=True)
