"""The entries that the scans of many atlases need, read in one go.

Opening the database for each atlas would be a large part of a run with nothing to do. Keeping it
open is no answer: doit may fork, and a task may delete the cache.

The entries may be out of date by the time that they are used. Remembered hashes stay true, as each
holds only for its stamp. A record still proves that outputs which match it are current, but a bake
must start from the latest one.
"""

import json
from collections.abc import Iterable
from typing import Any

from packrat_tasks.cache.records import Records
from packrat_tasks.cache.store import Cache
from packrat_tasks.model.settings import Workspace

Entries = dict[str, bytes]


def read_ahead(workspace: Workspace, atlases: Iterable[str]) -> dict[str, Entries]:
    """The entries of each atlas."""
    with Cache(workspace) as cache:
        records = Records(cache, workspace)
        kinds = ("record", "sources", "outputs")
        keys = {records.key(kind, atlas): atlas for atlas in atlases for kind in kinds}
        found: dict[str, Entries] = {}
        for key, value in cache.get_many(keys).items():
            found.setdefault(keys[key], {})[key] = value
        return found


class PreloadedCache(Cache):
    """Gives each of these entries once. Whatever else is asked for comes from the database."""

    def __init__(self, workspace: Workspace, entries: Entries) -> None:
        super().__init__(workspace)
        self._entries = entries

    def get_json(self, key: str) -> Any:
        return json.loads(self._entries.pop(key)) if key in self._entries else super().get_json(key)

    def get_local(self, key: str) -> Any:
        return self.get_json(key) if key in self._entries else super().get_local(key)
