"""Detecting changed files by comparing their `stat` results."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress

from packrat_tasks.cache.file_hashes import stamp_of

if sys.platform == "win32":
    from packrat_tasks.cache.windows_stat import stat
else:
    from os import stat


class Stamps:
    """A path that ends in a separator stands for all the files at or below it."""

    def __init__(self, paths: Iterable[str] = ()) -> None:
        self.paths = {path: _stamp(path) for path in paths}

    def merge(self, later: "Stamps") -> None:
        """A file that is in both keeps its earlier stamp."""
        for path, stamp in later.paths.items():
            self.paths.setdefault(path, stamp)

    def changes(self) -> list[str]:
        return [path for path, stamp in self.paths.items() if _stamp(path) != stamp]


def is_tree(path: str) -> bool:
    return path.endswith(os.sep)


def files_of(path: str) -> Iterator[str]:
    """Hidden files are left out of a tree, as editors, git and doit keep their own there."""
    if not (is_tree(path) and os.path.isdir(path)):
        yield os.path.normpath(path)
        return
    for folder, folders, files in os.walk(path):
        folders[:] = sorted(n for n in folders if not n.startswith(".") and n != "__pycache__")
        yield from (os.path.join(folder, n) for n in sorted(files) if not n.startswith("."))


def changed_at(path: str) -> float:
    """When a file last changed or, if it is gone, its folder did. In seconds since the epoch."""
    with suppress(OSError):
        return stat(path).st_ctime_ns / 1e9
    folder = os.path.dirname(path)
    return changed_at(folder) if folder != path else 0.0


def identity(folder: str) -> tuple[int, int] | None:
    """Distinguishes a folder from another that has replaced it."""
    with suppress(OSError):
        status = os.stat(folder)
        return status.st_dev, status.st_ino
    return None


def _stamp(path: str) -> int | None:
    if is_tree(path):
        return hash(tuple((file, _stamp(file)) for file in files_of(path)))
    with suppress(OSError):
        return stamp_of(path)
    return None
