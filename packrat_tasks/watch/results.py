"""What the loop has learnt of each atlas, and telling the terminal and the board what is new."""

import os
import time
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from packrat_tasks.bake.result import BakeResult
from packrat_tasks.bake.scan import Scan, atlas_key
from packrat_tasks.base import console
from packrat_tasks.base.errors import Problem
from packrat_tasks.base.names import joined
from packrat_tasks.cache.records import Records
from packrat_tasks.cache.store import Cache
from packrat_tasks.model.settings import AtlasId, Workspace
from packrat_tasks.outputs.update import Outputs
from packrat_tasks.preview.state import (
    AtlasProblem,
    AtlasState,
    PreviewState,
    Snapshot,
    shown_names,
)
from packrat_tasks.tasks.values import doit_path


class Change(NamedTuple):
    """What some runs have changed. Paths count from doit's working folder."""

    atlases: list[str]
    sources: list[str]
    outputs: list[str]


class Results:
    """The listener of each run. An error or a warning is printed once, however long it lasts."""

    def __init__(self, state: PreviewState) -> None:
        self.reports: dict[AtlasId, BakeResult] = {}
        self.change = Change([], [], [])
        self._state = state
        self._baked: dict[AtlasId, AtlasState] = {}
        self._warnings: dict[AtlasId | None, list[Problem]] = {}
        self._warned_before: list[Problem] = []
        self._errors: list[tuple[AtlasId | None, Problem]] = []
        self._building = False
        self._wait: Problem | None = None
        self._standby: Problem | None = None

    def is_news(self, status: Scan, atlas: AtlasId) -> bool:
        """Whether a look shows something that doit has not yet been run on."""
        report = self.reports[atlas]
        last = report.scan
        if (status.key, status.places) != (last.key, last.places):
            return True
        if report.problems:
            return status.reasons != last.reasons
        if status.record is None:  # The cache was pruned or deleted, or cannot be written.
            return bool(status.problems) or not _is_intact(report)
        return bool(status.reasons) or status.record != report.record

    # A run

    def begin(self) -> None:
        self.change, self._building = Change([], [], []), True
        self._warned_before = self._warnings.pop(None, [])
        self._post()

    def keep_only(self, atlases: Collection[AtlasId]) -> None:
        for atlas in self.reports.keys() - set(atlases):
            for table in (self.reports, self._baked, self._warnings):
                table.pop(atlas, None)

    def looked(self, report: BakeResult) -> None:
        job, atlas = report.job, report.job.id
        known, earlier = self._baked.get(atlas), self.reports.get(atlas)
        self._note_warnings(atlas, report)
        self.reports[atlas] = report
        if _is_new_state(report, known, was_failing=bool(earlier and earlier.problems)):
            self._baked[atlas] = _as_baked(report)
            self._post()
        if written := report.written or _written_by_others(known, self._baked.get(atlas)):
            self.change.atlases.append(job.recipe.name)
            edited = (joined(job.workspace.root, path) for _, path in report.scan.edits)
            self.change.sources.extend(doit_path(job.workspace, path) for path in edited)
            self.removed(job.workspace, written)

    def warned(self, warnings: Iterable[Problem]) -> None:
        for warning in warnings:
            self._warnings.setdefault(None, []).append(warning)
            if warning not in self._warned_before:
                console.warn([warning])

    def removed(self, workspace: Workspace, paths: Sequence[str]) -> None:
        self.change.outputs.extend(doit_path(workspace, path) for path in paths)

    # Why nothing is baked

    def wait_for(self, reason: Problem | None) -> None:
        console.warn([reason] if reason and reason != self._wait else [])
        if reason != self._wait:
            self._wait = reason
            self._post()

    def stand_by(self, reason: Problem | None) -> None:
        console.warn([reason] if reason and reason != self._standby else [])
        self._standby = reason
        self._post()

    # Errors

    def is_told(self, errors: Sequence[tuple[AtlasId | None, Problem]]) -> bool:
        return all(error in self._errors for error in errors)

    def tell(self, errors: Sequence[tuple[AtlasId | None, Problem]]) -> None:
        """Make these the standing errors. Only this ends a build, as far as the board knows."""
        old, new = ([problem for _, problem in listed] for listed in (self._errors, errors))
        console.complain(problem for problem in new if problem not in old)
        if old and not new:
            console.say("All is well again.")
        self._errors, self._building = list(errors), False
        self._post()

    def _note_warnings(self, atlas: AtlasId, report: BakeResult) -> None:
        """A bake's warnings stand until the next bake."""
        before = self._warnings.get(atlas, [])
        console.warn(warning for warning in report.warnings if warning not in before)
        self._warnings[atlas] = list(report.warnings)
        if report.outcome not in ("baked", "restored"):
            self._warnings[atlas] = list(dict.fromkeys([*report.warnings, *before]))

    def _post(self) -> None:
        names = shown_names(self.reports)

        def fault(atlas: AtlasId | None, problem: Problem) -> AtlasProblem:
            return AtlasProblem(names.get(atlas) if atlas else None, problem)

        warnings = (fault(atlas, w) for atlas, listed in self._warnings.items() for w in listed)
        pauses = (AtlasProblem(None, reason) for reason in (self._wait, self._standby) if reason)
        self._state.publish(
            Snapshot(
                {names[atlas]: baked for atlas, baked in self._baked.items()},
                tuple(fault(*error) for error in self._errors),
                tuple(dict.fromkeys([*pauses, *warnings])),
                self._building,
                self._standby is not None,
            )
        )


def _is_new_state(report: BakeResult, known: AtlasState | None, *, was_failing: bool) -> bool:
    if report.record is None:
        return False
    if report.problems:  # Its last good files are worth showing, if nothing better is known.
        return known is None and _all_present(report)
    if known is None or report.reasons or was_failing:
        return True
    return (known.job, known.files) != (report.job, report.record.files)


def _written_by_others(known: AtlasState | None, now: AtlasState | None) -> list[str]:
    """A second doit or `packrat repack` may have done the baking."""
    if known is None or now is None:
        return []
    return [path for path, content in now.files.items() if known.files.get(path) != content]


def _is_intact(report: BakeResult) -> bool:
    """Whether the outputs still hold what this report left in them."""
    workspace, recipe = report.job
    files = report.record.files if report.record else {}
    with Cache(workspace) as cache:
        outputs = Outputs(workspace, recipe.name, cache)
        intact = all(outputs.content(path) == content for path, content in files.items())
        outputs.hashes.save()
    return intact


def _all_present(report: BakeResult) -> bool:
    paths = report.record.files if report.record else ()
    return all(os.path.exists(joined(report.job.workspace.output, path)) for path in paths)


def _as_baked(report: BakeResult) -> AtlasState:
    job, status, record = report.job, report.scan, report.record
    assert record is not None
    sources = status.sources
    if record.key != status.key:  # It fails now, so these are the files of its last good bake.
        with Cache(job.workspace) as cache:
            sources = Records(cache, job.workspace).baked_from(job.recipe.name)
    described = record.key == status.key or record.key == atlas_key(job, sources, status.lock)
    return AtlasState(
        job,
        record.files,
        record.stats,
        sources if described else None,
        status.lock,
        report.outcome,
        report.reasons,
        status.edits,
        report.seconds,
        time.time(),
    )
