"""How the outputs and locks on disk differ from those that a bake would write."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from packrat_tasks.bake.builder import Builder
from packrat_tasks.bake.pipeline import BakeOptions, run_steps, until
from packrat_tasks.bake.scan import Scan
from packrat_tasks.base.errors import fail_on
from packrat_tasks.cache.keys import digest
from packrat_tasks.compare.machines import other_machines
from packrat_tasks.compare.sprites import AtlasVersion, sprite_changes
from packrat_tasks.model.atlas import BakedFiles
from packrat_tasks.model.settings import Job
from packrat_tasks.outputs import manifest
from packrat_tasks.outputs.folder import Folder, read_output
from packrat_tasks.outputs.layout_lock import lock_path
from packrat_tasks.pages.encode.gpu.mark import mark_of


class Differences(NamedTuple):
    lines: list[str]  # one for each file and each sprite that differs
    machines: Sequence[str] = ()  # the kinds that made the pages, if nothing else differs


def differences(builder: Builder, job: Job) -> Differences:
    """Changes only the cache."""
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
        return Differences(_lines(files))

    def on_disk(path: str) -> bytes:
        return read_output(folder.full(path))

    new = {file.path: file.data for file in baked.files}
    if baked.lock == scan.lock:
        old = [path for path in stale if held[path]] + surplus
        wanted = {file.path: file.data or b"" for file in due if file.path in stale}
        if machines := _other_machines(job, folder, old, wanted):
            return Differences(_lines(files), machines)
    before = AtlasVersion(job.recipe, [*new, *surplus], on_disk)
    if not before.sprites:  # It is missing or damaged, so every sprite would seem to be added.
        return Differences(_lines(files))
    after = AtlasVersion(job.recipe, new, lambda path: new[path] or on_disk(path))
    return Differences(_lines([*sprite_changes(before, after), *files]))


def _other_machines(
    job: Job, folder: Folder, old_paths: Sequence[str], new: Mapping[str, bytes]
) -> list[str]:
    """The old files must be as their manifest lists them, and so as they were baked."""
    own = job.recipe.name + manifest.MANIFEST
    if not (any(map(mark_of, new.values())) and (listed := manifest.read(folder.full(own)))):
        return []
    digests = {file.path: file.digest for file in listed.files}
    with suppress(OSError):
        old = {path: read_output(folder.full(path)) for path in old_paths if path != own}
        if all(digests.get(path) == digest(data) for path, data in old.items()):
            return sorted(other_machines(old, {p: data for p, data in new.items() if p != own}))
    return []


def _lines(pairs: Iterable[tuple[str, str]]) -> list[str]:
    return [f"{verb:8}{what}" for verb, what in pairs]
