"""The cache: one SQLite table of keys and values.

Reuse is safe because a key covers all of its step's inputs (see `keys`), and because each value
carries a checksum of itself and its key. Whatever goes wrong is a miss: a damaged database is
started afresh, and one that cannot be written is done without. A build is then slower, never wrong.
"""

import json
import os
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, Self

from xxhash import xxh3_64_digest, xxh3_64_intdigest

from packrat_tasks.errors import Problem
from packrat_tasks.model import Workspace
from packrat_tasks.store.keys import digest

_DATABASE = "cache-1.sqlite"
_WAIT_SECONDS = 60
_KEYS_PER_QUERY = 500
_MOST_UNSAVED_BYTES = 16 << 20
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


class Cache:
    """A connection for one thread. Values are saved in batches, and on leaving the `with`."""

    def __init__(self, workspace: Workspace, *, trusted: bool = True) -> None:
        self.trusted = trusted and workspace.trust_cache
        self.trouble: Problem | None = None
        self._workspace = workspace
        self._path = os.path.join(workspace.cache, _DATABASE)
        self._connection: sqlite3.Connection | None = None
        self._unsaved: dict[str, bytes] = {}
        self._unsaved_bytes = 0
        self._sound: set[str] = set()  # keys that this connection has verified or written

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.save()
        self._close()

    def get_many(self, keys: Iterable[str]) -> dict[str, bytes]:
        """The values that are present and whole. An untrusted cache gives only its own work."""
        return self._load([key for key in keys if self.trusted or key in self._sound])

    def get(self, key: str) -> bytes | None:
        return self.get_many([key]).get(key)

    def get_json(self, key: str) -> Any:
        return json.loads(self.get(key) or "null")

    def put(self, key: str, value: bytes) -> None:
        self._unsaved[key] = value
        self._sound.add(key)
        self._unsaved_bytes += len(value)
        if self._unsaved_bytes > _MOST_UNSAVED_BYTES:
            self.save()

    def put_json(self, key: str, value: object) -> None:
        self.put(key, json.dumps(value, separators=(",", ":")).encode())

    # Blobs are kept under a hash of their content, so equal ones are kept once.

    def put_blob(self, blob: bytes) -> str:
        key = f"blob/{digest(blob)}"
        if key not in self._sound:
            self.put(key, blob)
        return key

    def put_file(self, file_digest: str, parts: Iterable[bytes]) -> None:
        """Keep a file in parts, so that its next version adds only the parts that changed."""
        self.put_json(f"file/{file_digest}", [self.put_blob(part) for part in parts])

    def get_file(self, file_digest: str) -> bytes | None:
        keys = self.get_json(f"file/{file_digest}") or []
        parts = self.get_many(keys)
        data = b"".join(parts.get(key, b"") for key in keys)
        return data if digest(data) == file_digest else None

    # Notes say what Packrat did on this machine. They hold no result, so trust does not apply.

    def get_note(self, key: str) -> Any:
        return json.loads(self._load([key]).get(key, "null"))

    def keys_below(self, prefix: str) -> list[str]:
        query = "SELECT key FROM entries WHERE key > ? AND key < ? ORDER BY key"
        rows = self._read(query, [prefix, prefix + "\U0010ffff"])
        return [key for (key,) in rows if isinstance(key, str)]

    def forget(self, keys: Sequence[str]) -> None:
        self.save()
        self._write("DELETE FROM entries WHERE key = ?", [(key,) for key in keys])

    def save(self) -> None:
        rows = [(key, _checksum(key, value), value) for key, value in self._unsaved.items()]
        self._unsaved, self._unsaved_bytes = {}, 0
        if rows:
            self._write("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)

    def _load(self, keys: list[str]) -> dict[str, bytes]:
        found = {key: self._unsaved[key] for key in keys if key in self._unsaved}
        keys = [key for key in keys if key not in found]
        for start in range(0, len(keys), _KEYS_PER_QUERY):
            batch = keys[start : start + _KEYS_PER_QUERY]
            query = f"SELECT * FROM entries WHERE key IN ({','.join('?' * len(batch))})"
            for key, checksum, value in self._read(query, batch):
                typed = isinstance(key, str) and isinstance(value, bytes)
                if typed and checksum == _checksum(key, value):
                    found[key] = value
        self._sound.update(found)
        return found

    def _read(self, query: str, arguments: list[str]) -> Rows:
        if self._connection is None and not os.path.exists(self._path):
            return []
        return self._attempt(lambda database: database.execute(query, arguments).fetchall())

    def _write(self, statement: str, rows: Rows) -> None:
        def write(database: sqlite3.Connection) -> Rows:
            with database:
                database.execute("BEGIN IMMEDIATE")
                return database.executemany(statement, rows).fetchall()

        self._attempt(write)

    def _attempt(self, operation: Callable[[sqlite3.Connection], Rows]) -> Rows:
        for last_try in (False, True):
            try:
                return operation(self._connection or self._connect())
            except (sqlite3.Error, OSError, UnicodeError) as error:
                self._close()
                # Python's own complaints, such as text that is not UTF-8, carry no code.
                code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
                if last_try or isinstance(error, OSError) or code in _NOT_DAMAGE:
                    self._note_trouble(error)
                    break
                self._start_afresh()
        return []

    def _connect(self) -> sqlite3.Connection:
        if not os.path.exists(self._path):
            make_cache_folder(self._workspace.cache)
        database = sqlite3.connect(self._path, timeout=_WAIT_SECONDS, isolation_level=None)
        self._connection = database
        # The default journal survives a kill, works on network drives and leaves one file.
        # Only a power cut can do harm without syncing, and the checksums catch that.
        database.execute("PRAGMA synchronous = OFF")
        database.execute("CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, sum, value)")
        return database

    def _close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def _start_afresh(self) -> None:
        self._sound = set(self._unsaved)
        for path in (self._path, f"{self._path}-journal"):
            with suppress(OSError):
                os.remove(path)

    def _note_trouble(self, error: Exception) -> None:
        self.trouble = Problem(
            self._workspace.shown(self._workspace.cache),
            f"the cache cannot be used ({getattr(error, 'strerror', error)}), so builds are slow",
            "Make it a writable folder on a disk with room, or set PACKRAT_CACHE",
        )


def make_cache_folder(folder: str) -> None:
    """Make the folder ignore itself in git, unless it holds files of the user's."""
    os.makedirs(folder, exist_ok=True)
    if not os.listdir(folder):
        with open(os.path.join(folder, ".gitignore"), "wb") as file:
            file.write(b"*\n")


def _checksum(key: str, value: bytes) -> bytes:
    return xxh3_64_digest(value, seed=xxh3_64_intdigest(key.encode()))
