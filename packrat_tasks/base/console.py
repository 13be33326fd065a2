"""What Packrat prints. Names are shown as text, whatever they hold and whatever the console."""

import errno
import io
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TextIO

from packrat_tasks.base.errors import Problem

Progress = Callable[[str, int, int], None]
"""Called with the name of a stage, the items done and the items in all."""

_BAR_DELAY_SECONDS = 0.5


def say(line: str) -> None:
    _write(sys.stdout, line)


def remark(line: str, stream: TextIO | None = None) -> None:
    """Print a line that may be lost, as when the log is full or the pipe is closed."""
    with suppress(OSError):
        _write(stream or sys.stdout, line)


def warn(warnings: Iterable[Problem], stream: TextIO | None = None) -> None:
    for warning in dict.fromkeys(warnings):
        with suppress(OSError):
            _write(stream or sys.stderr, f"warning: {warning}")


def complain(problems: Iterable[Problem]) -> None:
    for problem in dict.fromkeys(problems):
        _write(sys.stderr, f"error: {problem}")


def error_lines(problems: Iterable[Problem]) -> str:
    return "\n".join(_printable(f"error: {p}", sys.stdout) for p in dict.fromkeys(problems))


def escape_for_doit() -> None:
    """doit prints names too, and would crash on one that a Windows pipe's code page lacks."""
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.encoding != "utf-8":
        sys.stdout.reconfigure(errors="backslashreplace")


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """A bar that appears only if the work proves long, and vanishes afterwards."""
    due = time.monotonic() + _BAR_DELAY_SECONDS
    shown: Progress | None = None
    with ExitStack() as stack:

        def advance(stage: str, done: int, total: int) -> None:
            nonlocal shown
            if shown is None and time.monotonic() > due:
                shown = stack.enter_context(_rich_bar())
            if shown is not None:
                shown(_printable(f"{title}: {stage}", sys.stderr), done, total)

        yield advance


@contextmanager
def _rich_bar() -> Iterator[Progress]:
    from rich import progress
    from rich.console import Console

    label = progress.TextColumn("{task.description}", markup=False)
    columns = (label, progress.BarColumn(), progress.MofNCompleteColumn())
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        row = bar.add_task("")
        yield lambda text, done, total: bar.update(
            row, description=text, completed=done, total=total
        )


def _write(stream: TextIO | None, line: str) -> None:
    if stream is None:  # The process was started without it.
        return
    try:
        stream.write(_printable(line, stream) + "\n")  # one write, so parallel lines stay whole
        stream.flush()
    except OSError as error:
        if error.errno == errno.EINVAL:  # how Windows says that the reader has left
            raise BrokenPipeError from error
        raise


def _printable(text: str, stream: TextIO) -> str:
    encoding = getattr(stream, "encoding", None) or "utf-8"
    text = re.sub(r"[\0-\x1f\x7f-\x9f]", lambda found: f"\\x{ord(found[0]):02x}", text)
    return text.encode(encoding, "backslashreplace").decode(encoding)
