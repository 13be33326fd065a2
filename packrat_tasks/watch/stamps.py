"""Telling whether files have changed since they were noted, by what `stat` says of them."""

from collections.abc import Iterable
from contextlib import suppress

from packrat_tasks.store.index import stamp_of


class Stamps:
    def __init__(self, paths: Iterable[str] = ()) -> None:
        self.paths = {path: _stamp(path) for path in paths}

    def merge(self, later: "Stamps") -> None:
        """A file that is in both keeps its earlier stamp."""
        for path, stamp in later.paths.items():
            self.paths.setdefault(path, stamp)

    def changes(self) -> list[str]:
        return [path for path, stamp in self.paths.items() if _stamp(path) != stamp]


def _stamp(path: str) -> int | None:
    with suppress(OSError):
        return stamp_of(path)
    return None
