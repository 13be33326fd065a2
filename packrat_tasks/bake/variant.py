"""The steps of a bake that run once for each variant.

They come in two halves, so that the slow pages of all the variants are encoded side by side.
"""

from collections.abc import Callable, Generator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from packrat_tasks.bake.arrangement import Arrangement, ArrangementKeys, store_arrangement
from packrat_tasks.bake.baked_files import OnDisk
from packrat_tasks.bake.collect import BakedVariant
from packrat_tasks.bake.scan import Scan
from packrat_tasks.bake.tools import Tools
from packrat_tasks.base.errors import fail_on
from packrat_tasks.exporters import editions_of
from packrat_tasks.model.atlas import Edition, Output
from packrat_tasks.model.settings import Job, Variant
from packrat_tasks.model.work import Work
from packrat_tasks.outputs.paths import EditionPaths
from packrat_tasks.pages.compose import PagePlan
from packrat_tasks.pages.encode import ENCODERS
from packrat_tasks.pages.encoding import EncodeOptions, PageEncoder, PageToEncode
from packrat_tasks.pages.page_files import PageFile
from packrat_tasks.sources.read.reader import Reader

if TYPE_CHECKING:
    from packrat_tasks.bake.steps import Art, Named, Placed


class Encoding(NamedTuple):
    """An edition's pages have all been drawn, though some may still be in the encoder."""

    work: Work


VariantStep: TypeAlias = "Art | Named | Placed | Encoding | Edition"


class _Placed(NamedTuple):
    """What there is of an arrangement before the export step."""

    placed: "Placed"
    pages: list[PagePlan]
    work: Work
    key: str | None


class Started(NamedTuple):
    variant: Variant
    arrangement: Arrangement | _Placed
    pages: list[Callable[[], list[Output]]]  # Each waits for those of an edition.


def start_variant(
    job: Job, variant: Variant, scan: Scan, tools: Tools, on_disk: OnDisk, *, restore: bool
) -> Generator[VariantStep, None, Started]:
    """Read, name, place and compose, or `restore` their results. Then begin to encode."""
    reader = Reader(job, variant, scan.sources, tools.cache, tools.workers)
    keys = ArrangementKeys(job, variant, scan.lock, reader, tools.cache)
    arrangement: Arrangement | _Placed
    if found := keys.find(on_disk) if restore else None:
        arrangement, (_, _, owners) = found
        pictures = list(owners)
        work = Work(frozenset(reader.decoded), warnings=tuple(arrangement.warnings))
    else:
        from packrat_tasks.bake import steps

        yield (art := steps.read(job, variant, reader, tools))
        yield (named := steps.name(job, variant, scan.sources, art))
        fail_on([*scan.problems, *art.problems, *named.problems])
        cores = tools.workers.count
        yield (placed := steps.place(job, variant, named.frames, scan.lock, tools.cache, cores))
        plans, pictures = steps.compose(variant, placed.atlas, art)
        done = art.work.plus(named.work).plus(placed.work)
        arrangement = _Placed(placed, plans, done, keys.after_reading(pictures))
        owners, work = {}, Work()

    pages, load = [], partial(reader.load_pictures, owners)
    for paths in editions_of(job.recipe, variant):
        options = _encode_options(variant, paths)
        encoder = PageEncoder(options, load, tools.cache, tools.workers, tools.background)
        pages.append(encoder.start([_page(p, pictures, paths) for p in arrangement.pages], on_disk))
        yield Encoding(work.plus(encoder.work))
        work = Work()
    return Started(variant, arrangement, pages)


def finish_variant(
    job: Job, started: Started, tools: Tools, on_disk: OnDisk
) -> Generator[VariantStep, None, BakedVariant]:
    """Wait for the pages, and export unless the descriptors are known."""
    variant, arrangement, pending = started
    pages = [wait() for wait in pending]
    if isinstance(arrangement, Arrangement):
        return BakedVariant(arrangement, pages)
    from packrat_tasks.bake import steps

    (placed, plans, work, key), editions = arrangement, []
    for paths, files in zip(editions_of(job.recipe, variant), pages, strict=True):
        yield (edition := steps.export(variant, placed.atlas, files, paths))
        editions.append(edition)
    whole = steps.arrangement_of(job, variant, plans, editions, placed.lock_lines, work.warnings)
    steps.store_descriptors(whole, tools.cache, on_disk)
    if key:
        store_arrangement(tools.cache, key, whole)
    return BakedVariant(whole, pages)


def _encode_options(variant: Variant, paths: EditionPaths) -> EncodeOptions:
    settings = {key: getattr(variant.settings, key) for key in ENCODERS[paths.image].options}
    return EncodeOptions(paths.image, settings)


def _page(plan: PagePlan, pictures: list[str], paths: EditionPaths) -> PageToEncode:
    path, own = paths.page(plan.number), list(map(pictures.__getitem__, plan.pictures))
    return PageToEncode(plan, own, PageFile(path.plain, path.final, plan.size))
