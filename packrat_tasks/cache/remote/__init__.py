"""The shared cache: one entry for each atlas key, in a folder or an object store.

`Remote` never raises, and may be called from several threads. It keeps its first failure in
`trouble`, to be shown as a warning. After a failed download it makes no more requests. After a
failed upload it only downloads.
"""

from collections.abc import Callable
from functools import partial

from packrat_tasks.base.errors import Problem
from packrat_tasks.cache.remote import entry
from packrat_tasks.cache.remote.backends import Backend, RemoteError
from packrat_tasks.cache.remote.location import open_backend, shown
from packrat_tasks.cache.remote.timeouts import OnBytes, Timeouts
from packrat_tasks.model.atlas import BakedFiles
from packrat_tasks.model.limits import MAX_REMOTE_ENTRY_BYTES

_OVER_LIMIT = f"is over the limit of {MAX_REMOTE_ENTRY_BYTES >> 20} MiB"


class Remote:
    def __init__(self, location: str, *, writes: bool) -> None:
        self.problem: Problem | None = None
        self._location, self._timeouts = location, Timeouts()
        self._writes = writes
        self._missing: set[str] = set()  # keys whose entries were missing or unusable
        self._backend: Backend | None = None
        try:
            self._backend = self._timeouts.wait(lambda _: open_backend(location, writes=writes))
        except RemoteError as error:
            self._give_up(error)

    def fetch(self, key: str, fits: Callable[[BakedFiles], bool]) -> BakedFiles | None:
        """Download an atlas's files. None if they are missing, damaged or rejected by `fits`."""
        if (backend := self._backend) is None:
            return None
        name = entry.name(key)
        try:
            found = _download(backend, name, self._timeouts)
        except RemoteError as error:
            self._give_up(error)
            return None
        if found:
            size, data = found
            if (baked := entry.unpack(key, data)) and fits(baked):
                return baked
            reason = _OVER_LIMIT if size > MAX_REMOTE_ENTRY_BYTES else "is damaged"
            fix = "A run with PACKRAT_REMOTE_MODE=write replaces it"
            self._warn(f"the entry {name} {reason}, so its atlas is baked locally", fix)
        self._missing.add(key)
        return None

    def upload_if_missing(self, key: str, load: Callable[[], BakedFiles | None]) -> None:
        """In write mode, upload the files that `load` returns, unless the remote has them."""
        if (backend := self._backend) is None or not self._writes:
            return
        name = entry.name(key)
        try:
            if key not in self._missing and self._timeouts.wait(lambda _: backend.has(name)):
                return
            if (baked := load()) is None:
                return
            data = entry.pack(key, baked)
            if len(data) > MAX_REMOTE_ENTRY_BYTES:
                cause = f"the atlas of {baked.files[0].path} {_OVER_LIMIT}, and is not shared"
                self._warn(cause, "Split it into several atlases")
            else:
                self._timeouts.send(len(data), backend.upload(name, data))
        except RemoteError as error:
            self._writes = False
            self._warn(f"the shared cache {error.cause}, so nothing is uploaded", error.fix)
            if self._timeouts.expired:
                self._backend = None

    def abandon(self) -> None:
        """Stop waiting for the requests in flight, and make no more."""
        self._backend, self._timeouts.expired = None, True

    def _give_up(self, error: RemoteError) -> None:
        self._warn(f"the shared cache {error.cause}, so this run does not use it", error.fix)
        self._backend = None

    def _warn(self, cause: str, fix: str) -> None:
        self.problem = self.problem or Problem(shown(self._location), cause, fix)


def _download(backend: Backend, name: str, timeouts: Timeouts) -> tuple[int, bytearray] | None:
    """An entry's size and bytes, with its parts joined. None if it or any part is missing."""
    if (found := timeouts.wait(partial(_read, backend, name, MAX_REMOTE_ENTRY_BYTES))) is None:
        return None
    spans, last = entry.parts_of(found[1])
    if not spans:
        return found
    size, data = spans[-1][1] + len(last), bytearray()
    for start, end in spans if size <= MAX_REMOTE_ENTRY_BYTES else ():
        request = partial(_read, backend, entry.part_name(name, start, end), end - start)
        if (part := timeouts.wait(request)) is None:
            return None
        data += part[1]
        if len(data) != end:
            break
    data += last
    return size, data


def _read(
    backend: Backend, name: str, limit: int, on_bytes: OnBytes
) -> tuple[int, bytearray] | None:
    """An object's declared size and its bytes, which are left out if they exceed it or `limit`."""
    if (found := backend.get(name)) is None:
        return None
    (size, chunks), data = found, bytearray()
    for chunk in chunks if size <= limit else ():
        data += chunk
        on_bytes(len(chunk))
        if len(data) > size:
            return size, bytearray()
    return size, data
