"""Each atlas's latest result, and showing what is new in the terminal and the preview."""

import os
import time
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from packrat_tasks.bake.atlas_key import atlas_key
from packrat_tasks.bake.baked_files import stored_warnings, with_paths
from packrat_tasks.bake.result import BakeResult
from packrat_tasks.bake.scan import Scan
from packrat_tasks.base import console
from packrat_tasks.base.errors import Problem
from packrat_tasks.base.names import joined
from packrat_tasks.cache.records import Records
from packrat_tasks.cache.store import Cache
from packrat_tasks.model.art import Sources
from packrat_tasks.model.settings import AtlasId, Workspace, shown_names
from packrat_tasks.outputs.manifest import MANIFEST
from packrat_tasks.outputs.update import Outputs
from packrat_tasks.preview.state import (
    AtlasProblem,
    AtlasState,
    PreviewState,
    Snapshot,
)
from packrat_tasks.tasks.values import doit_path
from packrat_tasks.watch.unrecorded import unrecorded_outputs

Errors = list[tuple[AtlasId | None, Problem]]
"""Each error with its atlas, if it has one."""


class Change(NamedTuple):
    """What a run has changed. Paths are relative to doit's working folder."""

    atlases: list[str]
    sources: list[str]
    outputs: list[str]


class Results:
    """An error or a warning is printed once, however long it lasts."""

    def __init__(self, preview: PreviewState) -> None:
        self.latest: dict[AtlasId, BakeResult] = {}
        self.change = Change([], [], [])
        self._preview = preview
        self._states: dict[AtlasId, AtlasState] = {}
        self._warnings: dict[AtlasId | None, list[Problem]] = {}
        self._of_last_bake: dict[AtlasId, Sequence[Problem]] = {}  # its warnings
        self._warned_before: list[Problem] = []
        self._errors: Errors = []
        self._building = False
        self._wait_reason: Problem | None = None
        self._standby_reason: Problem | None = None

    def is_new(self, atlas: AtlasId, scan: Scan) -> bool:
        """Whether a scan shows something that doit has not yet been run on."""
        result = self.latest[atlas]
        last = result.scan
        if (scan.key, scan.watch_paths) != (last.key, last.watch_paths):
            return True
        if result.problems:
            return scan.reasons != last.reasons
        if scan.record is None:  # The cache was pruned or deleted, or cannot be written.
            return bool(scan.problems) or not _is_intact(result)
        return bool(scan.reasons) or scan.record != result.record

    # A run

    def begin_run(self) -> None:
        self.change, self._building = Change([], [], []), True
        self._warned_before = self._warnings.pop(None, [])
        self._publish()

    def keep_only(self, atlases: Collection[AtlasId]) -> None:
        for atlas in self.latest.keys() - set(atlases):
            for table in (self.latest, self._states, self._warnings, self._of_last_bake):
                table.pop(atlas, None)

    def add(self, result: BakeResult) -> None:
        job, atlas = result.job, result.job.id
        known, earlier = self._states.get(atlas), self.latest.get(atlas)
        self._update_warnings(atlas, result)
        self.latest[atlas] = result
        if _is_new_state(result, known, was_failing=bool(earlier and earlier.problems)):
            self._states[atlas] = _state_of(result)
            self._publish()
        elif result.problems and not (known or result.record) and (state := _unrecorded(result)):
            self._states[atlas] = state
            self._publish()
        if written := result.written or _written_by_others(known, self._states.get(atlas)):
            self.change.atlases.append(job.recipe.name)
            edited = (joined(job.workspace.root, path) for _, path in result.scan.edits)
            self.change.sources.extend(doit_path(job.workspace, path) for path in edited)
            self.add_changed_outputs(job.workspace, written)

    def add_warnings(self, warnings: Iterable[Problem]) -> None:
        for warning in warnings:
            self._warnings.setdefault(None, []).append(warning)
            if warning not in self._warned_before:
                console.warn([warning])

    def add_changed_outputs(self, workspace: Workspace, paths: Sequence[str]) -> None:
        self.change.outputs.extend(doit_path(workspace, path) for path in paths)

    # Why nothing is baked

    def set_wait_reason(self, reason: Problem | None) -> None:
        if reason != self._wait_reason:
            console.warn([reason] if reason else [])
            self._wait_reason = reason
            self._publish()

    def set_standby_reason(self, reason: Problem | None) -> None:
        console.warn([reason] if reason and reason != self._standby_reason else [])
        self._standby_reason = reason
        self._publish()

    # Errors

    def are_reported(self, errors: Errors) -> bool:
        return all(error in self._errors for error in errors)

    def report_errors(self, errors: Errors) -> None:
        """Make these the current errors. For the preview, only this ends a build."""
        old, new = ([problem for _, problem in listed] for listed in (self._errors, errors))
        console.complain(problem for problem in new if problem not in old)
        if old and not new:
            console.say("All is well again.")
        self._errors, self._building = list(errors), False
        self._publish()

    def _update_warnings(self, atlas: AtlasId, result: BakeResult) -> None:
        """A bake's warnings last until the next bake, even if another run made it."""
        earlier = self.latest.get(atlas)
        if result.outcome in ("baked", "restored"):
            self._of_last_bake[atlas] = result.warnings
        elif result.record and not (earlier and earlier.record == result.record):
            self._of_last_bake[atlas] = _stored_warnings(result)
        # A failed bake has itself warned of what is still wrong with the files edited since.
        edited = {path for _, path in result.scan.edits} if result.problems else set()
        lasting = (w for w in self._of_last_bake.get(atlas, ()) if w.file not in edited)
        before = self._warnings.get(atlas, [])
        self._warnings[atlas] = list(dict.fromkeys([*result.warnings, *lasting]))
        console.warn(warning for warning in self._warnings[atlas] if warning not in before)

    def _publish(self) -> None:
        names = shown_names(self.latest)

        def labelled(atlas: AtlasId | None, problem: Problem) -> AtlasProblem:
            return AtlasProblem(names.get(atlas) if atlas else None, problem)

        warnings = (labelled(atlas, w) for atlas, listed in self._warnings.items() for w in listed)
        pauses = (labelled(None, r) for r in (self._wait_reason, self._standby_reason) if r)
        self._preview.publish(
            Snapshot(
                {names[atlas]: state for atlas, state in self._states.items()},
                tuple(labelled(*error) for error in self._errors),
                tuple(dict.fromkeys([*pauses, *warnings])),
                self._building,
                self._standby_reason is not None,
            )
        )


def _is_new_state(result: BakeResult, known: AtlasState | None, *, was_failing: bool) -> bool:
    if result.record is None:
        return False
    if result.problems:  # Show its last good files, unless the preview already has some.
        return known is None and _all_present(result)
    if known is None or result.reasons or was_failing:
        return True
    return (known.job, known.files) != (result.job, result.record.files)


def _written_by_others(known: AtlasState | None, now: AtlasState | None) -> list[str]:
    """A second doit or `packrat repack` may have done the baking."""
    if known is None or now is None:
        return []
    return [path for path, content in now.files.items() if known.files.get(path) != content]


def _is_intact(result: BakeResult) -> bool:
    """Whether the outputs are still as this bake left them."""
    workspace, recipe = result.job
    files = result.record.files if result.record else {}
    with Cache(workspace) as cache:
        outputs = Outputs(workspace, recipe.name, cache)
        intact = not outputs.differing(files)
        outputs.hashes.save()
    return intact


def _all_present(result: BakeResult) -> bool:
    paths = result.record.files if result.record else ()
    return all(os.path.exists(joined(result.job.workspace.output, path)) for path in paths)


def _baked_sources(result: BakeResult) -> Sources:
    """What the outputs were made from. If the atlas fails now, that is its last good bake's art."""
    if result.record and result.record.key == result.scan.key:
        return result.scan.sources
    with Cache(result.job.workspace) as cache:
        return Records(cache, result.job.workspace).baked_from(result.job.recipe.name)


def _stored_warnings(result: BakeResult) -> list[Problem]:
    job, record = result.job, result.record
    assert record is not None
    with Cache(job.workspace) as cache:
        stored = stored_warnings(cache, record.key)
    about_art = with_paths(stored, job, _baked_sources(result)) if stored else []
    return [*about_art, *record.stats.problems(job.workspace.config)]


def _state_of(result: BakeResult) -> AtlasState:
    job, scan, record = result.job, result.scan, result.record
    assert record is not None
    sources = _baked_sources(result)
    described = record.key == scan.key or record.key == atlas_key(job, sources, scan.lock)
    state = AtlasState(
        job,
        record.files,
        record.stats,
        sources if described else None,
        scan.lock,
        result.outcome,
        result.reasons,
        scan.edits,
        result.seconds,
        time.time(),
    )
    if result.problems:  # None of what it set out to bake is in these files.
        return state._replace(reasons=(), edits=(), seconds=0.0, finished=_written_at(result))
    return state


def _unrecorded(result: BakeResult) -> AtlasState | None:
    if not (outputs := unrecorded_outputs(result.job)):
        return None
    return AtlasState(result.job, *outputs, None, None, "failed", (), (), 0.0, _written_at(result))


def _written_at(result: BakeResult) -> float:
    workspace, recipe = result.job
    try:
        return os.path.getmtime(joined(workspace.output, recipe.name + MANIFEST))
    except OSError:
        return time.time()
