"""Classifying the changes that others make to the output folders.

A manifest is written last, so one that matches its files marks a finished build, whoever made it
and with whatever cache. A finished build is *foreign* if the watcher would have made another. Any
other change is damage.
"""

import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from packrat_tasks.bake.atlas_key import LIBRARIES, as_recorded
from packrat_tasks.bake.baked_files import restore
from packrat_tasks.bake.plan import Plan
from packrat_tasks.bake.result import BakeResult
from packrat_tasks.bake.scan import Scan, scan_atlas
from packrat_tasks.base.names import folded, joined
from packrat_tasks.cache.keys import toolchain
from packrat_tasks.cache.records import Records
from packrat_tasks.cache.store import Cache
from packrat_tasks.model.settings import Job, Workspace
from packrat_tasks.outputs import manifest
from packrat_tasks.outputs.folder import Folder
from packrat_tasks.outputs.manifest import MANIFEST
from packrat_tasks.outputs.orphans import orphans
from packrat_tasks.outputs.update import Outputs
from packrat_tasks.outputs.writer import wait_for_writer
from packrat_tasks.watch.other_runs import OtherRuns
from packrat_tasks.watch.stamps import Stamps, changed_at

Files = Mapping[str, str]
"""The hashes that a manifest lists, by path."""


class AtlasOutputs(NamedTuple):
    """The files that one atlas has in the output folder."""

    workspace: Workspace
    name: str

    @property
    def manifest(self) -> str:
        return Folder(self.workspace).full(self.name + MANIFEST)

    def listed(self) -> Files | None:
        found = Folder(self.workspace).read_manifest(self.name + MANIFEST)
        return {file.path: file.digest for file in found.files} if found else None

    def is_complete(self) -> bool:
        """Whether the last write finished, and the files still match their manifest."""
        with Cache(self.workspace) as cache:
            disk = Outputs(self.workspace, self.name, cache)
            found = disk.folder.read_manifest(self.name + MANIFEST)
            if found is None or disk.interrupted():
                return False
            files = (*found.files, manifest.as_output(found))
            return all(disk.content(file.path) == file.digest for file in files)


def outputs_of(job: Job) -> AtlasOutputs:
    return AtlasOutputs(job.workspace, job.recipe.name)


class OutputChanges(NamedTuple):
    foreign_at: float = 0.0  # when another run last wrote, or 0 if no build is foreign
    damaged: bool = False


class OtherBuilds:
    """Remembers each manifest as the watcher last wrote or classified it."""

    def __init__(self, other_runs: OtherRuns) -> None:
        self.last_unrecorded_write = 0.0  # by a run with no record, such as `doit clean`
        self._other_runs = other_runs
        self.removed_by_runs: set[str] = set()  # real, folded paths; the observer adds to them
        self.foreign: set[AtlasOutputs] = set()
        self._known: dict[AtlasOutputs, Files | None] = {}
        self._own_scans: dict[AtlasOutputs, Scan] = {}
        self._stamps: dict[AtlasOutputs, Stamps] = {}

    def adopt(self, plans: Sequence[Plan]) -> None:
        """Take the current manifests as the baseline for atlases that are new to the watcher."""
        workspaces = {plan.workspace for plan in plans}
        self._known = {a: files for a, files in self._known.items() if a.workspace in workspaces}
        seen = {atlas.workspace for atlas in self._known}
        for plan in plans:
            atlases = _planned_outputs(plan) if plan.workspace in seen else _all_outputs(plan)
            self._known |= {atlas: atlas.listed() for atlas in atlases if atlas not in self._known}

    def add_own(self, result: BakeResult) -> None:
        if result.record and not result.problems:
            atlas, files = outputs_of(result.job), result.record.files
            self._known[atlas] = {p: files[p] for p in files if p != atlas.name + MANIFEST}
            self._own_scans[atlas] = result.scan
            self._stamps.pop(atlas, None)

    def forget(self, workspace: Workspace, paths: Collection[str]) -> None:
        for name in (path.removesuffix(MANIFEST) for path in paths if path.endswith(MANIFEST)):
            self._known.pop(AtlasOutputs(workspace, name), None)

    def was_overwritten(self, atlas: AtlasOutputs) -> bool:
        return atlas in self._known and atlas.listed() != self._known[atlas]

    def changed(self, plans: Sequence[Plan]) -> dict[AtlasOutputs, Files | None]:
        """What each changed manifest lists now. Waits for any write in progress."""
        for plan in plans:
            wait_for_writer(plan.workspace, plan.workspace.output)
        atlases = {atlas for plan in plans for atlas in _all_outputs(plan)} | self._known.keys()
        listed = {atlas: atlas.listed() for atlas in atlases}
        return {atlas: files for atlas, files in listed.items() if files != self._known.get(atlas)}

    def classify(
        self,
        changed: Mapping[AtlasOutputs, Files | None],
        plans: Sequence[Plan],
        by_git: Callable[[float], bool],
    ) -> OutputChanges:
        """Update `foreign`. `by_git` says if git may have written a file at that time."""
        planned = (Job(plan.workspace, recipe) for plan in plans for recipe in plan.atlases)
        jobs = {outputs_of(job): job for job in planned}
        foreign_at, damaged = 0.0, False
        for atlas, files in changed.items():
            wait_for_writer(atlas.workspace, atlas.workspace.output)
            if files != atlas.listed():
                continue  # It changed again, so its next event will bring it here.
            before, self._known[atlas] = self._known.get(atlas) or {}, files
            self._stamps.pop(atlas, None)
            if not (atlas.is_complete() if files is not None else self._was_removed(atlas, before)):
                damaged = True
                continue
            # A writer's last act is to remove its lock from the folder.
            foreign_at = max(foreign_at, changed_at(atlas.workspace.output))
            if changed_at(atlas.manifest) > self._other_runs.last.ended:
                self.last_unrecorded_write = foreign_at
            job = jobs.get(atlas)
            if files is None:  # The watcher would remove only an atlas that has left the config.
                is_foreign = job is not None
            else:
                is_foreign = self._is_foreign(atlas, files, job, by_git)
            if is_foreign:
                self.foreign.add(atlas)
            else:
                self.foreign.discard(atlas)
        return OutputChanges(foreign_at if self.foreign else 0.0, damaged)

    def has_new_damage(self) -> bool:
        """Whether a file was edited or deleted since the last call, and its manifest was not."""
        damaged = False
        for atlas, files in self._known.items():
            stamps = self._stamps.get(atlas)
            if files is not None and (stamps is None or stamps.changes()):
                full = Folder(atlas.workspace).full
                self._stamps[atlas] = Stamps([atlas.manifest, *map(full, files)])
                if stamps and not atlas.is_complete():
                    wait_for_writer(atlas.workspace, atlas.workspace.output)
                    damaged |= not self.was_overwritten(atlas)
        return damaged

    def _was_removed(self, atlas: AtlasOutputs, files: Files) -> bool:
        """Whether a run removed an atlas, as opposed to someone deleting its files."""
        path = folded(os.path.realpath(atlas.manifest))
        seen = path in self.removed_by_runs
        self.removed_by_runs.discard(path)
        if any(os.path.lexists(Folder(atlas.workspace).full(file)) for file in files):
            return False
        last_run = self._other_runs.last
        if last_run.began <= changed_at(atlas.manifest) <= last_run.ended:
            return True
        # A run deletes the atlas's record, but leaves its files in the cache.
        with Cache(atlas.workspace) as cache:
            own_scan = self._own_scans.get(atlas)
            forgotten = Records(cache, atlas.workspace).get(atlas.name) is None
            return seen or (forgotten and (own_scan is None or cache.holds_all([own_scan.key])))

    def _is_foreign(
        self, atlas: AtlasOutputs, files: Files, job: Job | None, by_git: Callable[[float], bool]
    ) -> bool:
        """Whether a finished build is one that the watcher would not have made."""
        with Cache(atlas.workspace) as cache:
            records = Records(cache, atlas.workspace)
            record = records.get(atlas.name)
            if record and not files.items() <= record.files.items():
                record = None
            if record is None and by_git(changed_at(atlas.manifest)):
                return False
            if job is None:
                return True
            scan = scan_atlas(job, cache)
            if self._has_generated_art(atlas, scan):
                return True
            if record is None:
                expected = restore(cache, scan.key, files.get)
                return expected is None or files != {f.path: f.digest for f in expected.files}
            made_with = toolchain(LIBRARIES), as_recorded(job)
            used = records.baked_from(atlas.name).names
        scans = (scan, self._own_scans.get(atlas, scan))
        same_art = any(used == each.sources.names for each in scans)
        return (record.toolchain, record.settings) != made_with or not same_art

    def _has_generated_art(self, atlas: AtlasOutputs, scan: Scan) -> bool:
        """Whether the other run's tasks generated different art from the watcher's."""
        ours = self._own_scans[atlas].sources if atlas in self._own_scans else ()
        differing = {(s.path, s.digest) for s in ours} ^ {(s.path, s.digest) for s in scan.sources}
        paths = (joined(atlas.workspace.root, path) for path, _ in differing)
        return any(self._other_runs.has_generated(path, atlas.manifest) for path in paths)


def _planned_outputs(plan: Plan) -> Iterator[AtlasOutputs]:
    return (AtlasOutputs(plan.workspace, recipe.name) for recipe in plan.atlases)


def _all_outputs(plan: Plan) -> list[AtlasOutputs]:
    """Those that a run would write or remove."""
    former = orphans(plan.workspace, plan.atlases)
    return [*_planned_outputs(plan), *(AtlasOutputs(plan.workspace, name) for name in former)]
