"""Baking one atlas: find its finished files, or make them, and write them.

There is no separate incremental path. Every bake runs the same pure steps, and each step first
looks for its result in the cache, so an incremental build equals a clean one.
"""

import gc
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from packrat_tasks.config.atlas_names import stems
from packrat_tasks.errors import PackratError, Problem, StaleLookError, fail_on
from packrat_tasks.model import EXTENSIONS, Job
from packrat_tasks.report import Report
from packrat_tasks.status import Status, as_recorded, atlas_key, lock_digest, look
from packrat_tasks.store import layout_lock, manifest
from packrat_tasks.store.cache import Cache
from packrat_tasks.store.keys import toolchain
from packrat_tasks.store.outputs import Changes, Outputs
from packrat_tasks.store.products import Product, keep, restore
from packrat_tasks.store.records import Record, Records
from packrat_tasks.store.upkeep import prune
from packrat_tasks.workers import Workers

_MOST_LOOKS = 5


class Prepared(NamedTuple):
    """A product that was made ahead of its atlas's turn, and the account of that work."""

    product: Product
    report: Report


def prepare(job: Job, status: Status, workers: Workers, *, always: bool = False) -> Prepared:
    """All of a bake but the writing. Raises whatever the steps do."""
    report, start = Report(job, status), time.perf_counter()
    with Cache(job.workspace, trusted=not always) as cache:
        outputs = Outputs(job.workspace, job.recipe.name, cache)
        product = produce(report, status.lock, cache, outputs, workers)
    report.seconds += time.perf_counter() - start
    return Prepared(product, report)


def bake(
    job: Job,
    status: Status,
    workers: Workers,
    *,
    always: bool = False,
    repack: bool = False,
    lenient: bool = False,
    prepared: Prepared | None = None,
) -> Report:
    """Bring an atlas up to date. Failure is an outcome.

    With `always`, do all the work again. With `repack`, disregard the layout lock. With
    `lenient`, an overrun of the budget is no failure.
    """
    report, start = Report(job, status), time.perf_counter()
    try:
        for looks in range(1, _MOST_LOOKS + 1):
            try:
                if report.status.reasons or always or repack:
                    with bounded_cache(job, trusted=not always) as cache:
                        outputs = Outputs(job.workspace, job.recipe.name, cache)
                        lock = None if repack else report.status.lock
                        if prepared and looks == 1 and report.adopt(prepared.report):
                            product = prepared.product
                        else:
                            product = produce(report, lock, cache, outputs, workers)
                        fail_on([] if lenient else product.extent.problems)
                        _publish(report, product, cache, outputs)
                if report.record and not lenient:  # A lenient bake may have written it.
                    fail_on(report.record.extent.problems)
                break
            except StaleLookError as error:
                if looks == _MOST_LOOKS:
                    problem = Problem(str(error), "keeps changing", "Bake again once it is saved")
                    raise PackratError([problem]) from error
                report.look_again(look(job, suspects=error.args))
    except PackratError as error:
        report.outcome, report.problems = "failed", list(error.problems)
    if report.outcome != "up-to-date" and not report.reasons:
        report.reasons = ["repacked" if repack else "always executed"]
    report.seconds += time.perf_counter() - start
    return report


def produce(
    report: Report, lock: str | None, cache: Cache, outputs: Outputs, workers: Workers
) -> Product:
    """The files that are due, from the cache if it has them. If not, the outcome is `baked`."""
    job, status = report.job, report.status
    key = status.key if lock == status.lock else atlas_key(job, status.sources, lock)
    product = None if status.problems else restore(cache, key, outputs.content)
    if product is None:
        with _without_collecting():
            from packrat_tasks.steps import make  # only now, as it imports Pillow

            product = make(report, lock, cache, outputs.content, workers).product
        report.outcome = "baked"
        keep(cache, key, product)
    return product


@contextmanager
def bounded_cache(job: Job, *, trusted: bool = True) -> Iterator[Cache]:
    with Cache(job.workspace, trusted=trusted) as cache:
        try:
            yield cache
        finally:
            prune(cache, job.workspace.cache_size)


@contextmanager
def _without_collecting() -> Iterator[None]:
    """The steps make many records and hardly a cycle, so looking for cycles only costs time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _publish(report: Report, product: Product, cache: Cache, outputs: Outputs) -> None:
    job, status = report.job, report.status
    if product.lock != status.lock:
        # Baking with the new lock would give these very files, so the next look will ask for them.
        key = atlas_key(job, status.sources, product.lock)
        keep(cache, key, product)
        status = status._replace(key=key, lock=product.lock)
    report.record, changes = _write(job, report.status, status, product, cache, outputs)

    if report.outcome != "baked" and (
        changes.written or changes.removed or status != report.status
    ):
        report.outcome = "restored"
    report.status, report.written = status, changes.written
    report.warnings += product.warnings + changes.warnings
    report.warnings += filter(None, [*_renamed_pages(job, outputs, changes), cache.trouble])


def _write(
    job: Job, seen: Status, status: Status, product: Product, cache: Cache, outputs: Outputs
) -> tuple[Record, Changes]:
    """`seen` is what the look found, and `status` differs from it by any new lock."""
    name, records = job.recipe.name, Records(cache, job.workspace)
    listing = manifest.as_output(outputs.manifest_of(product.files))
    files = {file.path: file.digest for file in (*product.files, listing)}
    how = (toolchain("atlas"), as_recorded(job.recipe.settings))
    record = Record(status.key, *how, files, lock_digest(status.lock), product.extent)
    cache.save()
    with outputs.folder.writing():
        if records.get(name) != seen.record or layout_lock.load(job) != seen.lock:
            raise StaleLookError(outputs.folder.shown(listing.path))  # Someone got here first.
        changes = outputs.write(product.files, [source.path for source in status.sources])
        if status.lock is not None and status.lock != seen.lock:
            layout_lock.save(job, status.lock)
        if record != seen.record:
            records.put(name, record, status.sources)
    return record, changes


def _renamed_pages(job: Job, outputs: Outputs, changes: Changes) -> Iterator[Problem]:
    """Warn when the count of a variant's pages renames them, as the game still loads the old name.

    With hashed names, that is the name which it looks up in the manifest.
    """
    settings = job.recipe.settings
    if settings.number_pages or not changes.removed:
        return
    extension = EXTENSIONS[settings.image[0]]
    removed, written = (
        {manifest.without_hash(path, extension) for path in paths}
        for paths in (changes.removed, changes.written)
    )
    for stem in stems(job.recipe):
        lone, first = f"{stem}{extension}", f"{stem}_1{extension}"
        for old, new in (lone, first), (first, lone):
            if old in removed and new in written:
                yield Problem(
                    outputs.folder.shown(old),
                    f"is now {new}, and its descriptors are renamed likewise",
                    "Set number_pages = true for names that do not depend on the count of pages",
                )
