"""What doit has saved of Packrat's tasks."""

from collections.abc import Iterable
from types import SimpleNamespace

from doit import Globals
from doit.dependency import SqliteDB


def is_ignored(task: str) -> bool:
    """Whether `doit ignore` has marked the task of this name, which need not exist any longer."""
    database = Globals.dep_manager
    try:
        return bool(database and database.status_is_ignore(SimpleNamespace(name=task)))
    except (ValueError, AttributeError):  # garbled
        return False


def forget_if_garbled(tasks: Iterable[str]) -> None:
    """Drop entries that doit could not read, and would stop at in every run from now on.

    Its database has no lock, so runs that end at one moment can garble them. They hold nothing
    that Packrat needs.
    """
    database = Globals.dep_manager
    for task in tasks if database else ():
        try:
            database.get_values(task)
        except (ValueError, AttributeError):  # not JSON, or not an object
            database.remove(task)


def commit_removals_at_once() -> None:
    """doit drops a failed task's entry at once, but commits only as it ends.

    A run that goes on after a failure would hold SQLite's write lock, and fail every other run.
    """
    database = Globals.dep_manager
    if database and isinstance(database.backend, SqliteDB):

        def remove(task: str) -> None:
            with database.backend._conn:
                database.backend.remove(task)

        database.remove = remove
