"""Records of what this machine last baked, which tell whether an atlas is current, or why not."""

import os
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from packrat_tasks.base.names import relative
from packrat_tasks.cache.keys import digest, digest_of_texts
from packrat_tasks.cache.store import Cache
from packrat_tasks.model.art import Sources
from packrat_tasks.model.atlas import AtlasStats
from packrat_tasks.model.settings import Workspace

_KINDS = ("record", "listing", "digests", "sources", "outputs", "svg inputs", "svg needs")


class Record(NamedTuple):
    key: str
    toolchain: str
    settings: dict[str, Any]
    files: dict[str, str]  # each output's hash by its path, the manifest included
    lock: str | None  # a hash of the layout lock
    listing: str  # a hash of the sources' names and paths
    stats: AtlasStats


# These entries outlive upgrades, so the prefix must change whenever their format does. For `Record`
# that happens by itself. For the other kinds, raise the number.
_PREFIX = f"local-1-{digest(str(Record._fields + AtlasStats._fields).encode())[:6]}/"
FOLDERS = "folders-1/"


class Records:
    """The records of one config and one output folder, kept in the cache."""

    def __init__(self, cache: Cache, workspace: Workspace) -> None:
        self._cache = cache
        self._scope = _scope(workspace)

    def key(self, kind: str, atlas: str) -> str:
        """The cache key of one kind of local entry for an atlas."""
        assert kind in _KINDS
        return f"{_PREFIX}{self._scope}/{kind}/{atlas}"

    def get(self, atlas: str) -> Record | None:
        return _record(self._cache, self.key("record", atlas))

    def files(self, atlas: str) -> dict[str, str]:
        return record.files if (record := self.get(atlas)) else {}

    def baked_from(self, atlas: str) -> Sources:
        """The sources of the last bake, or none if they have been pruned."""
        listing = self._cache.get_local(self.key("listing", atlas))
        mark, *digests = (
            self._cache.get_local_bytes(self.key("digests", atlas)).hex(" ", 16).split(" ")
        )
        if not (listing and mark == digest_of_texts(*listing)):
            return Sources([], [], [])
        return Sources(listing[0], listing[1], digests)

    def put(self, atlas: str, record: Record, earlier: Record | None, sources: Sources) -> None:
        """A repaint leaves the sources' names and paths as they are stored."""
        listing = self.key("listing", atlas)
        if not (earlier and earlier.listing == record.listing and self._cache.holds_all([listing])):
            self._cache.put_json(listing, (sources.names, sources.paths))
        digests = bytes.fromhex(record.listing + "".join(sources.digests))
        self._cache.put(self.key("digests", atlas), digests)
        self._cache.put_json(self.key("record", atlas), record)
        self._cache.save()

    def atlases(self) -> list[str]:
        prefix = self.key("record", "")
        return [key.removeprefix(prefix) for key in self._cache.keys_below(prefix)]

    def forget(self, atlas: str) -> None:
        if self.get(atlas):
            self._cache.forget([self.key(kind, atlas) for kind in _KINDS])


def folders_key(workspace: Workspace) -> str:
    """The cache key of the list of output folders that a config has used."""
    return FOLDERS + _scope(workspace._replace(output=workspace.root))


def every_record(cache: Cache) -> Iterator[tuple[str, Record, list[str]]]:
    """Yield every project's records, each with its key and the keys of its atlas's entries."""
    for key in cache.keys_below(_PREFIX):
        scope, _, rest = key.removeprefix(_PREFIX).partition("/")
        if rest.startswith("record/") and (record := _record(cache, key)):
            atlas = rest.removeprefix("record/")
            yield key, record, [f"{_PREFIX}{scope}/{kind}/{atlas}" for kind in _KINDS]


@lru_cache(maxsize=16)
def _scope(workspace: Workspace) -> str:
    """Paths relative to the cache tell apart the projects that share it, and survive a move."""
    paths = (relative(path, workspace.cache) for path in (workspace.root, workspace.output))
    return digest(os.fsencode("\0".join([workspace.config, *paths])))


def _record(cache: Cache, key: str) -> Record | None:
    fields = cache.get_local(key)
    return Record(*fields)._replace(stats=AtlasStats(*fields[-1])) if fields else None
