"""The steps of a bake that run once for each variant."""

from collections.abc import Generator
from functools import partial

from packrat_tasks.bake import steps
from packrat_tasks.bake.arrangement import ArrangementCache
from packrat_tasks.bake.scan import Scan
from packrat_tasks.bake.steps import Art, BakedVariant, Encoded, Named, Placed, Reused
from packrat_tasks.bake.tools import Tools
from packrat_tasks.base.errors import fail_on
from packrat_tasks.model.atlas import Edition
from packrat_tasks.model.settings import Job, Variant
from packrat_tasks.model.work import Work
from packrat_tasks.sources.read.reader import Reader

VariantStep = Art | Named | Placed | Reused | Encoded | Edition


def bake_variant(
    job: Job, variant: Variant, scan: Scan, lock: str | None, tools: Tools, *, restore: bool
) -> Generator[VariantStep, None, BakedVariant]:
    """Yield each step's result. With `restore`, a cached arrangement leaves only encoding."""
    reader = Reader(job, variant, scan.sources, tools.cache, tools.workers)
    arrangements = ArrangementCache(job, variant, lock, reader, tools)
    if found := arrangements.find() if restore else None:
        arrangement, outline = found
        plans, pictures, owners = arrangement.pages, list(outline.owners), outline.owners
        yield Reused(Work(frozenset(reader.decoded), warnings=tuple(arrangement.warnings)))
    else:
        yield (art := steps.read(job, variant, reader, tools))
        yield (named := steps.name(job, variant, scan.sources, art))
        fail_on([*scan.problems, *art.problems, *named.problems])
        yield (placed := steps.place(job, variant, named.frames, lock, tools.cache))
        (plans, pictures), owners = steps.compose(variant, placed.atlas, art), {}

    pages, editions, load = [], [], partial(reader.load_pictures, owners)
    for paths in steps.editions_of(job, variant):
        yield (encoded := steps.encode(variant, plans, pictures, paths, load, tools))
        pages.append(encoded.files)
        if not found:
            yield (edition := steps.export(variant, placed.atlas, encoded.files, paths))
            editions.append(edition)

    if not found:
        warnings = [*art.work.warnings, *named.work.warnings, *placed.work.warnings]
        arrangement = steps.arrangement_of(
            job, variant, plans, editions, placed.lock_lines, warnings, tools
        )
        arrangements.store(arrangement, pictures)
    return BakedVariant(arrangement, pages)
