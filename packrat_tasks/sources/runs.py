"""Numbered runs: two or more stills whose names differ only in a final number."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from packrat_tasks.errors import Problem
from packrat_tasks.model import Reading, Recipe, Source

_NUMBERED = re.compile(r"(?P<stem>.*?)[-_ ./]?(?P<number>[0-9]+)", re.DOTALL)


class Member(NamedTuple):
    number: int
    source: Source
    extension: str  # as it stands in the source's name, which is mostly not at all


def find_runs(recipe: Recipe, readings: Mapping[Source, Reading]) -> dict[str, list[Member]]:
    """Each run by its stem, in order of number."""
    runs: dict[str, list[Member]] = defaultdict(list)
    for source, reading in readings.items() if recipe.settings.numbered != "off" else ():
        if len(reading.cuts) == 1 and not reading.layer:
            dot = source.name.rindex(".") if recipe.settings.keep_extension else len(source.name)
            name, extension = source.name[:dot], source.name[dot:]
            if name[-1].isdigit() and (parts := _NUMBERED.fullmatch(name)):
                # Files called just `1` and `2` take their atlas's name.
                stem = parts["stem"].rstrip("/") or recipe.name.rpartition("/")[2]
                runs[stem].append(Member(int(parts["number"]), source, extension))
    return {stem: sorted(run) for stem, run in runs.items() if len(run) > 1}


def repeated_numbers(run: list[Member]) -> Iterator[Problem]:
    firsts: dict[int, Source] = {}
    for number, source, _ in run:
        if (first := firsts.setdefault(number, source)) is not source:
            cause = f"it and {first.path} are both number {number} of one run"
            yield Problem(source.path, cause, 'Rename one, or set numbered = "animate"')
