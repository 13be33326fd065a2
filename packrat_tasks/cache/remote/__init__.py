"""The shared cache: one entry for each atlas key, in a folder or an object store.

Nothing here raises, and everything may be called from several threads. The first thing to go wrong
is kept as `trouble`. A remote that cannot be read is then left alone; one that cannot be written is
still read.
"""

from collections.abc import Callable
from functools import partial

from packrat_tasks.base.errors import Problem
from packrat_tasks.cache.remote import entry
from packrat_tasks.cache.remote.backends import Backend, RemoteError
from packrat_tasks.cache.remote.location import open_shelf, shown
from packrat_tasks.cache.remote.timeouts import Tally, Timeouts
from packrat_tasks.model.atlas import Product
from packrat_tasks.model.limits import MAX_REMOTE_ENTRY_BYTES

_OVER_LIMIT = f"is over the limit of {MAX_REMOTE_ENTRY_BYTES >> 20} MiB"


class Remote:
    def __init__(self, location: str, *, writes: bool) -> None:
        self.trouble: Problem | None = None
        self._location, self._patience = location, Timeouts()
        self._writes = writes
        self._lacking: set[str] = set()  # keys found missing or unusable
        self._shelf: Backend | None = None
        try:
            self._shelf = self._patience.wait(lambda _: open_shelf(location, writes=writes))
        except RemoteError as error:
            self._give_up(error)

    def fetch(self, key: str, fits: Callable[[Product], bool]) -> Product | None:
        """A product with all its bytes, if the remote has a sound one that `fits`."""
        if (shelf := self._shelf) is None:
            return None
        name = entry.name(key)
        try:
            found = _download(shelf, name, self._patience)
        except RemoteError as error:
            self._give_up(error)
            return None
        if found:
            size, data = found
            if (product := entry.unpack(key, data)) and fits(product):
                return product
            fault = _OVER_LIMIT if size > MAX_REMOTE_ENTRY_BYTES else "is damaged"
            fix = "A run with PACKRAT_REMOTE_MODE=write replaces it"
            self._note(f"the entry {name} {fault}, so its atlas is baked here", fix)
        self._lacking.add(key)
        return None

    def offer(self, key: str, load: Callable[[], Product | None]) -> None:
        """In write mode, upload the product that `load` gives, unless the remote has it."""
        if (shelf := self._shelf) is None or not self._writes:
            return
        name = entry.name(key)
        try:
            if key not in self._lacking and self._patience.wait(lambda _: shelf.has(name)):
                return
            if (product := load()) is None:
                return
            data = entry.pack(key, product)
            if len(data) > MAX_REMOTE_ENTRY_BYTES:
                cause = f"the atlas of {product.files[0].path} {_OVER_LIMIT}, and is not shared"
                self._note(cause, "Split it into several atlases")
            else:
                self._patience.send(len(data), shelf.upload(name, data))
        except RemoteError as error:
            self._writes = False
            self._note(f"the shared cache {error.cause}, so nothing is uploaded", error.fix)
            if self._patience.is_spent:
                self._shelf = None

    def abandon(self) -> None:
        """Stop waiting for the requests under way, and make no more."""
        self._shelf, self._patience.is_spent = None, True

    def _give_up(self, error: RemoteError) -> None:
        self._note(f"the shared cache {error.cause}, so this run goes without", error.fix)
        self._shelf = None

    def _note(self, cause: str, fix: str) -> None:
        self.trouble = self.trouble or Problem(shown(self._location), cause, fix)


def _download(shelf: Backend, name: str, patience: Timeouts) -> tuple[int, bytearray] | None:
    """An entry's stated size and its bytes. One whose parts have expired counts as missing."""
    if (found := patience.wait(partial(_read, shelf, name, MAX_REMOTE_ENTRY_BYTES))) is None:
        return None
    spans, last = entry.parts_of(found[1])
    if not spans:
        return found
    size, data = spans[-1][1] + len(last), bytearray()
    for start, end in spans if size <= MAX_REMOTE_ENTRY_BYTES else ():
        request = partial(_read, shelf, entry.part_name(name, start, end), end - start)
        if (part := patience.wait(request)) is None:
            return None
        data += part[1]
        if len(data) != end:
            break
    data += last
    return size, data


def _read(shelf: Backend, name: str, most: int, tally: Tally) -> tuple[int, bytearray] | None:
    """An object's stated size and its bytes, or none of them if that is too large or untrue."""
    if (found := shelf.get(name)) is None:
        return None
    (size, chunks), data = found, bytearray()
    for chunk in chunks if size <= most else ():
        data += chunk
        tally(len(chunk))
        if len(data) > size:
            return size, bytearray()
    return size, data
