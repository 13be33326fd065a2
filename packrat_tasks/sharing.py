"""The shared cache. It only fills the local cache and is filled from it, so a bake never knows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from packrat_tasks.errors import PackratError, Problem
from packrat_tasks.exporters import exporter
from packrat_tasks.model import Job, Workspace
from packrat_tasks.status import Status
from packrat_tasks.store import layout_lock
from packrat_tasks.store.cache import Cache
from packrat_tasks.store.folder import Folder, read_output
from packrat_tasks.store.keys import digest
from packrat_tasks.store.products import Product, is_kept, keep, restore
from packrat_tasks.store.records import Records
from packrat_tasks.store.remote import Remote
from packrat_tasks.store.upkeep import prune
from packrat_tasks.workers import Workers

_TRANSFERS = 16

T = TypeVar("T")
R = TypeVar("R")


class Sharing:
    """One run's dealings with the remote."""

    def __init__(self, workspace: Workspace, location: str) -> None:
        self._workspace = workspace
        self._remote = Remote(location, writes=workspace.writes_remote)
        self._settled: set[str] = set()  # keys that need no more asking or sending
        self._missing: set[str] = set()
        self._told = False

    def download(self, looks: Iterable[tuple[Job, Status]]) -> None:
        """Fetch, all at once, those stale atlases that the local cache lacks."""
        with Cache(self._workspace) as cache:
            wanted = [
                (job, status.key)
                for job, status in looks
                if status.reasons and not status.problems and cache.trusted
                if status.key not in self._missing and not is_kept(cache, status.key)
            ]
            for (_, key), product in zip(wanted, _at_once(self._fetch, wanted), strict=True):
                (self._settled if product else self._missing).add(key)
                if product:
                    for file in product.files:
                        cache.put_file(file.digest, [file.data or b""])
                    keep(cache, key, product)
            prune(cache, self._workspace.cache_size)

    def upload(self, atlases: Sequence[tuple[Job, str | None]]) -> None:
        """In write mode, send what was last baked of these atlases, unless the remote has it.

        Each comes with the key that was asked for, if any. For a `stable` atlas that differs from
        the key once its lock is written, and other checkouts may have either lock.
        """
        if self._workspace.writes_remote:
            for _ in _at_once(self._send, atlases):
                pass

    def news(self) -> list[Problem]:
        """The remote's trouble, the first time that it is asked for."""
        trouble = None if self._told else self._remote.trouble
        self._told |= trouble is not None
        return [trouble] if trouble else []

    def _fetch(self, wanted: tuple[Job, str]) -> Product | None:
        job, key = wanted
        return self._remote.fetch(key, partial(_could_be_baked, job))

    def _send(self, atlas: tuple[Job, str | None]) -> None:
        job, asked = atlas
        with Cache(self._workspace._replace(trust_cache=True)) as cache:
            record = Records(cache, self._workspace).get(job.recipe.name)
            keys = {record.key, asked or record.key} - self._settled if record else set()
            self._settled |= keys
            for key in sorted(keys):
                self._remote.offer(key, partial(self._whole, cache, key))

    def _whole(self, cache: Cache, key: str) -> Product | None:
        """A product with all its bytes, from the outputs or else from the cache."""
        folder = Folder(self._workspace)
        contents: dict[str, bytes] = {}

        def on_disk(path: str) -> str | None:
            try:
                contents[path] = read_output(folder.full(path))
            except OSError:
                return None
            return digest(contents[path])

        if (product := restore(cache, key, on_disk)) is None:
            return None
        files = [
            f if f.data is not None else f._replace(data=contents[f.path]) for f in product.files
        ]
        return product._replace(files=files)


def _at_once(work: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
    return Workers(_TRANSFERS, singly=True).map("sharing", work, items)


def _could_be_baked(job: Job, product: Product) -> bool:
    """Whether a product touches only what this atlas's own bake might."""
    if (product.lock is not None) != job.recipe.settings.stable:
        return False
    try:
        layout_lock.parse(job, product.lock or "")
    except PackratError:
        return False
    return all(_could_be_output(job, file.path) for file in product.files)


def _could_be_output(job: Job, path: str) -> bool:
    if not path.startswith(job.recipe.name):
        return False
    rest = path.removeprefix(job.recipe.name)
    formats = job.recipe.settings.formats
    if rest.startswith("/"):
        below = (choice for choice in formats if exporter(choice.name).writes_below)
        return any(rest.endswith(tuple(choice.suffixes)) for choice in below)
    suffixes = [".png", *(suffix for choice in formats for suffix in choice.suffixes)]
    stems = (rest.removesuffix(suffix) for suffix in suffixes if rest.endswith(suffix))
    return any(not stem or (stem[0] == "_" and stem[1:].isdecimal()) for stem in stems)
