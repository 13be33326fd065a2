"""The cache: a store of keys and values.

Reuse is safe because a key covers all of its step's inputs (see `keys`), and because each value has
a checksum of itself and its key. Any failure counts as a miss, so it can make a build slower but
never wrong.

An entry's age is the number of bytes written since it was last used, which means the same on any
machine. A use is recorded only for an entry that is getting old, so most reads write nothing.
"""

import json
from collections.abc import Collection, Iterable, Sequence
from typing import Any, Self

from xxhash import xxh3_64_digest, xxh3_64_intdigest

from packrat_tasks.base.errors import Problem
from packrat_tasks.cache.database import Database
from packrat_tasks.cache.keys import digest
from packrat_tasks.cache.recent import Recent
from packrat_tasks.model.settings import Workspace

ROW_BYTES = 200  # about what an entry takes beyond its value
_KEYS_PER_QUERY = 500
_MOST_UNSAVED_BYTES = 16 << 20
_LARGEST_VALUE = 999_000_000  # SQLite holds no row of over a billion bytes.
_NOW = "(SELECT now FROM clock)"
_compact_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Cache:
    """For one thread. Values are saved in batches, and on leaving the `with`."""

    def __init__(
        self, workspace: Workspace, *, trusted: bool = True, recent: Recent | None = None
    ) -> None:
        self.trusted = trusted and workspace.trust_cache
        self.database = Database(workspace.cache)
        self.fresh_age = workspace.cache_size // 8  # up to this age, a use is not recorded
        self._workspace, self._recent = workspace, recent if self.trusted else None
        self._unsaved: dict[str, bytes] = {}
        self._unsaved_bytes = 0
        self._used: set[str] = set()
        self._verified: dict[str, int] = {}  # keys checked or written, with `database.resets`

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.save()
        self.database.close()

    @property
    def problem(self) -> Problem | None:
        if self.database.error_text is None:
            return None
        return Problem(
            self._workspace.shown(self._workspace.cache),
            f"the cache cannot be used ({self.database.error_text}), so builds are slow",
            "Make it a writable folder on a disk with free space, or set PACKRAT_CACHE",
        )

    @property
    def has_new_values(self) -> bool:
        return bool(self._unsaved)

    def get_many(self, keys: Iterable[str]) -> dict[str, bytes]:
        """The values that are present and intact. If untrusted, only those written by this run."""
        return self._load([key for key in keys if self.trusted or key in self._verified])

    def holds_all(self, keys: Iterable[str]) -> bool:
        """Whether all the keys are present. This is quick, but their values may be damaged."""
        return all(self.database.read("SELECT 1 FROM entries WHERE key = ?", [k]) for k in keys)

    def get(self, key: str) -> bytes | None:
        return self.get_many([key]).get(key)

    def get_json(self, key: str) -> Any:
        return json.loads(self.get(key) or "null")

    def get_shared(self, group: str, keys: Collection[str]) -> dict[str, Any]:
        """The JSON values that are present. Later bakes that name this `group` may share them."""
        recent = self._recent or Recent()
        earlier = recent.take(group)
        found = {key: earlier[key] for key in keys if key in earlier}
        stored = self.get_many(key for key in keys if key not in found)
        found |= {key: (json.loads(value), len(value)) for key, value in stored.items()}
        recent.keep(group, found)
        return {key: value for key, (value, _) in found.items()}

    def put(self, key: str, value: bytes) -> None:
        if len(value) > _LARGEST_VALUE:
            return
        self._unsaved[key] = value
        self._verified[key] = self.database.resets
        self._unsaved_bytes += len(value) + ROW_BYTES
        if self._unsaved_bytes > _MOST_UNSAVED_BYTES:
            self.save()

    def put_json(self, key: str, value: object) -> None:
        self.put(key, _compact_json(value).encode())

    # Blobs are kept under a hash of their content, so equal ones are kept once.

    def put_blob(self, blob: bytes) -> str:
        key = f"blob/{digest(blob)}"
        if self._verified.get(key) != self.database.resets:
            self.put(key, blob)
        return key

    def put_file(self, file_digest: str, parts: Iterable[bytes]) -> None:
        """Store a file in parts, so that its next version adds only the parts that changed."""
        self.put_json(file_key(file_digest), [self.put_blob(part) for part in parts])

    def holds_file(self, file_digest: str) -> bool:
        parts = self.get_json(file_key(file_digest))
        return bool(parts) and self.holds_all(parts)

    def get_file(self, file_digest: str) -> bytes | None:
        keys = self.get_json(file_key(file_digest)) or []
        parts = self.get_many(keys)
        data = b"".join(parts.get(key, b"") for key in keys)
        return data if digest(data) == file_digest else None

    # Local entries record what Packrat did here. They hold no results, so they are always trusted.

    def get_local(self, key: str) -> Any:
        return json.loads(self.get_local_bytes(key) or "null")

    def get_local_bytes(self, key: str) -> bytes:
        return self._load([key]).get(key, b"")

    def keys_below(self, prefix: str) -> list[str]:
        query = "SELECT key FROM entries WHERE key > ? AND key < ? ORDER BY key"
        rows = self.database.read(query, [prefix, prefix + "\U0010ffff"])
        return [key for (key,) in rows if isinstance(key, str)]

    def forget(self, keys: Sequence[str]) -> None:
        self.save()
        self._verified.clear()
        self.database.write(("DELETE FROM entries WHERE key = ?", [(key,) for key in keys]))

    def save(self) -> None:
        rows = [(key, _checksum(key, value), value) for key, value in self._unsaved.items()]
        if rows or self._used:
            self.database.write(
                ("UPDATE clock SET now = now + ?", [(self._unsaved_bytes,)]),
                (f"UPDATE entries SET used = {_NOW} WHERE key = ?", [(k,) for k in self._used]),
                (f"INSERT OR REPLACE INTO entries VALUES (?, ?, {_NOW}, ?)", rows),
            )
        self._unsaved, self._unsaved_bytes, self._used = {}, 0, set()

    def _load(self, keys: list[str]) -> dict[str, bytes]:
        found = {key: self._unsaved[key] for key in keys if key in self._unsaved}
        keys = [key for key in keys if key not in found]
        is_aging = f"{_NOW} - used > {self.fresh_age}"
        select = f"SELECT key, sum, value, {is_aging} FROM entries WHERE key IN"
        for start in range(0, len(keys), _KEYS_PER_QUERY):
            batch = keys[start : start + _KEYS_PER_QUERY]
            rows = self.database.read(f"{select} ({','.join('?' * len(batch))})", batch)
            for key, stored, value, aging in rows:
                if is_intact(key, stored, value):
                    found[key], self._verified[key] = value, self.database.resets
                    if aging:
                        self._used.add(key)
        return found


def file_key(file_digest: str) -> str:
    return f"file/{file_digest}"


def is_intact(key: object, stored: object, value: object) -> bool:
    """Whether a row matches its checksum. Damage can give a column any type."""
    return isinstance(key, str) and isinstance(value, bytes) and stored == _checksum(key, value)


def _checksum(key: str, value: bytes) -> bytes:
    return xxh3_64_digest(value, seed=xxh3_64_intdigest(key.encode()))
