"""The step results that were used last, kept in memory as they were parsed.

Their keys cover all their inputs, so they never go out of date. They must not be modified.
"""

from typing import Any

_MOST_BYTES = 8 << 20  # as they are stored; once parsed, they take up to three times as much

Entries = dict[str, tuple[Any, int]]
"""Values with their stored sizes, by key."""


class Recent:
    """Entries come in groups, such as one atlas's outline. A group replaces its earlier self."""

    def __init__(self) -> None:
        self._groups: dict[str, tuple[Entries, int]] = {}  # the oldest first
        self._bytes = 0

    def take(self, group: str) -> Entries:
        entries, size = self._groups.pop(group, ({}, 0))
        self._bytes -= size
        return entries

    def keep(self, group: str, entries: Entries) -> None:
        size = sum(size for _, size in entries.values())
        self._groups[group] = entries, size
        self._bytes += size
        while self._bytes > _MOST_BYTES:
            self.take(next(iter(self._groups)))
