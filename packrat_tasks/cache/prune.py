"""Keeping the cache within its size, and looking into it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from packrat_tasks.cache.records import FOLDERS, Record, every_record
from packrat_tasks.cache.store import ROW_BYTES, Cache, file_key, is_whole
from packrat_tasks.model.settings import Job

_ROOM_TO_SPARE = 0.2  # so that the next prune is many bakes away
_SHARE_OF_NOTES = 0.5
_ENTRIES_AT_A_TIME = 200
_BYTES_AT_A_TIME = 8 << 20  # Ctrl-C and other builds wait while SQLite closes the gaps.


class Share(NamedTuple):
    kind: str
    entries: int
    size: int


@contextmanager
def bounded_cache(job: Job, *, trusted: bool = True) -> Iterator[Cache]:
    """The cache, brought back within its size afterwards. Ctrl-C leaves that to the next bake."""
    with Cache(job.workspace, trusted=trusted) as cache:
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
    # A no-op reads only an atlas's record, yet its files are what the next checkout will want.
    # The notes outlast everything, so that even an atlas too large to keep is known to be current
    # and can be shared. They get only so much room, as they may be of projects that are long gone.
    spared = set(cache.keys_below(FOLDERS))
    room = limit * _SHARE_OF_NOTES
    records = sorted(every_record(cache), key=lambda found: used.get(found[0], 0), reverse=True)
    for record_key, record, notes in records:
        kept_until = used.get(record_key, 0) + 2 * cache.youth
        for key in used.keys() & _parts(cache, record):
            used[key] = max(used[key], kept_until)
        own = used.keys() & [*notes, record.key]
        for key in own:
            used[key] = max(used[key], kept_until + 1)
        room -= sum(sizes[key] for key in own)
        if room >= 0:
            spared |= own

    oldest_last = sorted(used, key=lambda key: (key in spared, used[key]), reverse=True)
    while oldest_last and (excess := database.size - limit * (1 - _ROOM_TO_SPARE)) > 0:
        dropped, excess = [], min(excess, _BYTES_AT_A_TIME)
        while oldest_last and excess > 0:
            dropped.append(oldest_last.pop())
            excess -= sizes[dropped[-1]]
        cache.forget(dropped)
        if database.fault:
            return


def shares(cache: Cache) -> list[Share]:
    """How much each kind of entry takes, the largest first."""
    kind = "substr(key, 1, instr(key, '/') - 1)"
    query = f"SELECT {kind}, count(*), total(length(value)) FROM entries GROUP BY 1 ORDER BY 3 DESC"
    return [Share(str(kind), count, int(size)) for kind, count, size in cache.database.read(query)]


def verify(cache: Cache) -> tuple[int, int | None]:
    """Drop what is damaged. Gives the count of sound entries, and of damaged ones if known."""
    database = cache.database
    if database.read("PRAGMA integrity_check(1)") not in ([], [("ok",)]):
        database.start_afresh()
    sound, damaged, last = 0, [], 0
    query = "SELECT rowid, key, sum, value FROM entries WHERE rowid > ? ORDER BY rowid LIMIT ?"
    while rows := database.read(query, [last, _ENTRIES_AT_A_TIME]):
        last = rows[-1][0]
        for row, key, stored, value in rows:
            if is_whole(key, stored, value):
                sound += 1
            else:
                damaged.append((row,))
    if damaged:
        database.write(("DELETE FROM entries WHERE rowid = ?", damaged))
    return (0, None) if database.restarts else (sound, len(damaged))


def _parts(cache: Cache, record: Record) -> list[str]:
    """The keys that restoring an atlas's files would need."""
    files = [file_key(content) for content in record.files.values()]
    return [*files, *(blob for file in files for blob in cache.get_note(file) or ())]
