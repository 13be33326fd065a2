"""The reasons for which `packrat init` leaves files out, and how it lists them."""

from collections.abc import Iterator, Mapping
from enum import Enum
from typing import NamedTuple

from packrat_tasks.base.names import natural

_MOST_SHOWN = 8  # for each reason


class Reason(Enum):
    """Listed in this order, the most important first."""

    ONLY_COPY = "Packed atlas pages that may hold the only copy of some sprites"
    DIFFERS = "Files with the same name as another, but different pixels"
    UNREADABLE = "Files that Packrat cannot read (export a PNG next to each)"
    UNSEARCHED = "Folders that could not be searched"
    FOLDER = "Folders that seem to hold builds, docs, libraries or screenshots"
    NO_SPRITE = "Screenshots, logos and the game's own icons"
    PAGE = "Pages of packed atlases and bitmap fonts"
    SAME = "Files whose art is already in another file"


class Omission(NamedTuple):
    reason: Reason
    detail: str = ""


def replaced_by(path: str, reason: Reason = Reason.SAME) -> Omission:
    return Omission(reason, f"({path} is used instead)")


def by_reason(left_out: Mapping[str, Omission]) -> Iterator[tuple[str, list[str]]]:
    for reason in Reason:
        if paths := [path for path, omission in left_out.items() if omission.reason is reason]:
            yield reason.value, sorted(paths, key=natural)


def summary(left_out: Mapping[str, Omission], rest: str) -> Iterator[str]:
    """Lines for the terminal. `rest` says where to find the paths that are not shown."""
    for reason, paths in by_reason(left_out):
        yield f"  {reason}:"
        for path in paths[:_MOST_SHOWN]:
            yield f"    {path}  {left_out[path].detail}".rstrip()
        if more := len(paths[_MOST_SHOWN:]):
            yield f"    and {more:,} more{rest}"


def doubts_summary(doubts: Mapping[str, str]) -> Iterator[str]:
    for path in sorted(doubts, key=natural)[:_MOST_SHOWN]:
        yield f"    {path}  (may be {doubts[path]})"
    if len(doubts) > _MOST_SHOWN:
        yield f"    and {len(doubts) - _MOST_SHOWN:,} more"
