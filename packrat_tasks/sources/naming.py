"""From readings to named frames in export order, and the animations among them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from packrat_tasks.errors import Problem
from packrat_tasks.model import DEFAULT_DURATION, STILL, Animation, Frame, Reading, Recipe, Source
from packrat_tasks.names import folded, natural

_NUMBERED = re.compile(r"(?P<stem>.*?)[-_ ./]?(?P<number>[0-9]+)", re.DOTALL)


class Cast(NamedTuple):
    """All the frames and animations of an atlas."""

    frames: list[Frame]
    animations: list[Animation]
    problems: list[Problem]
    warnings: list[Problem]


def name_frames(recipe: Recipe, readings: Mapping[Source, Reading]) -> Cast:
    by_source = {source: _frames(recipe, source, reading) for source, reading in readings.items()}
    clips = [(source.name, frames) for source, frames in by_source.items() if len(frames) > 1]
    problems: list[Problem] = []
    for stem, run in _numbered_runs(recipe, readings).items():
        if recipe.settings.numbered == "index":
            problems += _repeated_numbers(run)
            for index, (_, source) in enumerate(run):
                name = stem + _split_extension(recipe, source.name)[1]
                by_source[source] = [by_source[source][0]._replace(name=name, number=index)]
        clips.append((stem, [by_source[source][0] for _, source in run]))

    frames = [frame for frames in by_source.values() for frame in frames]
    frames.sort(key=lambda frame: (natural(frame.name), frame.number))
    position = {frame: place for place, frame in enumerate(frames)}
    animations = [Animation(name, tuple(map(position.__getitem__, clip))) for name, clip in clips]
    animations.sort(key=lambda animation: (natural(animation.name), animation.frames))
    return Cast(frames, animations, [*problems, *_clashes(frames)], list(_case_twins(readings)))


def _frames(recipe: Recipe, source: Source, reading: Reading) -> list[Frame]:
    return [
        Frame(
            name=source.name,
            number=index if len(reading.cuts) > 1 else STILL,
            source=source.path,
            width=reading.width,
            height=reading.height,
            box=cut.box,
            picture=cut.picture,
            duration=cut.duration or DEFAULT_DURATION,
            extrude=recipe.settings.extrude,
            may_turn=recipe.settings.rotate,
        )
        for index, cut in enumerate(reading.cuts)
    ]


def _numbered_runs(
    recipe: Recipe, readings: Mapping[Source, Reading]
) -> dict[str, list[tuple[int, Source]]]:
    """Stills that differ only in a final number, by their stem and in order of that number."""
    runs: dict[str, list[tuple[int, Source]]] = defaultdict(list)
    for source, reading in readings.items():
        if recipe.settings.numbered != "off" and len(reading.cuts) == 1:
            name = _split_extension(recipe, source.name)[0]
            if name[-1:].isdigit() and (parts := _NUMBERED.fullmatch(name)):
                # Files called just `1` and `2` take their atlas's name.
                stem = parts["stem"].rstrip("/") or recipe.name.rpartition("/")[2]
                runs[stem].append((int(parts["number"]), source))
    return {stem: sorted(run) for stem, run in runs.items() if len(run) > 1}


def _split_extension(recipe: Recipe, name: str) -> tuple[str, str]:
    dot = name.rindex(".") if recipe.settings.keep_extension else len(name)
    return name[:dot], name[dot:]


def _repeated_numbers(run: list[tuple[int, Source]]) -> Iterator[Problem]:
    firsts: dict[int, Source] = {}
    for number, source in run:
        if (first := firsts.setdefault(number, source)) is not source:
            cause = f"it and {first.path} are both number {number} of one run"
            yield Problem(source.path, cause, 'Rename one, or set numbered = "animate"')


def _clashes(frames: list[Frame]) -> Iterator[Problem]:
    firsts: dict[str, Frame] = {}
    told: set[tuple[str, str]] = set()
    for frame in frames:
        first = firsts.setdefault(frame.full_name, frame)
        if first is not frame and (first.source, frame.source) not in told:
            told.add((first.source, frame.source))
            cause = f"it and {first.source} both give a frame named `{frame.full_name}`"
            yield Problem(frame.source, cause, "Rename or `exclude` one of them")


def _case_twins(readings: Mapping[Source, Reading]) -> Iterator[Problem]:
    firsts: dict[str, str] = {}
    for source in readings:
        if (first := firsts.setdefault(folded(source.path), source.path)) != source.path:
            cause = f"it and {first} would be one file on Windows and macOS"
            yield Problem(source.path, cause, "Rename one of them")
