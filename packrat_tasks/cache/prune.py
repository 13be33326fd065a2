"""Keeping the cache within its size limit, and inspecting it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from packrat_tasks.cache.recent import Recent
from packrat_tasks.cache.records import FOLDERS, Record, every_record
from packrat_tasks.cache.store import ROW_BYTES, Cache, file_key, is_intact
from packrat_tasks.model.settings import Job

_HEADROOM = 0.2  # so that the next prune is many bakes away
_SHARE_FOR_RECORDS = 0.5
_ENTRIES_AT_A_TIME = 200
_BYTES_AT_A_TIME = 8 << 20  # Ctrl-C and other builds wait while SQLite closes the gaps.


class Share(NamedTuple):
    kind: str
    entries: int
    size: int


@contextmanager
def bounded_cache(
    job: Job, *, trusted: bool = True, recent: Recent | None = None
) -> Iterator[Cache]:
    """Open the cache, and prune it afterwards. After Ctrl-C, that is left to the next bake."""
    with Cache(job.workspace, trusted=trusted, recent=recent) as cache:
        try:
            yield cache
        finally:
            if isinstance(sys.exception(), Exception | None):
                prune(cache, job.workspace.cache_size)


def prune(cache: Cache, limit: int) -> None:
    """If the cache is over the limit, drop what was used least recently."""
    cache.save()
    database = cache.database
    if database.size <= limit:
        return
    rows = database.read("SELECT key, CAST(used AS INTEGER), length(value) FROM entries")
    sizes = {key: (size or 0) + ROW_BYTES for key, _, size in rows}
    used = {key: when or 0 for key, when, _ in rows}
    # A run with nothing to do reads only an atlas's record, but the next checkout needs its files.
    # Records are dropped last, so that even an atlas too large to cache is known to be current and
    # can be shared. Their space is limited, as they may belong to projects that are long gone.
    protected = set(cache.keys_below(FOLDERS))
    budget = limit * _SHARE_FOR_RECORDS
    records = sorted(every_record(cache), key=lambda found: used.get(found[0], 0), reverse=True)
    for record_key, record, local_keys in records:
        kept_until = used.get(record_key, 0) + 2 * cache.fresh_age
        for key in used.keys() & _keys_to_restore(cache, record):
            used[key] = max(used[key], kept_until)
        own = used.keys() & [*local_keys, record.key]
        for key in own:
            used[key] = max(used[key], kept_until + 1)
        budget -= sum(sizes[key] for key in own)
        if budget >= 0:
            protected |= own

    newest_first = sorted(used, key=used.__getitem__, reverse=True)
    for is_protected in (False, True):
        oldest_last = [key for key in newest_first if (key in protected) == is_protected]
        while oldest_last and (excess := database.size - limit * (1 - _HEADROOM)) > 0:
            if is_protected and _count(cache) > len(oldest_last):
                return  # Another bake has stored more meanwhile, and a prune will follow it.
            dropped, excess = [], min(excess, _BYTES_AT_A_TIME)
            while oldest_last and excess > 0:
                dropped.append(oldest_last.pop())
                excess -= sizes[dropped[-1]]
            cache.forget(dropped)
            if database.error_text:
                return


def _count(cache: Cache) -> int:
    return sum(count for (count,) in cache.database.read("SELECT count(*) FROM entries"))


def shares(cache: Cache) -> list[Share]:
    """How much space each kind of entry takes, the largest first."""
    kind = "substr(key, 1, instr(key, '/') - 1)"
    query = f"SELECT {kind}, count(*), total(length(value)) FROM entries GROUP BY 1 ORDER BY 3 DESC"
    return [Share(str(kind), count, int(size)) for kind, count, size in cache.database.read(query)]


def verify(cache: Cache) -> tuple[int, int | None]:
    """Drop damaged entries. Returns the number of intact ones, and of damaged ones if known."""
    database = cache.database
    if database.read("PRAGMA integrity_check(1)") not in ([], [("ok",)]):
        database.reset()
    intact, damaged, last = 0, [], 0
    query = "SELECT rowid, key, sum, value FROM entries WHERE rowid > ? ORDER BY rowid LIMIT ?"
    while rows := database.read(query, [last, _ENTRIES_AT_A_TIME]):
        last = rows[-1][0]
        for row, key, stored, value in rows:
            if is_intact(key, stored, value):
                intact += 1
            else:
                damaged.append((row,))
    if damaged:
        database.write(("DELETE FROM entries WHERE rowid = ?", damaged))
    return (0, None) if database.resets else (intact, len(damaged))


def _keys_to_restore(cache: Cache, record: Record) -> list[str]:
    """The keys that restoring an atlas's files would need."""
    files = [file_key(content) for content in record.files.values()]
    return [*files, *(blob for file in files for blob in cache.get_local(file) or ())]
