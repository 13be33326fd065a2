"""doit's database, which the watcher holds only during a run, so that a second doit can use it."""

import sqlite3
import traceback
from contextlib import suppress
from typing import Any

from doit.dependency import DbmDB, JsonDB, SqliteDB

from packrat_tasks.base.errors import Problem


def release(dependencies: Any) -> None:
    """doit leaves the file open if it never got to a task, and locked if it failed to save."""
    with suppress(Exception):
        dependencies.close()
    for handle in ("_dbm", "_conn"):
        with suppress(Exception):
            getattr(dependencies.backend, handle).close()


def database_problem(error: BaseException) -> Problem | None:
    """The problem with the file, if that is what raised. Its errors have no type in common."""
    owners = (frame.f_locals.get("self") for frame, _ in traceback.walk_tb(error.__traceback__))
    file = next((str(o.name) for o in owners if isinstance(o, DbmDB | JsonDB | SqliteDB)), None)
    if file is None or isinstance(error, TypeError):  # or a task returned what cannot be saved
        return None
    if refusal := _refusal(error):
        fix = "Check that no other doit holds it, that it is writable and that the disk has room"
        return Problem(file, f"doit cannot use its database ({refusal})", fix)
    return Problem(file, "doit's database is damaged", f"Delete {file}*, and doit starts afresh")


def _refusal(error: BaseException | None) -> str | None:
    """What the system said, which doit may have wrapped."""
    if isinstance(error, sqlite3.OperationalError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return _refusal(error.__context__) if error else None
