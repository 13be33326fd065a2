"""The file that a command's `--html` names."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from packrat_tasks.base.errors import PackratError, Problem
from packrat_tasks.base.replacing import replacing
from packrat_tasks.cli.files import read_start
from packrat_tasks.preview.standalone import bundle


class PageFile:
    """Make it before the tasks are loaded, as that changes the working folder."""

    def __init__(self, path: str, command: str) -> None:
        self._shown, self._path, self._command = path, os.path.realpath(path), command

    @contextmanager
    def writing(self) -> Iterator[BinaryIO]:
        """Replaces only a page of the same command, and only once the new one is whole."""
        self._refuse_another_file()
        try:
            os.makedirs(os.path.dirname(self._path), exist_ok=True)
            with replacing(self._path) as file:
                yield file
                self._refuse_another_file()
        except OSError as error:
            cause = f"cannot be written ({error.strerror})"
            fix = "Give --html a path in a writable folder, on a disk with free space"
            raise PackratError([Problem(self._shown, cause, fix)]) from error

    def _refuse_another_file(self) -> None:
        mark = bundle.mark(self._command).encode()
        if os.path.lexists(self._path) and read_start(self._path, len(mark)) != mark:
            cause = f"is in the way, and is not a {self._command} that Packrat wrote"
            raise PackratError([Problem(self._shown, cause, "Give --html another name")])
