"""Content hashes of files, remembered against what `stat` says of them.

A file's stamp is only a hint that it need not be read again. The stamp is taken before the
content, and one that is too recent is not remembered at all: a second write within the same tick
of the file system's clock would leave it unchanged.
"""

import os
import time
from collections.abc import Callable, Iterable
from typing import Any

from packrat_tasks.names import joined
from packrat_tasks.store.cache import Cache

_SECOND = 1_000_000_000
_FINE_TICK = _SECOND // 20
_COARSE_TICK = 2 * _SECOND + _FINE_TICK  # FAT rounds to two seconds


class Index:
    """The hashes of some files below one folder."""

    def __init__(self, cache: Cache, key: str, folder: str, hasher: Callable[[str], str]) -> None:
        self.hashed: set[str] = set()
        self._cache, self._key, self._hasher = cache, key, hasher
        self._folder = os.path.join(folder, "")
        self._saved: dict[str, list[Any]] = cache.get_json(key) or {}
        self._seen: dict[str, list[Any]] = {}

    def digest(self, path: str) -> str:
        """The hash of a file, given its path from the folder. Raises OSError."""
        plain = path.isascii() and path[0] != "/" and path[1:2] != ":"  # which is quicker to join
        full_path = self._folder + path if plain else joined(self._folder, path)
        stat = os.stat(full_path)
        stamp = [stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino]
        entry = self._seen.get(path) or self._saved.get(path)
        if entry is None or entry[0] != stamp:
            recent = _is_recent(stat.st_mtime_ns) or _is_recent(stat.st_ctime_ns)
            entry = [None if recent else stamp, self._hasher(full_path)]
            self.hashed.add(path)
        self._seen[path] = entry
        return str(entry[1])

    def distrust(self, paths: Iterable[str]) -> None:
        """Read these files again, whatever their stamps."""
        for path in paths:
            self._saved.pop(path, None)

    def save(self) -> None:
        """Remember the files that were asked about, and no others."""
        if self.hashed or len(self._seen) != len(self._saved):
            self._cache.put_json(self._key, self._seen)


def _is_recent(timestamp: int) -> bool:
    tick = _FINE_TICK if timestamp % _SECOND else _COARSE_TICK
    return abs(time.time_ns() - timestamp) < tick
