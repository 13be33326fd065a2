"""doit's database, for commands that run no task."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from tempfile import TemporaryDirectory
from typing import Any

from doit import Globals

_ENDINGS = ("", ".db", ".dat", ".dir", ".pag", "-wal")  # of the files that doit's backends keep


@contextmanager
def copy_of_database(path: str, opened: Callable[[str], Any]) -> Iterator[None]:
    """Give task creators a `Globals.dep_manager`, with which they neither lock nor change `path`.

    It is empty if that cannot be read, as while a run is saving it.
    """
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        copy = os.path.join(folder, "copy")
        try:
            for ending in (ending for ending in _ENDINGS if os.path.isfile(path + ending)):
                shutil.copyfile(path + ending, copy + ending)
            database = opened(copy)
        except Exception:  # Each backend has errors of its own.
            database = opened(os.path.join(folder, "empty"))
        Globals.dep_manager = database
        try:
            yield
        finally:
            Globals.dep_manager = None
            with suppress(Exception):
                database.close()
