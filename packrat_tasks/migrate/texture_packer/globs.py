"""Few globs that match exactly some of an atlas's names."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from functools import cache

from packrat_tasks.base.names import natural

_FEWEST = 3  # Fewer names than this are clearer as they are.


def escaped(name: str) -> str:
    return re.sub(r"[]*?]", r"[\g<0>]", name)


def globs_for(wanted: Collection[str], names: Sequence[str]) -> list[str]:
    """`names` are sorted, and include the wanted ones. A glob covers a folder or a numbered run."""

    @cache
    def is_exact(start: str) -> bool:
        first, end = bisect_left(names, start), bisect_left(names, start + chr(0x10FFFF))
        return end - first >= _FEWEST and all(names[at] in wanted for at in range(first, end))

    def glob(name: str) -> str:
        exact = (escaped(start) + rest for start, rest in _starts(name) if is_exact(start))
        return next(exact, escaped(name))

    return list(dict.fromkeys(map(glob, sorted(wanted, key=natural))))


def _starts(name: str) -> Iterator[tuple[str, str]]:
    """Its beginnings from the shortest, each with a wildcard for the rest."""
    for slash in re.finditer("/", name):
        yield name[: slash.end()], "**"
    start = name.rfind("/") + 1
    for part in re.finditer(r"[-_ ]|[^0-9](?=[0-9])", name[start:]):
        yield name[: start + part.end()], "*"
