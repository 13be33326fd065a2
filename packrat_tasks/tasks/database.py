"""doit's database, for commands that run no task."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from tempfile import TemporaryDirectory
from typing import Any

from doit import Globals

_SUFFIXES = ("", ".db", ".dat", ".dir", ".pag", "-wal")  # of the files that doit's backends keep


@contextmanager
def copy_of_database(path: str, open_database: Callable[[str], Any]) -> Iterator[None]:
    """Set `Globals.dep_manager` to a copy, so that task creators neither lock nor change `path`.

    The copy is empty if the database cannot be read, for example while a run is saving it.
    """
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        copy = os.path.join(folder, "copy")
        try:
            for suffix in (suffix for suffix in _SUFFIXES if os.path.isfile(path + suffix)):
                shutil.copyfile(path + suffix, copy + suffix)
            database = open_database(copy)
        except Exception:  # Each backend has errors of its own.
            database = open_database(os.path.join(folder, "empty"))
        Globals.dep_manager = database
        try:
            yield
        finally:
            Globals.dep_manager = None
            with suppress(Exception):
                database.close()
