"""The scan step: what an atlas's sources and outputs hold now, and why it is stale.

This is all that runs when nothing has changed, so it imports no imaging library.
"""

import json
import os
import time
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from packrat_tasks.errors import Problem
from packrat_tasks.model import Job, Settings, Source
from packrat_tasks.report import Report
from packrat_tasks.sources.discovery import find_art
from packrat_tasks.sources.files import hash_source, unreadable
from packrat_tasks.sources.rules import idle_rules, own_rules
from packrat_tasks.store.cache import Cache
from packrat_tasks.store.index import Index
from packrat_tasks.store.keys import step_key, toolchain
from packrat_tasks.store.outputs import Outputs
from packrat_tasks.store.records import Record, Records

_MOST_REASONS = 20


class Status(NamedTuple):
    """One look at an atlas. It is current if there is no reason to bake it."""

    key: str
    sources: list[Source]
    record: Record | None
    reasons: list[str]
    problems: list[Problem]
    warnings: list[Problem]
    hashed: set[str]
    seconds: float

    def report(self, atlas: str) -> Report:
        """The report as it stands before any baking."""
        report = Report(atlas)
        report.reasons, report.warnings = list(self.reasons), list(self.warnings)
        report.sources, report.hashed = len(self.sources), set(self.hashed)
        report.bands = self.record.bands if self.record else 0
        report.seconds = self.seconds
        return report


def look(job: Job, suspects: Sequence[str] = ()) -> Status:
    """Never raises: whatever is wrong with the sources is among the problems.

    The suspects are sources to hash again, whatever their timestamps say.
    """
    start = time.perf_counter()
    workspace, recipe = job
    art, problems, warnings = find_art(job)
    warnings += idle_rules(workspace.config, own_rules(recipe), (name for name, _ in art))
    with Cache(workspace) as cache:
        records = Records(cache, workspace)
        index = Index(cache, records.key("sources", recipe.name), workspace.root, hash_source)
        index.distrust(suspects)
        sources = []
        for name, path in art:
            try:
                sources.append(Source(name, path, index.digest(path)))
            except OSError as error:
                full_path = os.path.join(workspace.root, path)
                if os.path.lexists(full_path):  # Otherwise it was deleted just now.
                    problems.append(unreadable(path, full_path, error))
        index.save()

        contents = [(source.name, source.digest) for source in sources]
        key = step_key("atlas", recipe.name, recipe.settings, contents)
        record = records.get(recipe.name)
        reasons = [f"{problem.file}: {problem.cause}" for problem in problems]
        if record is None:
            reasons.append("not baked here yet")
        else:
            if record.key != key:
                before = records.baked_from(recipe.name)
                reasons += list(_edits(record, before, recipe.settings, sources)) or ["renamed art"]
            reasons += _damage(record, Outputs(workspace, recipe.name, cache))
    if not workspace.trust_cache:
        reasons.append("PACKRAT_NO_CACHE is set")
    if len(reasons) > _MOST_REASONS:
        reasons[_MOST_REASONS:] = [f"and {len(reasons) - _MOST_REASONS} more"]
    seconds = time.perf_counter() - start
    return Status(key, sources, record, reasons, problems, warnings, index.hashed, seconds)


def as_recorded(settings: Settings) -> dict[str, Any]:
    """The settings as they come back from a record."""
    return dict(json.loads(json.dumps(settings._asdict())))


def _edits(
    record: Record, before: dict[str, str], settings: Settings, sources: Sequence[Source]
) -> Iterator[str]:
    if record.toolchain != toolchain("atlas"):
        yield "Packrat or a library was upgraded"
    for name, value in as_recorded(settings).items():
        if record.settings.get(name, value) != value:
            yield f"changed setting {name}"
    now = {source.path: source.digest for source in sources}
    for path, content in now.items():
        if before.get(path) != content:
            yield f"{'changed' if path in before else 'added'} {path}"
    yield from (f"removed {path}" for path in before if path not in now)


def _damage(record: Record, outputs: Outputs) -> Iterator[str]:
    for path, due in record.files.items():
        if (content := outputs.content(path)) != due:
            yield f"{'edited' if content else 'missing'} output {path}"
    if outputs.interrupted():
        yield "the last write was interrupted"
    outputs.index.save()
