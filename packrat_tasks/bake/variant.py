"""The steps of a bake that run once for each variant.

They come in two halves, so that the slow pages of all the variants are encoded side by side.
"""

from collections.abc import Callable, Generator, Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from packrat_tasks.bake.arrangement import Arrangement, ArrangementKeys, store_arrangement
from packrat_tasks.bake.baked_files import OnDisk
from packrat_tasks.bake.collect import BakedVariant
from packrat_tasks.bake.scan import Scan
from packrat_tasks.bake.tools import Tools
from packrat_tasks.base.errors import BadArtError, PackratError, fail_on
from packrat_tasks.config.images import for_gpu
from packrat_tasks.exporters import editions_of
from packrat_tasks.model.atlas import Edition, Output
from packrat_tasks.model.maps import JOINER
from packrat_tasks.model.settings import Job, Variant
from packrat_tasks.model.work import Work
from packrat_tasks.outputs.paths import OutputPath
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
_PagePath = Callable[[int | None], OutputPath]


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
    maps: list[Callable[[], list[Output]]]  # or of a map


def start_variant(
    job: Job, variant: Variant, scan: Scan, tools: Tools, on_disk: OnDisk, *, restore: bool
) -> Generator[VariantStep, None, Started]:
    """Read, name, place and compose, or `restore` their results. Then begin to encode."""
    if for_gpu(variant.settings.image):
        _require_gpu_extra(job)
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

    pages: list[Callable[[], list[Output]]] = []
    maps: list[Callable[[], list[Output]]] = []
    for layer, options, path in _page_sets(job, variant):
        own = [p.split(JOINER)[layer] for p in pictures] if variant.settings.maps else pictures
        known = owners if own is pictures else dict(zip(own, owners.values(), strict=False))
        load = partial(reader.load_pictures, known)
        encoder = PageEncoder(options, load, tools.cache, tools.workers, tools.background)
        plans = arrangement.pages
        if options.image in variant.settings.premultiplied:
            plans = [plan.premultiplied() for plan in plans]
        wait = encoder.start([_page(plan, own, path) for plan in plans], on_disk)
        (maps if layer else pages).append(wait)
        yield Encoding(work.plus(encoder.work))
        work = Work()
    return Started(variant, arrangement, pages, maps)


def finish_variant(
    job: Job, started: Started, tools: Tools, on_disk: OnDisk
) -> Generator[VariantStep, None, BakedVariant]:
    """Wait for the pages, and export unless the descriptors are known."""
    variant, arrangement = started.variant, started.arrangement
    pages, maps = [wait() for wait in started.pages], [wait() for wait in started.maps]
    if isinstance(arrangement, Arrangement):
        return BakedVariant(arrangement, pages, maps)
    from packrat_tasks.bake import steps

    (placed, plans, work, key), editions = arrangement, []
    for paths, files in zip(editions_of(job.recipe, variant), pages, strict=True):
        yield (edition := steps.export(variant, placed.atlas, files, maps, paths))
        editions.append(edition)
    whole = steps.arrangement_of(job, variant, plans, editions, placed.lock_lines, work.warnings)
    steps.store_descriptors(whole, tools.cache, on_disk)
    if key:
        store_arrangement(tools.cache, key, whole)
    return BakedVariant(whole, pages, maps)


def _require_gpu_extra(job: Job) -> None:
    """Every atlas gives the same problem, so a command shows it once."""
    from packrat_tasks.pages.encode.gpu.blocks import require_extra

    try:
        require_extra()
    except BadArtError as error:
        raise PackratError([error.problem(job.workspace.config)]) from None


def _page_sets(job: Job, variant: Variant) -> Iterator[tuple[int, EncodeOptions, _PagePath]]:
    """Each edition's pages and then each map's, with the place of its hash in a `picture`."""
    settings, editions = variant.settings, editions_of(job.recipe, variant)
    for paths in editions:
        own = settings._replace(alpha=settings.alpha_of(paths.image))
        values = {key: getattr(own, key) for key in ENCODERS[paths.image].options}
        yield 0, EncodeOptions(paths.image, values), paths.page
    for layer, choice in enumerate(settings.maps, 1):
        options = EncodeOptions("png", {"effort": settings.effort}, choice.fill)
        yield layer, options, partial(editions[0].map_page, choice.name)


def _page(plan: PagePlan, pictures: list[str], path_of: _PagePath) -> PageToEncode:
    path, own = path_of(plan.number), list(map(pictures.__getitem__, plan.pictures))
    return PageToEncode(plan, own, PageFile(path.plain, path.final, plan.size))
