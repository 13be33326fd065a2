"""The write step: the files and the layout lock, and a record of what they are."""

from collections.abc import Callable, Iterator

from packrat_tasks.bake.atlas_key import LIBRARIES, as_recorded, atlas_key, lock_digest
from packrat_tasks.bake.baked_files import store, with_paths
from packrat_tasks.bake.result import Written
from packrat_tasks.bake.scan import Scan
from packrat_tasks.bake.tools import Tools
from packrat_tasks.base.errors import FileChangedError, Problem
from packrat_tasks.cache.keys import digest_of_texts, toolchain
from packrat_tasks.cache.records import Record, Records
from packrat_tasks.cache.store import Cache
from packrat_tasks.exporters import output_paths
from packrat_tasks.model.atlas import AtlasStats, BakedFiles, Output
from packrat_tasks.model.settings import Job
from packrat_tasks.outputs import former_folders, layout_lock, manifest
from packrat_tasks.outputs.paths import Role, keeps_usual_names
from packrat_tasks.outputs.update import Changes, Outputs
from packrat_tasks.outputs.writer import writing

BeforeWrite = Callable[[Job, Scan], None]


def write(
    job: Job, scan: Scan, baked: BakedFiles, tools: Tools, before_write: BeforeWrite | None
) -> Written:
    """Raises FileChangedError if another build has got there first."""
    cache, outputs = tools.cache, tools.outputs
    new_scan = _with_new_lock(job, scan, baked, cache)
    files = outputs.with_manifest(baked.files)
    record, records = _record(job, new_scan, files, baked.stats), Records(cache, job.workspace)
    former_folders.remember(job.workspace, cache)
    cache.save()
    with writing(job.workspace, job.workspace.output) as writer:
        if before_write:
            before_write(job, scan)
        if records.get(job.recipe.name) != scan.record or layout_lock.load(job) != scan.lock:
            raise FileChangedError(outputs.folder.shown(job.recipe.name + manifest.MANIFEST))
        changes = outputs.write(writer, files, scan.sources, scan.watch_paths)
        if new_scan.lock is not None and new_scan.lock != scan.lock:
            layout_lock.save(job, new_scan.lock, writer)
        if record != scan.record:
            records.put(job.recipe.name, record, scan.record, scan.sources)

    warnings = with_paths(baked.warnings, job, scan.sources) + changes.warnings
    warnings += filter(None, [*_renamed_pages(job, outputs, changes), cache.problem])
    has_changed = bool(changes.written or changes.removed) or new_scan.lock != scan.lock
    return Written(new_scan, record, changes.written, has_changed, warnings)


def _with_new_lock(job: Job, scan: Scan, baked: BakedFiles, cache: Cache) -> Scan:
    """A new lock changes the atlas's key, so cache the same files under that key too."""
    if baked.lock == scan.lock:
        return scan
    key = atlas_key(job, scan.sources, baked.lock)
    store(cache, key, baked)
    return scan._replace(key=key, lock=baked.lock)


def _record(job: Job, scan: Scan, files: list[Output], stats: AtlasStats) -> Record:
    return Record(
        key=scan.key,
        toolchain=toolchain(LIBRARIES),
        settings=as_recorded(job),
        files={file.path: file.digest for file in files},
        lock=lock_digest(scan.lock),
        listing=digest_of_texts(scan.sources.names, scan.sources.paths),
        stats=stats,
    )


def _renamed_pages(job: Job, outputs: Outputs, changes: Changes) -> Iterator[Problem]:
    """Warn when the count of a variant's pages renames them, as the game still loads the old name.

    With hashed names, that is the name which it looks up in the manifest.
    """
    settings = job.recipe.settings
    if settings.number_pages or not keeps_usual_names(settings.page_name) or not changes.removed:
        return
    paths = output_paths(job.recipe)
    removed, written = (set(map(paths.role_of, f)) for f in (changes.removed, changes.written))
    firsts = {edition.variant: edition for edition in reversed(paths.editions)}
    for edition in reversed(firsts.values()):
        for old, new in (None, 1), (1, None):
            if Role(edition, None, old) in removed and Role(edition, None, new) in written:
                yield Problem(
                    outputs.folder.shown(edition.page(old).plain),
                    f"is now {edition.page(new).plain}, because the number of pages changed",
                    "Set number_pages = true for names that do not depend on the count of pages",
                )
