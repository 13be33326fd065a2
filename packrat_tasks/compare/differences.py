"""How the outputs and locks on disk differ from those that a bake would write."""

from collections.abc import Iterable

from packrat_tasks.bake.builder import Builder
from packrat_tasks.bake.pipeline import BakeOptions, run_steps, until
from packrat_tasks.bake.scan import Scan
from packrat_tasks.base.errors import fail_on
from packrat_tasks.compare.sprites import AtlasVersion, sprite_changes
from packrat_tasks.model.atlas import BakedFiles
from packrat_tasks.model.settings import Job
from packrat_tasks.outputs.folder import read_output
from packrat_tasks.outputs.layout_lock import lock_path


def differences(builder: Builder, job: Job) -> list[str]:
    """A line for each file and each sprite that differs. Changes only the cache."""
    with builder.tools(job) as tools:
        steps, outputs = run_steps(job, tools, BakeOptions()), tools.outputs
        scan, baked = until(Scan, steps), until(BakedFiles, steps)
        fail_on(baked.stats.problems(job.workspace.config))
        folder, due = outputs.folder, outputs.with_manifest(baked.files)
        held = {file.path: outputs.content(file.path) for file in due}
        stale = [file.path for file in due if held[file.path] != file.digest]
        surplus = outputs.removable(due)

    files = [("stale" if held[path] else "missing", folder.shown(path)) for path in stale]
    files += (("surplus", folder.shown(path)) for path in surplus)
    if baked.lock != scan.lock:
        files.append(("stale" if scan.lock else "missing", job.workspace.shown(lock_path(job))))
    if not (stale or surplus):
        return _lines(files)

    def on_disk(path: str) -> bytes:
        return read_output(folder.full(path))

    new = {file.path: file.data for file in baked.files}
    before = AtlasVersion(job.recipe, [*new, *surplus], on_disk)
    if not before.sprites:  # It is missing or damaged, so every sprite would seem to be added.
        return _lines(files)
    after = AtlasVersion(job.recipe, new, lambda path: new[path] or on_disk(path))
    return _lines([*sprite_changes(before, after), *files])


def _lines(pairs: Iterable[tuple[str, str]]) -> list[str]:
    return [f"{verb:8}{what}" for verb, what in pairs]
