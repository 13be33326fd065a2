"""Trying an atlas short of baking it. What this reads and lays out is cached for the first bake."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from math import prod
from string import digits
from typing import NamedTuple

from packrat_tasks.bake.builder import Builder
from packrat_tasks.bake.partial import describe
from packrat_tasks.base.errors import FileChangedError, PackratError, Problem
from packrat_tasks.base.names import joined, natural
from packrat_tasks.cli.init.loading import Example
from packrat_tasks.cli.init.name_clashes import is_aseprite
from packrat_tasks.cli.init.sizes import size_of
from packrat_tasks.exporters.base import for_atlas
from packrat_tasks.exporters.formats.c_text import prefix_of
from packrat_tasks.model.art import STILL, Source, Sources
from packrat_tasks.model.atlas import PackedAtlas
from packrat_tasks.model.settings import Job, Recipe
from packrat_tasks.sources.find.discovery import find_art
from packrat_tasks.sources.find.files import hash_source

MOST_FILES = 1_000
MOST_BYTES = 16 << 20
MOST_PIXELS = 100_000_000
_MOST_SAMPLES = 8


class Trial(NamedTuple):
    example: Example | None
    problems: list[Problem]  # that will stop a bake
    is_whole: bool  # or else only a few files were read


def try_out(job: Job) -> Trial:
    found = find_art(job)
    if not _is_small(job.workspace.root, [path for _, path in found.art]):
        return Trial(_sampled(job, found.art), found.problems, is_whole=False)
    scan = Builder().scan(job)
    problems = list(scan.problems)
    try:
        return Trial(_example(job, describe(job, scan.sources, scan.lock)), problems, True)
    except PackratError as error:
        problems = [*problems, *error.problems]
    except FileChangedError:
        pass
    blamed = {problem.file for problem in problems}
    return Trial(_sampled(job, [a for a in found.art if a[1] not in blamed]), problems, True)


def _is_small(root: str, paths: Sequence[str]) -> bool:
    """Whether so much art is read in a moment."""
    if len(paths) > MOST_FILES:
        return False
    files = list(filter(os.path.isfile, (joined(root, path) for path in paths)))
    if sum(map(os.path.getsize, files)) > MOST_BYTES:
        return False
    return sum(prod(size_of(file)) for file in files) <= MOST_PIXELS


def _sampled(job: Job, art: Sequence[tuple[str, str]]) -> Example | None:
    """An example from the first few files that can be baked."""
    root = job.workspace.root
    for sample in _samples(art):
        with suppress(PackratError, FileChangedError, OSError):
            if _is_small(root, [path for _, path in sample]):
                sources = [Source(n, path, hash_source(joined(root, path))) for n, path in sample]
                return _example(job, describe(job, Sources.of(sources), None))
    return None


def _samples(art: Sequence[tuple[str, str]]) -> Iterator[list[tuple[str, str]]]:
    """A still comes with the next of its run, which can change its name, and with an animation."""
    ranked = sorted(art, key=lambda a: (is_aseprite(a[1]), _awkward(a[0]), natural(a[0])))
    runs: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for a in ranked:
        if a[0][-1:].isdigit():
            runs[a[0].rstrip(digits)].append(a)
    animated = [a for a in ranked if is_aseprite(a[1])][:1]
    animated = animated or next((run[:2] for run in runs.values() if run[1:]), [])
    for tries, (name, _) in enumerate(ranked[:_MOST_SAMPLES]):
        chosen = runs[name.rstrip(digits)][:2] if name[-1:].isdigit() else [ranked[tries]]
        yield sorted({*chosen, *animated})
        yield sorted(chosen)


def _example(job: Job, atlas: PackedAtlas) -> Example | None:
    """Best is an upright still with a plain name."""
    if not atlas.sprites:
        return None
    sprite = min(
        atlas.sprites, key=lambda s: (s.frame.number != STILL, s.turned, _awkward(s.frame.name))
    )
    animation = min((a.name for a in atlas.animations), key=_awkward, default="")
    example = Example(
        atlas=atlas.name,
        frame=sprite.frame.full_name,
        region=sprite.frame.name,
        still=sprite.frame.name if sprite.frame.number == STILL else "",
        animation=animation,
        key=animation and _phaser_prefix(job.recipe) + animation,
        prefix=_c_prefix(job.recipe),
    )
    if sheet := min(atlas.sheets, key=lambda sheet: _awkward(sheet.name), default=None):
        tags = sheet.markup.tags if sheet.markup else ()
        example = example._replace(sheet=sheet.name, tag=tags[0].name if tags else sheet.name)
    return example


def _phaser_prefix(recipe: Recipe) -> str:
    options = (choice.options for choice in recipe.settings.formats if choice.name == "phaser")
    return next((for_atlas(given["animations_prefix"], recipe.name) for given in options), "")


def _c_prefix(recipe: Recipe) -> str:
    headers = (choice for choice in recipe.settings.formats if choice.name == "c")
    return next((prefix_of(choice, recipe.name) for choice in headers), "")


def _awkward(name: str) -> tuple[bool, bool]:
    """Whether a name may need an escape in some language, and whether it may be of a run."""
    return not re.fullmatch(r"[A-Za-z0-9_/-]+", name), name[-1:].isdigit()
