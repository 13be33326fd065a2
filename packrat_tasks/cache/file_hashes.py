"""Content hashes of files, remembered with a stamp: their inode, size and times from `stat`.

A file whose stamp is unchanged is not read again. The stamp is taken before the content is read. A
very recent stamp is not remembered, since a second write within the same tick of the file system's
clock would leave it unchanged. Nor is a stamp from a disk that keeps no change time (`ctime`), such
as exFAT, where a copy can bring new content under the old stamp.
"""

import os
import sys
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import cache, cached_property, partial
from itertools import compress, count
from operator import attrgetter, ne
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
_Columns = tuple[
    list[str], list[int | None], list[str]
]  # the paths, and both parts of their entries
_UNKNOWN: _Entry = (None, "")


def stamp_of(full_path: str) -> int:
    """A number that changes when a file does. Raises OSError."""
    return hash(_STAMP(stat(full_path)))


class FileHashes:
    """The hashes of some files in one folder. They are stored as columns, which load quickly."""

    def __init__(self, cache: Cache, key: str, folder: str, hasher: Callable[[str], str]) -> None:
        self.hashed: set[str] = set()
        self._cache, self._key, self._hasher = cache, key, hasher
        self._folder = os.path.join(folder, "")
        self._saved: _Columns = cache.get_json(key) or ([], [], [])
        self._latest: _Columns | None = None

    def digest(self, path: str) -> str:
        """The hash of a file, given its path relative to the folder. Raises OSError."""
        self._entries[path] = entry = self._checked(path, self._entries.get(path, _UNKNOWN))
        return entry[1]

    def digests(
        self, paths: list[str], distrusted: Collection[str] = ()
    ) -> tuple[list[str], dict[str, OSError]]:
        """Each file's hash, or `""` and an error. The `distrusted` are read whatever their stamps.

        This is most of the work in a run with nothing to do, so Python sees only changed files.
        """
        if paths == self._saved[0]:
            stamps, digests = list(self._saved[1]), list(self._saved[2])
        else:
            entries = [self._entries.get(path, _UNKNOWN) for path in paths]
            stamps, digests = [stamp for stamp, _ in entries], [content for _, content in entries]
        if distrusted:
            stamps = [None if p in distrusted else s for p, s in zip(paths, stamps, strict=True)]
        errors = {}
        for at in self._doubtful(paths, stamps):
            try:
                stamps[at], digests[at] = self._checked(paths[at], (stamps[at], digests[at]))
            except OSError as error:
                (stamps[at], digests[at]), errors[paths[at]] = _UNKNOWN, error
        self._latest = paths, stamps, digests
        return digests, errors

    def save(self) -> None:
        """Remember the files that `digests` was last asked about, and no others."""
        if self._latest and self._latest != tuple(self._saved):
            self._cache.put_json(self._key, self._latest)

    def _doubtful(self, paths: list[str], stamps: list[int | None]) -> Sequence[int]:
        """The places of the files that may not have these stamps."""
        plain = _is_plain(" ".join(paths))
        full_paths = map(self._folder.__add__ if plain else partial(joined, self._folder), paths)
        with suppress(OSError):
            if any(stamps):
                now = map(hash, map(_STAMP, map(stat, full_paths)))
                return list(compress(count(), map(ne, stamps, now)))
        return range(len(paths))

    def _checked(self, path: str, entry: _Entry) -> _Entry:
        full_path = self._folder + path if _is_plain(path) else joined(self._folder, path)
        found = stat(full_path)
        if (stamp := hash(_STAMP(found))) == entry[0]:
            return entry
        recent = _is_recent(found.st_mtime_ns) or _is_recent(found.st_ctime_ns)
        is_reliable = not recent and self._has_change_time(found)
        content = self._hasher(full_path)
        self.hashed.add(path)
        return stamp if is_reliable else None, content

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
    def _entries(self) -> dict[str, _Entry]:
        paths, stamps, digests = self._saved
        return dict(zip(paths, zip(stamps, digests, strict=True), strict=True))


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
