"""The last step of a bake: write the files and the layout lock, and record what they are."""

from collections.abc import Callable, Iterator
from contextvars import ContextVar

from packrat_tasks.bake.products import keep, with_paths
from packrat_tasks.bake.result import Report
from packrat_tasks.bake.scan import Scan, as_recorded, atlas_key, lock_digest
from packrat_tasks.base.errors import Problem, StaleScanError
from packrat_tasks.cache.keys import toolchain
from packrat_tasks.cache.records import Record, Records
from packrat_tasks.cache.store import Cache
from packrat_tasks.config.atlas_names import stems
from packrat_tasks.model.atlas import Product
from packrat_tasks.model.settings import EXTENSIONS, Job
from packrat_tasks.outputs import former_folders, layout_lock, manifest
from packrat_tasks.outputs.update import Changes, Outputs
from packrat_tasks.outputs.writer import writing

before_writing: ContextVar[Callable[[Report], None] | None] = ContextVar("guard", default=None)
"""Called under the output folder's lock. The watcher raises from it to call a write off."""


def publish(report: Report, product: Product, cache: Cache, outputs: Outputs) -> None:
    """Raises StaleLookError if another build has got there first."""
    job, seen = report.job, report.status
    if product.lock is not None:
        layout_lock.check_fits(job, product.lock)
    status = _with_new_lock(job, seen, product, cache)
    record, records = _record(job, status, product, outputs), Records(cache, job.workspace)
    former_folders.note(job.workspace, cache)
    cache.save()
    with writing(job.workspace, job.workspace.output) as writer:
        if guard := before_writing.get():
            guard(report)
        if records.get(job.recipe.name) != seen.record or layout_lock.load(job) != seen.lock:
            raise StaleScanError(outputs.folder.shown(job.recipe.name + manifest.MANIFEST))
        sources = [source.path for source in status.sources]
        changes = outputs.write(writer, product.files, sources, status.places)
        if status.lock is not None and status.lock != seen.lock:
            layout_lock.save(job, status.lock, writer)
        if record != seen.record:
            records.put(job.recipe.name, record, status.sources)

    if report.outcome != "baked" and (changes.written or changes.removed or status != seen):
        report.outcome = "restored"
    report.status, report.record, report.written = status, record, changes.written
    report.warnings += with_paths(product.warnings, job, status.sources) + changes.warnings
    report.warnings += filter(None, [*_renamed_pages(job, outputs, changes), cache.trouble])


def _with_new_lock(job: Job, status: Scan, product: Product, cache: Cache) -> Scan:
    """Baking with a new lock would give these very files, so the next look will ask for them."""
    if product.lock == status.lock:
        return status
    key = atlas_key(job, status.sources, product.lock)
    keep(cache, key, product)
    return status._replace(key=key, lock=product.lock)


def _record(job: Job, status: Scan, product: Product, outputs: Outputs) -> Record:
    return Record(
        key=status.key,
        toolchain=toolchain("atlas"),
        settings=as_recorded(job),
        files={file.path: file.digest for file in outputs.due(product.files)},
        lock=lock_digest(status.lock),
        stats=product.stats,
    )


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
