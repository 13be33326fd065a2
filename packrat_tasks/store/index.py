"""Content hashes of files, remembered against what `stat` says of them.

A file's stamp is only a hint that it need not be read again. The stamp is taken before the
content, and one that is too recent is not remembered at all: a second write within the same tick
of the file system's clock would leave it unchanged.
"""

import os
import time
from collections.abc import Callable, Iterable

from packrat_tasks.names import joined
from packrat_tasks.store.cache import Cache

_SECOND = 1_000_000_000
_FINE_TICK = _SECOND // 20
_COARSE_TICK = 2 * _SECOND + _FINE_TICK  # FAT rounds to two seconds

_Entry = tuple[int | None, str]  # a stamp, and the hash of the content


class Index:
    """The hashes of some files below one folder."""

    def __init__(self, cache: Cache, key: str, folder: str, hasher: Callable[[str], str]) -> None:
        self.hashed: set[str] = set()
        self._cache, self._key, self._hasher = cache, key, hasher
        self._folder = os.path.join(folder, "")
        paths, stamps, digests = cache.get_json(key) or ((), (), ())
        self._saved: dict[str, _Entry] = dict(
            zip(paths, zip(stamps, digests, strict=True), strict=True)
        )
        self._seen: dict[str, _Entry] = {}

    def digest(self, path: str) -> str:
        """The hash of a file, given its path from the folder. Raises OSError."""
        plain = path.isascii() and path[0] != "/" and ":" not in path  # which is quicker to join
        full_path = self._folder + path if plain else joined(self._folder, path)
        stat = os.stat(full_path)
        stamp = hash((stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino))
        entry = self._seen.get(path) or self._saved.get(path)
        if entry is None or entry[0] != stamp:
            recent = _is_recent(stat.st_mtime_ns) or _is_recent(stat.st_ctime_ns)
            entry = (None if recent else stamp, self._hasher(full_path))
            self.hashed.add(path)
        self._seen[path] = entry
        return entry[1]

    def distrust(self, paths: Iterable[str]) -> None:
        """Read these files again, whatever their stamps."""
        for path in paths:
            self._saved.pop(path, None)

    def save(self) -> None:
        """Remember the files that were asked about, and no others. Columns are quick to load."""
        if self.hashed or len(self._seen) != len(self._saved):
            stamps, digests = ([entry[n] for entry in self._seen.values()] for n in (0, 1))
            self._cache.put_json(self._key, (list(self._seen), stamps, digests))


def _is_recent(timestamp: int) -> bool:
    tick = _FINE_TICK if timestamp % _SECOND else _COARSE_TICK
    return abs(time.time_ns() - timestamp) < tick
