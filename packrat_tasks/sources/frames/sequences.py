"""Numbered sequences: stills whose names differ only in a final number."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

from packrat_tasks.base.errors import Problem
from packrat_tasks.model.art import Source
from packrat_tasks.model.settings import Numbered
from packrat_tasks.model.source_info import SourceInfo
from packrat_tasks.sources.frames.renaming import without_extension

_SCALE = r"(?P<scale>@[0-9]+(?:\.[0-9]+)?x)?"
_PLAIN = re.compile(rf"(?P<stem>.*?)[-_ ./]?(?P<number>[0-9]+){_SCALE}", re.DOTALL)
_BRACKETED = re.compile(rf"(?P<stem>.*?)[-_ ./]?\((?P<number>[0-9]+)\){_SCALE}", re.DOTALL)
_SUFFIX = re.compile(r"(?P<stem>.*[^/])_(?P<number>[0-9]+)(?P<scale>)", re.DOTALL)
_LARGEST_INDEX = 2**31 - 1  # the most that libGDX and C can hold


class Member(NamedTuple):
    number: int
    source: Source
    extension: str  # empty unless `keep_extension` leaves it in the source's name


def all_sequences(
    infos: Mapping[Source, SourceInfo],
    numbering: Mapping[Source, Numbered],
    atlas: str,
    keep_extension: bool,
) -> Iterator[tuple[Numbered, str, list[Member]]]:
    """Each sequence with its stem. Only files with the same `numbered` form one."""
    ways = sorted(set(numbering.values()))
    for way in ways:
        own = {s: info for s, info in infos.items() if numbering[s] == way} if ways[1:] else infos
        for stem, members in find_sequences(own, atlas, way, keep_extension).items():
            yield way, stem, members


def find_sequences(
    infos: Mapping[Source, SourceInfo], atlas: str, numbered: Numbered, keep_extension: bool
) -> dict[str, list[Member]]:
    """Each sequence by its stem, sorted by number. With `"suffix"`, a single file counts too."""
    by_stem = partial(_by_stem, infos, atlas, keep_extension)
    if numbered == "off":
        return {}
    if numbered == "suffix":
        found = by_stem(_SUFFIX, "0123456789").items()
        usable = ((stem, [m for m in each if m.number <= _LARGEST_INDEX]) for stem, each in found)
        return {stem: members for stem, members in usable if members}
    # Beside `walk_1` and `walk_2`, `walk (1)` is a copy of something, and not one of their frames.
    groups = [*by_stem(_BRACKETED, ")x").items(), *by_stem(_PLAIN, "0123456789x").items()]
    return {stem: members for stem, members in groups if len(members) > 1}


def _by_stem(
    infos: Mapping[Source, SourceInfo],
    atlas: str,
    keep_extension: bool,
    pattern: re.Pattern[str],
    endings: str,
) -> dict[str, list[Member]]:
    """`endings` are the characters that a match can end in, a quick test that most names fail."""
    sequences: dict[str, list[Member]] = defaultdict(list)
    for source, info in infos.items():
        if len(info.frames) == 1 and not info.layer:
            name = without_extension(source.name) if keep_extension else source.name
            if name[-1] in endings and (parts := pattern.fullmatch(name)):
                # Files called just `1` and `2` take their atlas's name.
                stem = parts["stem"].rstrip("/") or atlas.rpartition("/")[2]
                member = Member(int(parts["number"]), source, source.name[len(name) :])
                sequences[stem + (parts["scale"] or "")].append(member)
    return {stem: sorted(members) for stem, members in sequences.items()}


def repeated_numbers(members: list[Member]) -> Iterator[Problem]:
    firsts: dict[int, Source] = {}
    for number, source, _ in members:
        if (first := firsts.setdefault(number, source)) is not source:
            cause = f"it and {first.path} are both number {number} of one sequence"
            yield Problem(source.path, cause, 'Rename one, or set numbered = "animate"')
