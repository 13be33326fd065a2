"""The cache's SQLite file. Nothing here raises: whatever goes wrong finds no rows.

A damaged database is started afresh, and one that cannot be written is done without.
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
_SPELL_SECONDS = 0.2  # Ctrl-C cannot break SQLite's own waiting, so that is done in spells.
# The default journal survives a kill, works on network drives and leaves one file.
# Only a power cut can do harm without syncing, and the entries' checksums catch that.
_NO_SYNC = "PRAGMA synchronous = OFF;"
_SCHEMA = f"""
PRAGMA auto_vacuum = FULL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, sum, used INTEGER, value);
CREATE TABLE IF NOT EXISTS clock AS SELECT 0 AS now;
PRAGMA user_version = {_VERSION};
COMMIT;
"""
# Faults of the disk or of timing. Any other fault is damage, which takes many shapes.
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
    """A connection for one thread, opened at first need. Reading makes no file."""

    def __init__(self, folder: str) -> None:
        self.path = os.path.join(folder, _FILE)
        self.fault: str | None = None  # why it could not be used
        self.restarts = 0
        self._patient = True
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

    def start_afresh(self) -> None:
        self.close()
        self.restarts += 1
        for path in (self.path, f"{self.path}-journal"):
            with suppress(OSError):
                os.remove(path)

    def _attempt(self, operation: Callable[[sqlite3.Connection], Rows]) -> Rows:
        deadline, restarts = time.monotonic() + _WAIT_SECONDS * self._patient, self.restarts
        self._patient = False  # until this succeeds: after Ctrl-C or a fault, nothing waits again
        while True:
            try:
                rows = operation(self._connection or self._connect())
            except (sqlite3.Error, OSError, UnicodeError) as error:
                self.close()
                # Python's own complaints, such as text that is not UTF-8, carry no code.
                code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
                is_damage = not (isinstance(error, OSError) or code in _NOT_DAMAGE)
                if is_damage and self.restarts == restarts:
                    self.start_afresh()
                elif code != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    self.fault = str(getattr(error, "strerror", error))
                    return []
            else:
                self._patient = True
                return rows

    def _connect(self) -> sqlite3.Connection:
        if not os.path.exists(self.path):
            make_cache_folder(os.path.dirname(self.path))
        database = sqlite3.connect(self.path, timeout=_SPELL_SECONDS, isolation_level=None)
        self._connection = database
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version == 0:
            database.executescript(_NO_SYNC + _SCHEMA)
        elif version != _VERSION:
            raise sqlite3.DatabaseError(f"it is of version {version}")
        return database


def make_cache_folder(folder: str) -> None:
    """Make the folder ignore itself in git, unless it holds files of the user's."""
    os.makedirs(folder, exist_ok=True)
    # An empty `.gitignore` is what a kill or a full disk leaves of this.
    if all(e.name == ".gitignore" and not e.stat().st_size for e in list(os.scandir(folder))):
        with open(os.path.join(folder, ".gitignore"), "wb") as file:
            file.write(b"*\n")
