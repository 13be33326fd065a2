"""The scan step: what an atlas's sources and outputs hold now, and why it is stale.

This is all that runs when nothing has changed, so it imports no imaging library.
"""

import time
from collections.abc import Collection, Iterator, Sequence
from itertools import compress
from operator import ne
from typing import Literal, NamedTuple

from packrat_tasks.bake.atlas_key import LIBRARIES, as_recorded, atlas_key, lock_digest, owner_of
from packrat_tasks.base.errors import PackratError, Problem
from packrat_tasks.cache.keys import toolchain
from packrat_tasks.cache.records import Record, Records
from packrat_tasks.cache.store import Cache
from packrat_tasks.exporters import inputs
from packrat_tasks.model.art import Sources
from packrat_tasks.model.settings import Job, Settings
from packrat_tasks.outputs import layout_lock
from packrat_tasks.outputs.folder import OutputFiles
from packrat_tasks.sources.decode.extras import extras_key
from packrat_tasks.sources.hashing import Found, find_and_hash

_MOST_REASONS = 20


class Edit(NamedTuple):
    verb: Literal["added", "changed", "removed"]
    path: str


class Scan(NamedTuple):
    """An atlas at one moment. It is current if there is no reason to bake it."""

    sources: Sources
    lock: str | None  # the text of the layout lock
    key: str = ""  # of its finished files in the cache
    record: Record | None = None  # of the last bake
    edits: Sequence[Edit] = ()  # since then
    damaged: Collection[str] = ()  # the record's files that are edited or missing
    reasons: Sequence[str] = ()
    problems: Sequence[Problem] = ()
    watch_paths: Collection[str] = ()  # the files and folders in which a change could matter
    hashed: frozenset[str] = frozenset()  # the sources that had to be read
    is_partial: bool = False  # whether the rest were taken from an earlier scan
    seconds: float = 0.0


def scan_atlas(
    job: Job, cache: Cache, changed: Collection[str] = (), earlier: Scan | None = None
) -> Scan:
    """Never raises: whatever is wrong with the sources is among the problems.

    The `changed` sources are hashed again, whatever their timestamps say. Given an `earlier` scan,
    the caller vouches that nothing else has happened to the art since then.
    """
    start = time.perf_counter()
    workspace, recipe = job
    # The record is read first, so that a build which saw newer art is sure to have changed it.
    records = Records(cache, workspace)
    record = records.get(recipe.name)
    known = (
        Found(earlier.sources, earlier.watch_paths) if earlier and not earlier.problems else None
    )
    found = find_and_hash(job, cache, changed, known)
    sources, watch_paths = found.sources, found.watch_paths
    problems = [*found.problems, *_input_problems(job)]
    lock = _layout_lock(job, problems)
    if recipe.settings.stable:
        watch_paths = {*watch_paths, layout_lock.lock_path(job)}
    key = atlas_key(job, sources, lock)

    edits: list[Edit] = []
    damaged: dict[str, str] = {}
    reasons = [f"{problem.file}: {problem.cause}" for problem in problems]
    if record is None:
        reasons.append("first build")
    else:
        if record.key != key:
            is_earlier = earlier and earlier.key == record.key
            before = earlier.sources if earlier and is_earlier else records.baked_from(recipe.name)
            edits = list(_edits(before, sources))
            reasons += _causes(record, job, sources, edits, lock)
        if not (reasons or owner_of(job).items() <= record.settings.items()):
            reasons.append("the project has moved")
        outputs = OutputFiles(workspace, recipe.name, cache)
        damaged = outputs.differing(record.files)
        outputs.hashes.save()
        reasons += (f"{'edited' if now else 'missing'} output {p}" for p, now in damaged.items())
        if outputs.interrupted():
            reasons.append("the last write was interrupted")
    if not workspace.trust_cache:
        reasons.append("PACKRAT_NO_CACHE is set")
    if len(reasons) > _MOST_REASONS:
        reasons[_MOST_REASONS:] = [f"and {len(reasons) - _MOST_REASONS} more"]
    scan = Scan(sources, lock, key, record, edits, damaged, reasons, problems, watch_paths)
    seconds = time.perf_counter() - start
    return scan._replace(hashed=found.hashed, is_partial=found.is_partial, seconds=seconds)


def _input_problems(job: Job) -> list[Problem]:
    used = inputs(job.recipe.settings)
    if used and job.recipe.after:
        from packrat_tasks.config.templates import overtaken

        if problems := list(overtaken(job)):
            return problems
    return [item.problem for item in used if item.problem]


def _layout_lock(job: Job, problems: list[Problem]) -> str | None:
    try:
        return layout_lock.load(job)
    except PackratError as error:
        problems += error.problems
        return None


def _causes(
    record: Record, job: Job, sources: Sources, edits: list[Edit], lock: str | None
) -> list[str]:
    """Why an atlas's key is not that of its record."""
    causes = [*_changed_settings(record, job), *map(" ".join, edits)]
    if record.lock != lock_digest(lock):
        causes.append("changed layout lock")
    or_extra = ", or an extra has changed" if extras_key(sources.paths) else ""
    return causes or [f"its sources have other names{or_extra}"]


def _changed_settings(record: Record, job: Job) -> Iterator[str]:
    if record.toolchain != toolchain(LIBRARIES):
        yield "Packrat or a library was upgraded"
    for name, value in as_recorded(job).items():
        if name in Settings._fields and record.settings.get(name, value) != value:
            edited = _new_inputs(record, job.recipe.settings) if name == "formats" else []
            yield from edited or [f"changed setting {name}"]
        elif name == "encoders":
            earlier = record.settings.get(name, {})
            changed = (image for image in value if earlier.get(image, value[image]) != value[image])
            yield from (f"another encoder or kind of machine for {image}" for image in changed)


def _new_inputs(record: Record, settings: Settings) -> list[str]:
    """The templates and plugins that differ, if the atlas has the formats that it had."""
    earlier = record.settings["formats"]
    if [name for name, *_ in earlier] != [choice.name for choice in settings.formats]:
        return []
    known = [value for *_, options in earlier for value in options.values()]
    return [f"changed {i.kind} {i.name}" for i in inputs(settings) if i.digest not in known]


def _edits(earlier: Sources, sources: Sources) -> Iterator[Edit]:
    if earlier.paths == sources.paths:
        changed = compress(sources.paths, map(ne, earlier.digests, sources.digests))
        yield from (Edit("changed", path) for path in dict.fromkeys(changed))
        return
    before, now = (dict(zip(s.paths, s.digests, strict=True)) for s in (earlier, sources))
    for path, content in now.items():
        if before.get(path) != content:
            yield Edit("changed" if path in before else "added", path)
    yield from (Edit("removed", path) for path in before if path not in now)
