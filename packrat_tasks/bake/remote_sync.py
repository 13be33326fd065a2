"""The shared cache. It only fills the local cache and is filled from it, so a bake never knows."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from packrat_tasks.bake.baked_files import is_stored, restore, store
from packrat_tasks.bake.scan import Scan
from packrat_tasks.base.errors import PackratError, Problem
from packrat_tasks.cache.keys import digest
from packrat_tasks.cache.records import Records
from packrat_tasks.cache.remote import Remote
from packrat_tasks.cache.store import Cache
from packrat_tasks.exporters import output_paths
from packrat_tasks.model.atlas import BakedFiles
from packrat_tasks.model.settings import AtlasId, Job, Workspace
from packrat_tasks.outputs import layout_lock
from packrat_tasks.outputs.folder import Folder, read_output
from packrat_tasks.parallel.threads import Threads, result_of

_TRANSFERS = 16
_SHARE_FETCHED_EARLY = 0.25  # of the local cache

T = TypeVar("T")
R = TypeVar("R")
Scans = Sequence[tuple[Job, Scan]]


class RemoteSync:
    """One run's downloads and uploads."""

    def __init__(self, workspace: Workspace, location: str) -> None:
        self.early: dict[AtlasId, Scan] = {}  # of atlases that doit has yet to reach
        self._workspace = workspace
        self._remote = Remote(location, writes=workspace.writes_remote)
        self._in_sync: set[str] = set()  # keys that need no more asking or sending
        self._missing: set[str] = set()
        self._has_warned = False
        self._deferred: dict[str, Job] = {}  # by key: wanted later, and not asked for yet
        self._room = 0

    def download(self, now: Scans, later: Scans = ()) -> None:
        """Fetch, all at once, those stale atlases that the local cache lacks.

        Of those for `later`, it takes only as many as will outlast the bakes in between, which
        prune the cache. The rest are fetched along with the next that is needed.
        """
        with Cache(self._workspace) as cache:
            due = self._lacked(cache, now)
            self._deferred |= self._lacked(cache, later)
            wanted = due | self._deferred if due or later else {}
            self._room = int(self._workspace.cache_size * _SHARE_FETCHED_EARLY)
            requests = [(job, key, key in due) for key, job in wanted.items()]
            with self._at_once(self._fetch, requests) as results:
                for key, baked in zip(wanted, results, strict=True):
                    if baked:
                        for file in baked.files:
                            cache.put_file(file.digest, [file.data or b""])
                        store(cache, key, baked)

    def may_have(self, job: Job) -> bool:
        """Whether an upcoming atlas has been fetched, or is yet to be asked for."""
        scan = self.early.get(job.id)
        return scan is not None and (scan.key in self._in_sync or scan.key in self._deferred)

    def upload(self, atlases: Sequence[tuple[Job, str | None]]) -> None:
        """In write mode, send what was last baked of these atlases, unless the remote has it.

        Each comes with the key that was asked for, if any. For a `stable` atlas that differs from
        the key once its lock is written, and other checkouts may have either lock.
        """
        if self._workspace.writes_remote:
            with self._at_once(self._send, atlases) as sent:
                list(sent)

    def new_warnings(self) -> list[Problem]:
        """What went wrong with the remote, if that has not been shown yet."""
        problem = None if self._has_warned else self._remote.problem
        self._has_warned |= problem is not None
        return [problem] if problem else []

    def _lacked(self, cache: Cache, scans: Scans) -> dict[str, Job]:
        return {
            scan.key: job
            for job, scan in scans
            if scan.reasons and not scan.problems and cache.trusted
            if scan.key not in self._missing and not is_stored(cache, scan.key)
        }

    @contextmanager
    def _at_once(self, work: Callable[[T], R], items: Sequence[T]) -> Iterator[Iterator[R]]:
        """Gives the results in order. Ctrl-C does not wait for the transfers under way."""
        with Threads(_TRANSFERS) as threads:
            try:
                pending = deque(threads.submit(work, item) for item in items)
                yield (result_of(pending.popleft()) for _ in items)  # which frees each in its turn
            except BaseException:
                self._remote.abandon()
                raise

    def _fetch(self, request: tuple[Job, str, bool]) -> BakedFiles | None:
        job, key, is_due = request
        if not is_due and self._room <= 0:
            return None
        baked = self._remote.fetch(key, partial(_could_be_baked, job))
        self._deferred.pop(key, None)
        (self._in_sync if baked else self._missing).add(key)
        size = sum(file.size for file in baked.files) if baked else 0
        self._room -= size
        return baked

    def _send(self, atlas: tuple[Job, str | None]) -> None:
        job, asked = atlas
        with Cache(self._workspace._replace(trust_cache=True)) as cache:
            record = Records(cache, self._workspace).get(job.recipe.name)
            keys = {record.key, asked or record.key} - self._in_sync if record else set()
            self._in_sync |= keys
            for key in sorted(keys):
                self._remote.upload_if_missing(key, partial(self._whole, cache, key))

    def _whole(self, cache: Cache, key: str) -> BakedFiles | None:
        """The files with all their bytes, from the outputs or else from the cache."""
        folder = Folder(self._workspace)
        contents: dict[str, bytes] = {}

        def on_disk(path: str) -> str | None:
            try:
                contents[path] = read_output(folder.full(path))
            except OSError:
                return None
            return digest(contents[path])

        if (baked := restore(cache, key, on_disk)) is None:
            return None
        files = [
            f if f.data is not None else f._replace(data=contents[f.path]) for f in baked.files
        ]
        return baked._replace(files=files)


def _could_be_baked(job: Job, baked: BakedFiles) -> bool:
    """Whether these are files that this atlas's own bake might write."""
    if (baked.lock is not None) != job.recipe.settings.stable:
        return False
    try:
        layout_lock.parse(job, "", baked.lock or "")
    except PackratError:
        return False
    return all(map(output_paths(job.recipe).role_of, (file.path for file in baked.files)))
