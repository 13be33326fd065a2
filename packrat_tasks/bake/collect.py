"""The collect step: all of an atlas's files, from those of its variants."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from packrat_tasks.bake.arrangement import Arrangement
from packrat_tasks.bake.baked_files import without_paths
from packrat_tasks.bake.budget import Download, costs_of, overruns
from packrat_tasks.base.errors import Problem, fail_on
from packrat_tasks.base.names import folded
from packrat_tasks.exporters import editions_of
from packrat_tasks.model.art import Sources
from packrat_tasks.model.atlas import AtlasStats, BakedFiles, Output
from packrat_tasks.model.settings import Job
from packrat_tasks.outputs import layout_lock
from packrat_tasks.outputs.paths import PAGE_PLACEHOLDER, keeps_usual_names, plain_path


class BakedVariant(NamedTuple):
    arrangement: Arrangement
    pages: list[list[Output]]  # of each edition
    maps: list[list[Output]]  # of each map


def collect(job: Job, sources: Sources, variants: list[BakedVariant]) -> BakedFiles:
    settings, arrangements = job.recipe.settings, [baked.arrangement for baked in variants]
    files = [file for baked in variants for file in chain(*baked.pages, *baked.maps)]
    files += [file for each in arrangements for file in chain(*each.descriptors)]
    files += (first := arrangements[0]).common
    fail_on(_shared_paths(job, files, max(len(each.pages) for each in arrangements)))
    stats = AtlasStats(
        page_sizes=[list(page.size) for page in first.pages],
        sprite_area=first.sprite_area,
        bands=sum(
            p.band_count * len(v.pages + v.maps) for v in variants for p in v.arrangement.pages
        ),
        overruns=list(overruns(list(_downloads(job, variants)))),
    )
    lines = [line for each in arrangements for line in each.lock_lines]
    lock = layout_lock.render(lines) if settings.stable else None
    warnings = [warning for each in arrangements for warning in each.warnings]
    return BakedFiles(files, stats, without_paths(warnings, job, sources), lock)


def _downloads(job: Job, variants: list[BakedVariant]) -> Iterator[Download]:
    for variant, (arrangement, pages, maps) in zip(job.recipe.variants, variants, strict=True):
        sizes, name = [page.size for page in arrangement.pages], variant.atlas + variant.name
        editions = zip(
            editions_of(job.recipe, variant), pages, arrangement.descriptors, strict=True
        )
        for paths, *files in editions:
            costs = costs_of(
                paths.image, sizes, chain(*files, *maps), len(maps), variant.settings.mipmaps
            )
            which = f"`{name}`" + (f" as {paths.image}" if variant.settings.image[1:] else "")
            yield Download(which, costs, variant.settings.budget or {}, arrangement.largest_sprites)


def _shared_paths(job: Job, files: Sequence[Output], pages: int) -> Iterator[Problem]:
    """A pattern may lack the page's number. Or a suffix can pass for one, as `_1.png` does."""
    is_hashed = any(variant.settings.hashed_names for variant in job.recipe.variants)
    taken: set[str] = set()
    for file in files:
        if (path := folded(plain_path(file) if is_hashed else file.path)) in taken:
            cause = f"two files of the atlas `{job.recipe.name}` would both be {plain_path(file)}"
            fix = "Give its formats another `suffix`"
            for key in ("descriptor_name", "page_name") if pages > 1 else ():
                pattern = getattr(job.recipe.settings, key)
                if not (keeps_usual_names(pattern) or re.search(PAGE_PLACEHOLDER, pattern)):
                    fix = f"It needs {pages} pages, so add {{n}} to `{key}`, or raise `max_size`"
            yield Problem(job.workspace.config, cause, fix)
            return
        taken.add(path)
