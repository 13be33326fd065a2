"""Baking one atlas: the steps in order.

There is no separate incremental path. Every bake runs the same pure steps, and each step first
looks for its result in the cache, so an incremental build equals a clean one. The steps that need
Pillow are imported only once the finished files turn out not to be cached.
"""

import time
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from packrat_tasks.errors import PackratError, Problem, StaleLookError, fail_on
from packrat_tasks.exporters import exporter, judge
from packrat_tasks.model import Cast, Extent, Job, Output, PackedAtlas, Settings, Source
from packrat_tasks.placing import oversized, place
from packrat_tasks.report import Report
from packrat_tasks.sources.naming import case_twins, name_frames
from packrat_tasks.status import Status, as_recorded, look
from packrat_tasks.store import manifest
from packrat_tasks.store.cache import Cache
from packrat_tasks.store.keys import digest, toolchain
from packrat_tasks.store.outputs import Changes, Outputs
from packrat_tasks.store.products import Product, keep, restore
from packrat_tasks.store.records import Record, Records
from packrat_tasks.workers import Workers

if TYPE_CHECKING:
    from packrat_tasks.sources.reader import Reader

_MOST_LOOKS = 5


def bake(job: Job, status: Status, workers: Workers, *, always: bool = False) -> Report:
    """Bring an atlas up to date. With `always`, do all the work again. Failure is an outcome."""
    report, start = Report(job, status), time.perf_counter()
    try:
        for looks in range(1, _MOST_LOOKS + 1):
            try:
                if report.status.reasons or always:
                    _bake(report, workers, always)
                break
            except StaleLookError as error:
                if looks == _MOST_LOOKS:
                    problem = Problem(str(error), "keeps changing", "Bake again once it is saved")
                    raise PackratError([problem]) from error
                report.look_again(look(job, suspects=error.args))
    except PackratError as error:
        report.outcome, report.problems = "failed", list(error.problems)
    report.seconds += time.perf_counter() - start
    return report


def diagnose(job: Job, workers: Workers) -> list[Problem]:
    """What would stop an atlas from baking, found without writing an output."""
    status = look(job)
    try:
        with Cache(job.workspace) as cache:
            if status.reasons:
                _read(job, status.sources, _reader(job, cache, workers, set()), status.problems)
    except PackratError as error:
        return list(error.problems)
    except StaleLookError:
        pass
    return []


def describe(job: Job, sources: Sequence[Source]) -> PackedAtlas:
    """The atlas that these sources bake to. If they have been baked, this reads only the cache."""
    with Cache(job.workspace._replace(trust_cache=True)) as cache:
        cast, _ = _read(job, sources, _reader(job, cache, Workers(1), set()))
        return place(job.recipe, cast, cache)[0]


def _bake(report: Report, workers: Workers, always: bool) -> None:
    job, status = report.job, report.status
    with Cache(job.workspace, trusted=not always) as cache:
        outputs = Outputs(job.workspace, job.recipe.name, cache)
        restored = None if status.problems else restore(cache, status.key, outputs.content)
        product = restored or _make(report, cache, outputs, workers)
        report.record, changes = _write(job, status, product, cache, outputs)

    if not restored:
        report.outcome = "baked"
    elif changes.written or changes.removed:
        report.outcome = "restored"
    report.reasons, report.written = report.reasons or ["always executed"], changes.written
    report.warnings += product.warnings + changes.warnings
    report.warnings += filter(None, [_renamed_pages(job, outputs, changes), cache.trouble])


def _make(report: Report, cache: Cache, outputs: Outputs, workers: Workers) -> Product:
    from packrat_tasks.pages.painter import Painter

    job, status = report.job, report.status
    reader = _reader(job, cache, workers, report.decoded)
    cast, warnings = _read(job, status.sources, reader, status.problems)

    atlas, searched = place(job.recipe, cast, cache)
    report.packed |= searched

    painter = Painter(job.recipe.settings, reader.pictures, cache, workers)
    pages = [painter.paint(page, outputs.content(page.image)) for page in atlas.pages]
    report.bands_encoded += painter.bands_encoded

    descriptors = _export(atlas, job.recipe.settings, cache)
    product = Product([*pages, *descriptors], _extent(atlas, painter.bands), warnings)
    keep(cache, status.key, product)
    return product


def _reader(job: Job, cache: Cache, workers: Workers, decoded: set[str]) -> "Reader":
    from packrat_tasks.sources.reader import Reader

    return Reader(job, cache, workers, decoded)


def _read(
    job: Job, sources: Sequence[Source], reader: "Reader", known: Sequence[Problem] = ()
) -> tuple[Cast, list[Problem]]:
    """The named frames, and warnings. Fails with everything that is wrong with the art."""
    cast, clashes = name_frames(job.recipe, reader.read(sources))
    refusals, cautions = judge(job.recipe, cast)
    fail_on([*known, *reader.problems, *clashes, *oversized(job, cast.frames), *refusals])
    return cast, [*reader.warnings, *case_twins(sources), *cautions]


def _export(atlas: PackedAtlas, settings: Settings, cache: Cache) -> Iterator[Output]:
    for choice in settings.formats:
        for path, text in exporter(choice.name).export(atlas, choice):
            data = text.encode()
            output = Output(path, len(data), digest(data), data)
            cache.put_file(output.digest, [data])
            yield output


def _write(
    job: Job, status: Status, product: Product, cache: Cache, outputs: Outputs
) -> tuple[Record, Changes]:
    name, records = job.recipe.name, Records(cache, job.workspace)
    listing = manifest.as_output(outputs.manifest_of(product.files))
    files = {file.path: file.digest for file in (*product.files, listing)}
    settings = as_recorded(job.recipe.settings)
    record = Record(status.key, toolchain("atlas"), settings, files, product.extent)
    cache.save()
    with outputs.folder.writing():
        if records.get(name) != status.record:  # Another build got here first.
            raise StaleLookError(outputs.folder.shown(listing.path))
        changes = outputs.write(product.files, [source.path for source in status.sources])
        records.put(name, record, status.sources)
    return record, changes


def _extent(atlas: PackedAtlas, bands: int) -> Extent:
    places = {(sprite.page, sprite.covered) for sprite in atlas.sprites}
    area = sum(rect.width * rect.height for _, rect in places)
    return Extent([[page.width, page.height] for page in atlas.pages], area, bands)


def _renamed_pages(job: Job, outputs: Outputs, changes: Changes) -> Problem | None:
    """Warn when the count of pages renames them, as the game still loads the old name."""
    lone, first = f"{job.recipe.name}.png", f"{job.recipe.name}_1.png"
    for old, new in () if job.recipe.settings.number_pages else ((lone, first), (first, lone)):
        if old in changes.removed and new in changes.written:
            return Problem(
                outputs.folder.shown(old),
                f"is now {new}, and its descriptors are renamed likewise",
                "Set number_pages = true for names that do not depend on the count of pages",
            )
    return None
