"""doit's database, which the watcher holds only during a run, so that a second doit can use it."""

import sqlite3
import traceback
from contextlib import suppress
from typing import Any

from doit.dependency import DbmDB, JsonDB, SqliteDB

from packrat_tasks.base.errors import Problem


def release(dependencies: Any) -> None:
    """Close the file. doit leaves it open if it ran no task, and locked if it failed to save."""
    with suppress(Exception):
        dependencies.close()
    for handle in ("_dbm", "_conn"):
        with suppress(Exception):
            getattr(dependencies.backend, handle).close()


def database_problem(error: BaseException) -> Problem | None:
    """A problem if the database raised this. Its errors share no type, so the stack is checked."""
    objects = (frame.f_locals.get("self") for frame, _ in traceback.walk_tb(error.__traceback__))
    file = next((str(o.name) for o in objects if isinstance(o, DbmDB | JsonDB | SqliteDB)), None)
    if file is None or isinstance(error, TypeError):  # or a task returned what cannot be saved
        return None
    if reason := _system_error(error):
        fix = "Check that no other doit is using it, that it is writable and the disk has space"
        return Problem(file, f"doit cannot use its database ({reason})", fix)
    return Problem(file, "doit's database is damaged", f"Delete {file}*, and doit recreates it")


def _system_error(error: BaseException | None) -> str | None:
    """The message from the system or SQLite, which doit may have wrapped."""
    if isinstance(error, sqlite3.OperationalError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return _system_error(error.__context__) if error else None
