"""The cache's SQLite file. Nothing here raises an error: a query that fails returns no rows.

A damaged database is replaced by an empty one. If it cannot be written, builds run without it.
"""

import os
import sqlite3
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

_VERSION = 1
_FILE = f"cache-{_VERSION}.sqlite"
_WAIT_SECONDS = 60
_BUSY_TIMEOUT_SECONDS = 0.2  # Ctrl-C cannot interrupt SQLite's wait, so each wait is short.
# The default journal survives a kill, works on network drives and leaves one file.
# Without syncing only a power cut can do harm, and the entries' checksums catch that.
_NO_SYNC = "PRAGMA synchronous = OFF;"
_SCHEMA = f"""
PRAGMA auto_vacuum = FULL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, sum, used INTEGER, value);
CREATE TABLE IF NOT EXISTS clock AS SELECT 0 AS now;
PRAGMA user_version = {_VERSION};
COMMIT;
"""
# These come from the disk or from timing. Any other error means damage, which takes many forms.
_NOT_DAMAGE = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_PERM,
)

Rows = list[tuple[Any, ...]]


class Database:
    """A connection for one thread, opened when first needed. Reading never creates the file."""

    def __init__(self, folder: str) -> None:
        self.path = os.path.join(folder, _FILE)
        self.error_text: str | None = None  # why it could not be used
        self.resets = 0
        self._may_wait = True
        self._connection: sqlite3.Connection | None = None

    @property
    def size(self) -> int:
        with suppress(OSError):
            return os.path.getsize(self.path)
        return 0

    def read(self, query: str, arguments: Sequence[object] = ()) -> Rows:
        if self._connection is None and not os.path.exists(self.path):
            return []
        return self._attempt(lambda database: database.execute(query, arguments).fetchall())

    def write(self, *statements: tuple[str, Rows]) -> None:
        """Run each statement for each of its rows, all in one transaction."""

        def transact(database: sqlite3.Connection) -> Rows:
            database.execute(_NO_SYNC)
            with database:
                database.execute("BEGIN IMMEDIATE")
                for statement, rows in statements:
                    database.executemany(statement, rows)
            return []

        self._attempt(transact)

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def reset(self) -> None:
        self.close()
        self.resets += 1
        for path in (self.path, f"{self.path}-journal"):
            with suppress(OSError):
                os.remove(path)

    def _attempt(self, operation: Callable[[sqlite3.Connection], Rows]) -> Rows:
        deadline, resets = time.monotonic() + _WAIT_SECONDS * self._may_wait, self.resets
        self._may_wait = False  # After Ctrl-C or a failure, later operations do not wait.
        while True:
            try:
                rows = operation(self._connection or self._connect())
            except (sqlite3.Error, OSError, UnicodeError) as error:
                self.close()
                # Python's own errors, such as for text that is not UTF-8, have no code.
                code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
                is_damage = not (isinstance(error, OSError) or code in _NOT_DAMAGE)
                if is_damage and self.resets == resets:
                    self.reset()
                elif code != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    self.error_text = str(getattr(error, "strerror", error))
                    return []
            else:
                self._may_wait = True
                return rows

    def _connect(self) -> sqlite3.Connection:
        if not os.path.exists(self.path):
            make_cache_folder(os.path.dirname(self.path))
        database = sqlite3.connect(self.path, timeout=_BUSY_TIMEOUT_SECONDS, isolation_level=None)
        self._connection = database
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version == 0:
            database.executescript(_NO_SYNC + _SCHEMA)
        elif version != _VERSION:
            raise sqlite3.DatabaseError(f"it is of version {version}")
        return database


def make_cache_folder(folder: str) -> None:
    """Create the folder, with a `.gitignore` unless it already holds the user's files."""
    os.makedirs(folder, exist_ok=True)
    # A kill or a full disk may have left the `.gitignore` empty.
    if all(e.name == ".gitignore" and not e.stat().st_size for e in list(os.scandir(folder))):
        with open(os.path.join(folder, ".gitignore"), "wb") as file:
            file.write(b"*\n")
