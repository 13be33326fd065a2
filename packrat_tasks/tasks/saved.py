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
    except (ValueError, AttributeError):  # a corrupt entry
        return False


def forget_if_corrupt(tasks: Iterable[str]) -> None:
    """Drop entries that doit cannot read, which would otherwise stop every later run.

    doit's database has no lock, so two runs that end together can corrupt entries. They hold
    nothing that Packrat needs.
    """
    database = Globals.dep_manager
    for task in tasks if database else ():
        try:
            database.get_values(task)
        except (ValueError, AttributeError):  # not JSON, or not an object
            database.remove(task)


def commit_removals_at_once() -> None:
    """Make doit commit when it removes a failed task's entry, and not only when the run ends.

    Otherwise a run that continues after a failure holds SQLite's write lock, and other runs fail.
    """
    database = Globals.dep_manager
    if database and isinstance(database.backend, SqliteDB):

        def remove(task: str) -> None:
            with database.backend._conn:
                database.backend.remove(task)

        database.remove = remove
