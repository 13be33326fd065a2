"""The steps from sources to finished files, in order: read, name, place, paint, export."""

from collections.abc import Callable, Sequence

from packrat_tasks.errors import PackratError, Problem, StaleLookError, fail_on
from packrat_tasks.exporters import exporter, judge
from packrat_tasks.model import Cast, Extent, Job, Output, PackedAtlas, Settings, Source
from packrat_tasks.pages.painter import Painter
from packrat_tasks.placing import oversized, place
from packrat_tasks.report import Report
from packrat_tasks.sources.naming import case_twins, name_frames
from packrat_tasks.sources.reader import Reader
from packrat_tasks.status import look
from packrat_tasks.store import layout_lock
from packrat_tasks.store.cache import Cache
from packrat_tasks.store.keys import digest
from packrat_tasks.store.products import Product
from packrat_tasks.workers import Workers


def make(
    report: Report,
    lock: str | None,
    cache: Cache,
    on_disk: Callable[[str], str | None],
    workers: Workers,
) -> Product:
    """Make an atlas's files, and count the work in the report. `on_disk` hashes an output."""
    job, status = report.job, report.status
    reader = Reader(job, cache, workers, report.decoded)
    cast, warnings = _read(job, status.sources, reader, status.problems)

    atlas, searched, new_lock, waste = place(job, cast, lock, cache)
    report.packed |= searched

    painter = Painter(job.recipe.settings, reader.pictures, cache, workers)
    pages = [painter.paint(page, on_disk(page.image)) for page in atlas.pages]
    report.bands_encoded += painter.bands_encoded

    descriptors, cautions = _export(atlas, job.recipe.settings, cache, on_disk)
    extent = _extent(atlas, painter.bands)
    return Product([*pages, *descriptors], extent, warnings + waste + cautions, new_lock)


def diagnose(job: Job, workers: Workers) -> list[Problem]:
    """What is wrong with an atlas's art, found without going on to bake it."""
    status = look(job)
    try:
        with Cache(job.workspace) as cache:
            if status.reasons:
                _read(job, status.sources, Reader(job, cache, workers, set()), status.problems)
    except PackratError as error:
        return list(error.problems)
    except StaleLookError:
        pass
    return []


def describe(job: Job, sources: Sequence[Source]) -> PackedAtlas:
    """The atlas that these sources bake to. If they have been baked, this reads only the cache."""
    with Cache(job.workspace._replace(trust_cache=True)) as cache:
        cast, _ = _read(job, sources, Reader(job, cache, Workers(1), set()))
        return place(job, cast, layout_lock.load(job), cache).atlas


def _read(
    job: Job, sources: Sequence[Source], reader: Reader, known: Sequence[Problem] = ()
) -> tuple[Cast, list[Problem]]:
    """The named frames, and warnings. Fails with everything that is wrong with the art."""
    cast, clashes = name_frames(job.recipe, reader.read(sources))
    refusals, cautions = judge(job.recipe, cast)
    fail_on([*known, *reader.problems, *clashes, *oversized(job, cast.frames), *refusals])
    return cast, [*reader.warnings, *case_twins(sources), *cautions]


def _export(
    atlas: PackedAtlas, settings: Settings, cache: Cache, on_disk: Callable[[str], str | None]
) -> tuple[list[Output], list[Problem]]:
    """The descriptors, and warnings."""
    outputs, warnings = [], []
    for choice in settings.formats:
        for item in exporter(choice.name).export(atlas, choice):
            if isinstance(item, Problem):
                warnings.append(item)
                continue
            data = item[1].encode()
            output = Output(item[0], len(data), digest(data), data)
            outputs.append(output)
            if on_disk(output.path) != output.digest or not cache.holds_file(output.digest):
                cache.put_file(output.digest, [data])
    return outputs, warnings


def _extent(atlas: PackedAtlas, bands: int) -> Extent:
    places = {(sprite.page, sprite.covered) for sprite in atlas.sprites}
    area = sum(rect.width * rect.height for _, rect in places)
    return Extent([[page.width, page.height] for page in atlas.pages], area, bands)
