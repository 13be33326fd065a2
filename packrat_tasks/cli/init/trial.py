"""Trying an atlas short of baking it. What this reads and lays out is cached for the first bake."""

import os
import re
from collections.abc import Iterator, Sequence

from packrat_tasks.cli.files import read_start
from packrat_tasks.cli.init.loading import Example
from packrat_tasks.errors import PackratError, Problem, StaleLookError
from packrat_tasks.exporters.c_text import prefix_of
from packrat_tasks.model import STILL, Job, PackedAtlas, Recipe
from packrat_tasks.names import joined
from packrat_tasks.sources.discovery import extension_of, find_art
from packrat_tasks.status import look

MOST_FILES = 1_000
MOST_BYTES = 16 << 20

_PNG_START = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"


def is_small(root: str, paths: Sequence[str]) -> bool:
    """Whether so much art is read in a moment."""
    if len(paths) > MOST_FILES:
        return False
    files = filter(os.path.isfile, (joined(root, path) for path in paths))
    return sum(map(os.path.getsize, files)) <= MOST_BYTES


def try_out(job: Job) -> tuple[Example | None, list[Problem]]:
    """A sprite to show, and what would stop a bake. A large atlas gets only a glance."""
    from packrat_tasks.steps import describe  # only now, as it imports Pillow

    art = find_art(job).art
    paths = [path for _, path in art]
    if not is_small(job.workspace.root, paths):
        return _likely_example(job, art), list(_too_large(job, paths))
    status = look(job)
    try:
        return _example(job, describe(job, status.sources, status.lock)), status.problems
    except PackratError as error:
        return None, [*status.problems, *error.problems]
    except StaleLookError:
        return None, status.problems


def _example(job: Job, atlas: PackedAtlas) -> Example | None:
    """Best is an upright still with a plain name."""
    if not atlas.sprites:
        return None
    sprite = min(
        atlas.sprites,
        key=lambda s: (s.frame.number != STILL, s.turned, _awkward(s.frame.name)),
    )
    example = Example(
        atlas=atlas.name,
        first_page=atlas.pages[0].stem,
        page=atlas.pages[sprite.page].stem,
        frame=sprite.frame.full_name,
        region=sprite.frame.name,
        still=sprite.frame.name if sprite.frame.number == STILL else "",
        animation=min((a.name for a in atlas.animations), key=_awkward, default=""),
        prefix=_c_prefix(job.recipe),
    )
    if sheet := min(atlas.sheets, key=lambda sheet: _awkward(sheet.name), default=None):
        tags = sheet.markup.tags if sheet.markup else ()
        example = example._replace(sheet=sheet.name, tag=tags[0].name if tags else sheet.name)
    return example


def _likely_example(job: Job, art: Sequence[tuple[str, str]]) -> Example:
    atlas = job.recipe.name
    name, _ = min(art, key=lambda a: (extension_of(a[1]) != "png", _awkward(a[0])))
    page = f"{atlas}_1" if job.recipe.settings.number_pages else atlas
    return Example(atlas, page, page, name, name, name, prefix=_c_prefix(job.recipe))


def _c_prefix(recipe: Recipe) -> str:
    headers = (choice for choice in recipe.settings.formats if choice.name == "c")
    return next((prefix_of(choice, recipe.name) for choice in headers), "")


def _awkward(name: str) -> tuple[bool, bool]:
    """Whether a name may need an escape in some language, and whether it may be of a run."""
    return not re.fullmatch(r"[A-Za-z0-9_/-]+", name), name[-1:].isdigit()


def _too_large(job: Job, paths: Sequence[str]) -> Iterator[Problem]:
    limit = min(job.recipe.settings.max_size)
    for path in paths:
        if extension_of(path) == "png":
            head = read_start(joined(job.workspace.root, path), 24)
            sides = int.from_bytes(head[16:20]), int.from_bytes(head[20:])
            if head.startswith(_PNG_START) and max(sides) > limit:
                yield Problem(path, "larger than a page", "Raise `max_size`, or `exclude` it")
