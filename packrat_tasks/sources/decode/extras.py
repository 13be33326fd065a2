"""The optional libraries that shape some sources' pixels, for the keys of only those sources."""

from collections.abc import Iterable

from packrat_tasks.cache.keys import toolchain
from packrat_tasks.sources.decode.types import SOURCE_TYPES

_LIBRARIES = {f".{e}\0": row.extra for row in SOURCE_TYPES if row.extra for e in row.extensions}


def extras_key(paths: Iterable[str]) -> str:
    """A hash of the versions of the extras that these files may use, or "" if they use none."""
    listed = ("\0".join(paths) + "\0").lower()
    used = {library for ending, library in _LIBRARIES.items() if ending in listed}
    return toolchain(tuple(sorted(used))) if used else ""
