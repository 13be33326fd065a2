"""Caching an atlas's finished files, its `BakedFiles`, under the key of all that went into them.

Any checkout may have the same key, so they must hold no source's path and not the config's name.
"""

from collections.abc import Callable, Sequence
from typing import Any

from packrat_tasks.base.errors import Problem
from packrat_tasks.cache.store import Cache
from packrat_tasks.model.art import Sources
from packrat_tasks.model.atlas import AtlasStats, BakedFiles, Output
from packrat_tasks.model.settings import Job
from packrat_tasks.outputs.layout_lock import lock_path

OnDisk = Callable[[str], str | None]
"""Gives the hash of an output, or None if there is no readable file at its path."""


def without_paths(warnings: Sequence[Problem], job: Job, sources: Sources) -> list[Problem]:
    """Each warning once, with a label for its file. No cause or fix may hold a path."""
    labels = {path: label for label, path in _paths(job, sources).items()} if warnings else {}
    return [warning._replace(file=labels[warning.file]) for warning in dict.fromkeys(warnings)]


def with_paths(warnings: Sequence[Problem], job: Job, sources: Sources) -> list[Problem]:
    """The stored warnings, about the files as they lie in this project."""
    paths = _paths(job, sources) if warnings else {}
    return [w._replace(file=paths.get(w.file, job.workspace.config)) for w in warnings]


def _paths(job: Job, sources: Sources) -> dict[str, str]:
    """What a warning can be about, by label. The key holds the order of the sources."""
    paths = {f"source {number}": path for number, path in enumerate(sources.paths)}
    return paths | {"lock": job.workspace.shown(lock_path(job)), "config": job.workspace.config}


def store(cache: Cache, key: str, baked: BakedFiles) -> None:
    """Store the list of files. Their bytes are stored by the steps that made them."""
    cache.put_json(key, (without_data(baked.files), *baked[1:]))


def without_data(files: Sequence[Output]) -> list[tuple[object, ...]]:
    return [file[:3] for file in files]


def is_stored(cache: Cache, key: str) -> bool:
    """Whether the list is stored, and the cache still has every part of its files."""
    fields = cache.get_json(key)
    return bool(fields) and all(cache.holds_file(digest) for _, _, digest in fields[0])


def stored_warnings(cache: Cache, key: str) -> list[Problem]:
    """The warnings of the bake that made the stored files, for `with_paths`."""
    fields = cache.get_json(key)
    return [Problem(*warning) for warning in fields[2]] if fields else []


def restore(cache: Cache, key: str, on_disk: OnDisk) -> BakedFiles | None:
    """The stored files, with the bytes of each one that is not on disk already."""
    fields = cache.get_json(key)
    if fields is None:
        return None
    listed, stats, warnings, lock = fields
    if (files := restore_files(cache, listed, on_disk)) is None:
        return None
    return BakedFiles(files, AtlasStats(*stats), [Problem(*w) for w in warnings], lock)


def restore_files(cache: Cache, listed: list[list[Any]], on_disk: OnDisk) -> list[Output] | None:
    """The files that `without_data` listed, or None if the bytes of one are needed but gone."""
    files = []
    for path, size, digest in listed:
        needed = on_disk(path) != digest
        data = cache.get_file(digest) if needed else None
        if needed and data is None:
            return None
        files.append(Output(path, size, digest, data))
    return files
