"""The only files that are served: the atlases' outputs, and those that ship in this package."""

import os
from contextlib import suppress
from functools import cache
from importlib.resources import files

from packrat_tasks.cache.keys import digest
from packrat_tasks.cache.store import Cache
from packrat_tasks.outputs.folder import Folder, read_output
from packrat_tasks.pages.encode import ENCODERS
from packrat_tasks.preview.state import Snapshot

# Not from `mimetypes`, which on Windows reads the registry and may call a script plain text.
_MEDIA_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".json": "application/json",
    ".svg": "image/svg+xml",
    ".xml": "application/xml",
    **{encoder.extension: encoder.media_type for encoder in ENCODERS.values()},
}


def media_type(path: str) -> str:
    return _MEDIA_TYPES.get(os.path.splitext(path)[1], "text/plain; charset=utf-8")


def current_output(snapshot: Snapshot, path: str, wanted: str | None) -> bytes | None:
    """An output's bytes, if it is a regular file inside its folder and has the wanted hash.

    On standby the folder holds another run's files, so the watcher's own come from the cache.
    """
    for baked in snapshot.atlases.values():
        if path in baked.files:
            data = None
            if snapshot.standing_by:
                with Cache(baked.job.workspace) as stored:
                    data = stored.get_file(baked.files[path])
            if data is None:
                data = _read_regular_file(Folder(baked.job.workspace), path)
            if data is not None and (wanted is None or digest(data) == wanted):
                return data
    return None


def is_output(snapshot: Snapshot, path: str) -> bool:
    return any(path in baked.files for baked in snapshot.atlases.values())


@cache
def assets() -> dict[str, bytes]:
    """The page's files and the client, by name."""
    return files_in(".") | files_in("page")


def files_in(folder: str) -> dict[str, bytes]:
    """What a folder of this package holds for browsers, by name."""
    found = (files(__package__) / folder).iterdir()
    return {f.name: f.read_bytes() for f in found if f.is_file() and not f.name.endswith(".py")}


def _read_regular_file(folder: Folder, path: str) -> bytes | None:
    full = folder.full(path)
    if folder.contains(path) and not os.path.islink(full):
        with suppress(OSError):
            return read_output(full)
    return None
