"""The steps from sources to finished files, in order: read, name, place, paint, export."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from packrat_tasks.bake.budget import overruns
from packrat_tasks.bake.place import oversized, place
from packrat_tasks.bake.products import without_paths
from packrat_tasks.bake.result import Report
from packrat_tasks.bake.scan import Scan, scan
from packrat_tasks.base.errors import PackratError, Problem, StaleScanError, fail_on
from packrat_tasks.base.names import folded
from packrat_tasks.cache.keys import digest
from packrat_tasks.cache.store import Cache
from packrat_tasks.exporters import common_formats, edition_formats, exporter, judge
from packrat_tasks.model.art import FrameSet, Source
from packrat_tasks.model.atlas import AtlasStats, Edition, Output, PackedAtlas, Product
from packrat_tasks.model.settings import FormatChoice, Job, Settings
from packrat_tasks.outputs import layout_lock
from packrat_tasks.outputs.manifest import hashed_path
from packrat_tasks.pages.compose import Painter
from packrat_tasks.parallel.workers import Workers
from packrat_tasks.sources.frames.naming import case_twins, name_frames
from packrat_tasks.sources.read.enlarging import refuse_excess
from packrat_tasks.sources.read.reader import Reader

OnDisk = Callable[[str], str | None]
"""Gives the hash of what an output's path holds now."""


class Made(NamedTuple):
    product: Product
    editions: list[Edition]


def make(report: Report, lock: str | None, cache: Cache, on_disk: OnDisk, workers: Workers) -> Made:
    """Make an atlas's files, and count the work in the report."""
    status, settings = report.status, report.job.recipe.settings
    editions: list[Edition] = []
    warnings = report.art_warnings = []
    lock_lines: list[str] = []
    bands = 0
    for job, reader in _readers(report.job, status, cache, workers, report.decoded):
        frame_set = _read(job, status.sources, reader, status.problems, warnings)

        placing = place(job, frame_set, lock, cache)
        report.packed |= placing.searched
        lock_lines += placing.lock_lines
        warnings += placing.warnings

        painter = Painter(settings, reader.pictures, cache, workers)
        for image in settings.image:
            pages = painter.paint(placing.atlas.pages, image, on_disk)
            atlas = _with_images(placing.atlas, pages)
            descriptors = list(_export(atlas, settings, edition_formats(settings, image)))
            editions.append(Edition(atlas, image, pages, descriptors))
        report.bands_encoded += painter.bands_encoded
        bands += painter.bands

    texts = [file for edition in editions for file in edition.descriptors]
    texts += _export(editions[0].atlas, settings, common_formats(settings))
    files = [*(page for edition in editions for page in edition.pages), *texts]
    fail_on(_shared_paths(report.job, files))
    _keep(texts, cache, on_disk)
    new_lock = layout_lock.render(lock_lines) if settings.stable else None
    stats = _extent(editions[0].atlas, bands, list(overruns(report.job, editions)))
    told = without_paths(warnings, report.job, status.sources)
    return Made(Product(files, stats, told, new_lock), editions)


def diagnose(job: Job, workers: Workers) -> tuple[list[Problem], list[Problem]]:
    """The errors and the warnings of an atlas's art, found without going on to bake it."""
    status = scan(job)
    warnings: list[Problem] = []
    try:
        with suppress(StaleScanError), Cache(job.workspace) as cache:
            readers = _readers(job, status, cache, workers, set()) if status.reasons else ()
            for variant, reader in readers:
                _read(variant, status.sources, reader, status.problems, warnings)
    except PackratError as error:
        return list(error.problems), warnings
    return [], warnings


def describe(job: Job, sources: Sequence[Source], lock: str | None) -> PackedAtlas:
    """The first variant that these sources bake to. If it was baked, this reads only the cache."""
    job = _variants(job)[0]
    with Cache(job.workspace._replace(trust_cache=True)) as cache:
        frame_set = _read(
            job, sources, Reader(job, cache, Workers(1), set(), job.recipe.settings), [], []
        )
        return place(job, frame_set, lock, cache).atlas


def _variants(job: Job) -> list[Job]:
    return [job._replace(recipe=recipe) for recipe in job.recipe.variants]


def _readers(
    job: Job, status: Scan, cache: Cache, workers: Workers, decoded: set[str]
) -> Iterator[tuple[Job, Reader]]:
    """Each variant and its reader. What the largest cannot hold is refused before any is made."""
    variants = _variants(job)
    largest = max(variants, key=lambda variant: variant.recipe.settings.factor)

    def reader(variant: Job) -> Reader:
        return Reader(variant, cache, workers, decoded, largest.recipe.settings)

    refuse_excess(largest, status.sources, reader, status.problems)
    return ((variant, reader(variant)) for variant in variants)


def _read(
    job: Job,
    sources: Sequence[Source],
    reader: Reader,
    known: Sequence[Problem],
    warnings: list[Problem],
) -> FrameSet:
    """The named frames. Fails with everything that is wrong with the art."""
    frame_set, clashes = name_frames(job.recipe, reader.read(sources))
    refusals, cautions = judge(job.recipe, frame_set)
    warnings += [*reader.warnings, *cautions]
    clashes += case_twins(sources)
    fail_on([*known, *reader.problems, *clashes, *oversized(job, frame_set.frames), *refusals])
    return frame_set


def _with_images(atlas: PackedAtlas, files: Sequence[Output]) -> PackedAtlas:
    pages = (page._replace(image=f.path) for page, f in zip(atlas.pages, files, strict=True))
    return atlas._replace(pages=tuple(pages), final_paths={})


def _export(
    atlas: PackedAtlas, settings: Settings, choices: list[FormatChoice]
) -> Iterator[Output]:
    for choice in choices:
        writer = exporter(choice.name)
        for plain_path, text in writer.export(atlas, choice):
            path, data = plain_path, text.encode()
            content = digest(data)
            if settings.hashed_names and writer.is_shipped:
                ending = max(filter(path.endswith, choice.suffixes), key=len)
                path = hashed_path(path, ending, content)
            atlas.final_paths[plain_path] = path
            yield Output(path, len(data), content, data)


def _shared_paths(job: Job, files: Sequence[Output]) -> Iterator[Problem]:
    """A suffix can pass for a page's number or a variant's mark, as `_1.png` does."""
    firsts: dict[str, Output] = {}
    for file in files:
        if firsts.setdefault(folded(file.path), file) is not file:
            cause = f"two files of the atlas `{job.recipe.name}` would both be {file.path}"
            yield Problem(job.workspace.config, cause, "Give its formats another `suffix`")


def _keep(descriptors: Sequence[Output], cache: Cache, on_disk: OnDisk) -> None:
    for file in descriptors:
        if on_disk(file.path) != file.digest or not cache.holds_file(file.digest):
            cache.put_file(file.digest, [file.data or b""])


def _extent(atlas: PackedAtlas, bands: int, over_budget: list[list[str]]) -> AtlasStats:
    places = {(sprite.page, sprite.covered) for sprite in atlas.sprites}
    area = sum(rect.width * rect.height for _, rect in places)
    sizes = [[page.width, page.height] for page in atlas.pages]
    return AtlasStats(sizes, area, bands, over_budget)
