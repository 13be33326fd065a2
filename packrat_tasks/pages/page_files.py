"""The finished file of a page: caching it and its bands, and waiting for its encoder."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from packrat_tasks.base.errors import BadArtError, PackratError, Problem
from packrat_tasks.cache.keys import digest
from packrat_tasks.cache.store import Cache
from packrat_tasks.model.atlas import Output
from packrat_tasks.parallel.background import Background, Call
from packrat_tasks.parallel.workers import Workers


class PageFile(NamedTuple):
    name: str  # for messages
    path: Callable[[str], str]  # gives the file's path from the hash of its content
    size: tuple[int, int]

    def output(self, data: bytes) -> Output:
        content = digest(data)
        return Output(self.path(content), len(data), content, data)


def cached(
    page: PageFile, key: str, on_disk: Callable[[str], str | None], cache: Cache
) -> Output | None:
    if known := cache.get_json(key):
        size, content = known
        file = Output(page.path(content), size, content)
        if on_disk(file.path) == content:
            return file
        if data := cache.get_file(content):
            return file._replace(data=data)
    return None


def cached_bands(
    cache: Cache,
    keys: Sequence[str],
    record: Callable[..., Any],
    encode: Callable[[list[int]], Iterable[Any]],
) -> list[Any]:
    """A band for each key. `encode` makes those that the cache lacks, given their positions.

    A band is a `record` of its bytes, and then of values that JSON can hold.
    """
    entries = {key: json.loads(value) for key, value in cache.get_many(keys).items()}
    blobs = cache.get_many(blob for blob, *_ in entries.values())
    done = {k: record(blobs[b], *rest) for k, (b, *rest) in entries.items() if b in blobs}
    missing = {key: number for number, key in enumerate(keys) if key not in done}
    for key, band in zip(missing, encode([*missing.values()]), strict=True):
        cache.put_json(key, (cache.put_blob(band[0]), *band[1:]))
        done[key] = band
    return [done[key] for key in keys]


def store(cache: Cache, key: str, parts: list[bytes]) -> bytes:
    """Returns the parts, joined."""
    content = digest(data := b"".join(parts))
    cache.put_file(content, parts)
    cache.put_json(key, (len(data), content))
    return data


def store_finished(background: Background, cache: Cache) -> None:
    """This includes the pages that a cancelled bake began."""
    for key, data in background.finished():
        store(cache, key, [data])


def waited_for(
    pages: Sequence[tuple[PageFile, Output | Call]],
    cache: Cache,
    workers: Workers,
    background: Background,
) -> list[Output]:
    files: list[Output] = []
    for page, result in pages:
        if isinstance(result, Call):
            report = partial(workers.report, f"encoding {page.name}", len(files), len(pages))
            background.wait_until(result.has_ended, report)
            store_finished(background, cache)
        with blaming(page):
            files.append(page.output(result.result()) if isinstance(result, Call) else result)
    return files


@contextmanager
def blaming(page: PageFile) -> Iterator[None]:
    """Give a failure the name of the page's file."""
    try:
        yield
    except BadArtError as error:
        raise PackratError([error.problem(page.name)]) from error
    except MemoryError:
        cause = "there is not enough memory for a page of {}x{}".format(*page.size)
        fix = "Lower `max_size` or PACKRAT_JOBS"
        raise PackratError([Problem(page.name, cause, fix)]) from None
