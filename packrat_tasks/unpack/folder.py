"""Writing the unpacked files: all or none, never over a file, and never outside the folder."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress
from itertools import takewhile
from pathlib import Path

from packrat_tasks.base.errors import PackratError, Problem
from packrat_tasks.base.names import joined

_ELSEWHERE = "Move it away, or unpack into another folder"


def check_free(folder: Path, paths: Sequence[str]) -> None:
    files = [Path(joined(str(folder), path)) for path in paths]
    home = Path(os.path.realpath(folder))
    for parent in dict.fromkeys(file.parent for file in files):
        if not Path(os.path.realpath(parent)).is_relative_to(home):
            cause = f"a link takes this path outside {folder}"
            raise PackratError([Problem(str(parent), cause, _ELSEWHERE)])
    if taken := list(filter(os.path.lexists, files)):
        others = f", as do {len(taken) - 1:,} other files" if taken[1:] else ""
        raise PackratError([Problem(str(taken[0]), f"it already exists{others}", _ELSEWHERE)])


def write_all(folder: Path, files: Iterable[tuple[str, bytes]]) -> None:
    """Write the files. After any failure, including Ctrl-C, remove all that was created."""
    with ExitStack() as undo:
        for path, content in files:
            file = Path(joined(str(folder), path))
            try:
                missing = takewhile(lambda parent: not os.path.isdir(parent), file.parents)
                for parent in reversed(list(missing)):
                    parent.mkdir()
                    undo.callback(_ignoring_errors, parent.rmdir)
                with file.open("xb") as opened:
                    undo.callback(_ignoring_errors, file.unlink)
                    opened.write(content)
            except OSError as error:
                cause = f"cannot be created ({error.strerror})"
                problem = Problem(str(error.filename or file), cause, "Unpack into another folder")
                raise PackratError([problem]) from None
        undo.pop_all()


def _ignoring_errors(removal: Callable[[], None]) -> None:
    with suppress(OSError):
        removal()
