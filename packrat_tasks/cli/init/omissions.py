"""What `packrat init` leaves out, why, and how it says so."""

from collections.abc import Iterator, Mapping
from enum import Enum
from typing import NamedTuple

from packrat_tasks.base.names import natural

_MOST_SHOWN = 8  # for each reason


class Why(Enum):
    """Those that most need the user's eye come first."""

    ONLY_COPY = "Packed pages that may hold the only copy of some sprites"
    DIFFERS = "Files that differ from another of the same name"
    UNREADABLE = "Art that Packrat cannot read, until you export a PNG beside it"
    UNSEEN = "Folders that could not be searched"
    FOLDER = "Folders that seem to hold builds, docs, libraries or screenshots"
    NO_SPRITE = "Screenshots, logos and the game's own icons"
    PAGE = "Pages of packed atlases and of fonts"
    SAME = "Files whose art is baked from another"


class Omission(NamedTuple):
    why: Why
    detail: str = ""


def by_reason(left_out: Mapping[str, Omission]) -> Iterator[tuple[str, list[str]]]:
    for why in Why:
        if paths := [path for path, omission in left_out.items() if omission.why is why]:
            yield why.value, sorted(paths, key=natural)


def summary(left_out: Mapping[str, Omission], rest: str) -> Iterator[str]:
    """Lines for the terminal. `rest` says where the paths are that do not fit there."""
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
