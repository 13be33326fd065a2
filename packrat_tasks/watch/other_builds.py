"""What other runs have left in the output folders.

A manifest is written last, so one that lists exactly what its files hold marks a finished build,
whoever made it and with whatever cache. Anything else is damage.
"""

import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from packrat_tasks.bake.plan import Plan
from packrat_tasks.bake.products import restore
from packrat_tasks.bake.result import BakeResult
from packrat_tasks.bake.scan import LIBRARIES, Scan, as_recorded, scan_atlas
from packrat_tasks.base.names import folded, joined
from packrat_tasks.cache.keys import toolchain
from packrat_tasks.cache.records import Records
from packrat_tasks.cache.store import Cache
from packrat_tasks.model.settings import Job, Workspace
from packrat_tasks.outputs import manifest
from packrat_tasks.outputs.folder import Folder
from packrat_tasks.outputs.manifest import MANIFEST
from packrat_tasks.outputs.sweep import orphans
from packrat_tasks.outputs.update import Outputs
from packrat_tasks.outputs.writer import wait_for_writer
from packrat_tasks.watch.other_runs import Others
from packrat_tasks.watch.stamps import Stamps, changed_at

Files = Mapping[str, str]
"""The hashes that a manifest lists, by path."""


class Slot(NamedTuple):
    """The place of one atlas's outputs."""

    workspace: Workspace
    atlas: str

    @property
    def manifest(self) -> str:
        return Folder(self.workspace).full(self.atlas + MANIFEST)

    def listed(self) -> Files | None:
        found = Folder(self.workspace).read_manifest(self.atlas + MANIFEST)
        return {file.path: file.digest for file in found.files} if found else None

    def is_whole(self) -> bool:
        with Cache(self.workspace) as cache:
            outputs = Outputs(self.workspace, self.atlas, cache)
            found = outputs.folder.read_manifest(self.atlas + MANIFEST)
            if found is None or outputs.interrupted():
                return False
            files = (*found.files, manifest.as_output(found))
            return all(outputs.content(file.path) == file.digest for file in files)


def slot_of(job: Job) -> Slot:
    return Slot(job.workspace, job.recipe.name)


class Verdict(NamedTuple):
    finished: float = 0.0  # when another run last wrote, if the outputs are not the watcher's
    damaged: bool = False


class Builds:
    """The manifests as the watcher last wrote or judged them."""

    def __init__(self, others: Others) -> None:
        self.last_unnoted_write = 0.0  # by a run that left no note, such as `doit clean`
        self._others = others
        self.removed_by_runs: set[str] = set()  # real, folded paths; the observer adds to them
        self.foreign: set[Slot] = set()  # finished, but not as the watcher would have them
        self._known: dict[Slot, Files | None] = {}
        self._bakes: dict[Slot, Scan] = {}
        self._files: dict[Slot, Stamps] = {}

    def adopt(self, plans: Sequence[Plan]) -> None:
        """Take as given what lies where the watcher has not looked before."""
        workspaces = {plan.workspace for plan in plans}
        self._known = {s: files for s, files in self._known.items() if s.workspace in workspaces}
        seen = {slot.workspace for slot in self._known}
        for plan in plans:
            slots = _own_slots(plan) if plan.workspace in seen else _slots(plan)
            self._known |= {slot: slot.listed() for slot in slots if slot not in self._known}

    def looked(self, report: BakeResult) -> None:
        if report.record and not report.problems:
            slot, files = slot_of(report.job), report.record.files
            self._known[slot] = {p: files[p] for p in files if p != slot.atlas + MANIFEST}
            self._bakes[slot] = report.scan
            self._files.pop(slot, None)

    def removed(self, workspace: Workspace, paths: Collection[str]) -> None:
        for atlas in (path.removesuffix(MANIFEST) for path in paths if path.endswith(MANIFEST)):
            self._known.pop(Slot(workspace, atlas), None)

    def is_overtaken(self, slot: Slot) -> bool:
        return slot in self._known and slot.listed() != self._known[slot]

    def changed(self, plans: Sequence[Plan]) -> dict[Slot, Files | None]:
        """What the manifests list now, where that is new. Waits for a write that is under way."""
        for plan in plans:
            wait_for_writer(plan.workspace, plan.workspace.output)
        slots = {slot for plan in plans for slot in _slots(plan)} | self._known.keys()
        listed = {slot: slot.listed() for slot in slots}
        return {slot: files for slot, files in listed.items() if files != self._known.get(slot)}

    def judge(
        self,
        changed: Mapping[Slot, Files | None],
        plans: Sequence[Plan],
        is_checked_out: Callable[[float], bool],
    ) -> Verdict:
        """`is_checked_out` says whether git may have written a file of that time."""
        jobs = {slot_of(job): job for job in jobs_of(plans)}
        finished, damaged = 0.0, False
        for slot, files in changed.items():
            wait_for_writer(slot.workspace, slot.workspace.output)
            if files != slot.listed():
                continue  # It is judged at its next event.
            before, self._known[slot] = self._known.get(slot) or {}, files
            self._files.pop(slot, None)
            if not (slot.is_whole() if files is not None else self._was_removed(slot, before)):
                damaged = True
                continue
            # A writer's last act is to remove its lock from the folder.
            finished = max(finished, changed_at(slot.workspace.output))
            if changed_at(slot.manifest) > self._others.last.ended:
                self.last_unnoted_write = finished
            job = jobs.get(slot)
            if job if files is None else self._is_foreign(slot, files, job, is_checked_out):
                self.foreign.add(slot)
            else:
                self.foreign.discard(slot)
        return Verdict(finished if self.foreign else 0.0, damaged)

    def has_new_damage(self) -> bool:
        """Whether a file was edited or deleted since the last call, and its manifest was not."""
        harmed = False
        for slot, files in self._known.items():
            stamps = self._files.get(slot)
            if files is not None and (stamps is None or stamps.changes()):
                full = Folder(slot.workspace).full
                self._files[slot] = Stamps([slot.manifest, *map(full, files)])
                if stamps and not slot.is_whole():
                    wait_for_writer(slot.workspace, slot.workspace.output)
                    harmed |= not self.is_overtaken(slot)
        return harmed

    def _was_removed(self, slot: Slot, files: Files) -> bool:
        """Whether a run removed an atlas, rather than a hand."""
        path = folded(os.path.realpath(slot.manifest))
        seen = path in self.removed_by_runs
        self.removed_by_runs.discard(path)
        if any(os.path.lexists(Folder(slot.workspace).full(file)) for file in files):
            return False
        if self._others.last.began <= changed_at(slot.manifest) <= self._others.last.ended:
            return True
        with Cache(slot.workspace) as cache:  # A run forgets the record, and keeps the product.
            bake = self._bakes.get(slot)
            forgotten = Records(cache, slot.workspace).get(slot.atlas) is None
            return seen or (forgotten and (bake is None or cache.holds_all([bake.key])))

    def _is_foreign(
        self, slot: Slot, files: Files, job: Job | None, is_checked_out: Callable[[float], bool]
    ) -> bool:
        """Whether a finished build is one that the watcher would not have made."""
        with Cache(slot.workspace) as cache:
            records = Records(cache, slot.workspace)
            record = records.get(slot.atlas)
            if record and not files.items() <= record.files.items():
                record = None
            if record is None and is_checked_out(changed_at(slot.manifest)):
                return False
            if job is None:
                return True
            status = scan_atlas(job, cache)
            if self._has_generated_art(slot, status):
                return True
            if record is None:
                due = restore(cache, status.key, files.get)
                return due is None or files != {file.path: file.digest for file in due.files}
            ways = toolchain(LIBRARIES), as_recorded(job)
            used = [source.name for source in records.baked_from(slot.atlas)]
        looks = (status, self._bakes.get(slot, status))
        same_art = any(used == [source.name for source in each.sources] for each in looks)
        return (record.toolchain, record.settings) != ways or not same_art

    def _has_generated_art(self, slot: Slot, status: Scan) -> bool:
        """Whether the other run's tasks made other art than the watcher's had."""
        ours = self._bakes[slot].sources if slot in self._bakes else ()
        differing = {(s.path, s.digest) for s in ours} ^ {
            (s.path, s.digest) for s in status.sources
        }
        paths = (joined(slot.workspace.root, path) for path, _ in differing)
        return any(self._others.has_made(path, slot.manifest) for path in paths)


def jobs_of(plans: Sequence[Plan]) -> list[Job]:
    return [Job(plan.workspace, recipe) for plan in plans for recipe in plan.atlases]


def _own_slots(plan: Plan) -> Iterator[Slot]:
    return (Slot(plan.workspace, recipe.name) for recipe in plan.atlases)


def _slots(plan: Plan) -> list[Slot]:
    """Those that a run would write or sweep."""
    others = orphans(plan.workspace, plan.atlases)
    return [*_own_slots(plan), *(Slot(plan.workspace, atlas) for atlas in others)]
