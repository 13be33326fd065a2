"""Content hashes of files, remembered with a stamp: their inode, size and times from `stat`.

A file whose stamp is unchanged is not read again. The stamp is taken before the content is read. A
very recent stamp is not remembered, since a second write within the same tick of the file system's
clock would leave it unchanged. Nor is a stamp from a disk that keeps no change time (`ctime`), such
as exFAT, where a copy can bring new content under the old stamp.
"""

import os
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, cached_property
from operator import attrgetter, eq
from typing import Any

from packrat_tasks.base.names import joined
from packrat_tasks.cache.database import make_cache_folder
from packrat_tasks.cache.store import Cache

if sys.platform == "win32":
    from packrat_tasks.cache.windows_stat import stat
else:
    from os import stat

_SECOND = 1_000_000_000
_FINE_TICK = _SECOND // 20
_COARSE_TICK = 2 * _SECOND + _FINE_TICK  # FAT rounds to two seconds
_EXFAT_TICK = _SECOND // 100

_STAMP = attrgetter("st_ino", "st_size", "st_mtime_ns", "st_ctime_ns")

_Entry = tuple[int | None, str]  # a hash of the stamp, and one of the content


def stamp_of(full_path: str) -> int:
    """A number that changes when a file does. Raises OSError."""
    return hash(_STAMP(stat(full_path)))


class FileHashes:
    """The hashes of some files in one folder. They are stored as columns, which load quickly."""

    def __init__(self, cache: Cache, key: str, folder: str, hasher: Callable[[str], str]) -> None:
        self.hashed: set[str] = set()
        self._cache, self._key, self._hasher = cache, key, hasher
        self._folder = os.path.join(folder, "")
        columns: Any = cache.get_json(key) or ([], [], [])
        self._paths, self._stamps, self._digests = columns
        self._seen: dict[str, _Entry] = {}

    def unchanged(self, paths: list[str]) -> list[str] | None:
        """The saved hashes, if the paths and all their stamps are as saved. Otherwise None.

        This is most of the work in a run with nothing to do, so the loop runs in C, not in Python.
        """
        if paths == self._paths and _is_plain(" ".join(paths)):
            with suppress(OSError):
                stats = map(stat, map(self._folder.__add__, paths))
                if all(map(eq, self._stamps, map(hash, map(_STAMP, stats)))):
                    return list(self._digests)
        return None

    def digest(self, path: str) -> str:
        """The hash of a file, given its path relative to the folder. Raises OSError."""
        full_path = self._folder + path if _is_plain(path) else joined(self._folder, path)
        found = stat(full_path)
        stamp = hash(_STAMP(found))
        entry = self._seen.get(path) or self._saved.get(path)
        if entry is None or entry[0] != stamp:
            recent = _is_recent(found.st_mtime_ns) or _is_recent(found.st_ctime_ns)
            is_reliable = not recent and self._has_change_time(found)
            entry = (stamp if is_reliable else None, self._hasher(full_path))
            self.hashed.add(path)
        self._seen[path] = entry
        return entry[1]

    def distrust(self, paths: Iterable[str]) -> None:
        """Read these files again, whatever their stamps."""
        for path in paths:
            self._saved.pop(path, None)
            self._paths = None

    def save(self) -> None:
        """Remember the files that `digest` was asked about, and no others."""
        if self.hashed or len(self._seen) != len(self._saved):
            stamps, digests = ([entry[n] for entry in self._seen.values()] for n in (0, 1))
            self._cache.put_json(self._key, (list(self._seen), stamps, digests))

    def _has_change_time(self, found: Any) -> bool:
        """Whether a file's disk keeps a change time.

        A disk without one reports `mtime` instead or, on Windows, a time long past. But the two
        times are equal on any disk after a plain write. So the cache's own disk is tested, and
        another disk passes if its times are finer than exFAT's.
        """
        if found.st_ctime_ns != found.st_mtime_ns or sys.platform == "win32":
            return bool(found.st_ctime_ns > 0)
        known = _test_change_time(os.path.dirname(self._cache.database.path))
        return known.get(found.st_dev, found.st_mtime_ns % _EXFAT_TICK != 0)

    @cached_property
    def _saved(self) -> dict[str, _Entry]:
        return dict(zip(self._paths, zip(self._stamps, self._digests, strict=True), strict=True))


@cache
def _test_change_time(folder: str) -> dict[int, bool]:
    """Map the device that holds this folder to whether it keeps `ctime` apart from `mtime`."""
    with suppress(OSError):
        make_cache_folder(folder)
        found = os.stat(folder)
        if found.st_ctime_ns == found.st_mtime_ns:
            os.utime(folder, ns=(found.st_atime_ns, found.st_mtime_ns - 2 * _COARSE_TICK))
            found = os.stat(folder)
        return {found.st_dev: found.st_ctime_ns != found.st_mtime_ns}
    return {}


def _is_plain(paths: str) -> bool:
    """Whether these paths, separated by spaces, can simply be appended to a folder's path."""
    return paths.isascii() and not (paths.startswith("/") or " /" in paths or ":" in paths)


def _is_recent(timestamp: int) -> bool:
    """A timestamp of whole seconds is taken to come from a disk that keeps nothing finer."""
    tick = _FINE_TICK if timestamp % _SECOND else _COARSE_TICK
    return abs(time.time_ns() - timestamp) < tick
