"""The scan step: what an atlas's sources and outputs hold now, and why it is stale.

This is all that runs when nothing has changed, so it imports no imaging library.
"""

import json
import time
from collections.abc import Collection, Iterator, Sequence
from itertools import repeat
from typing import Any, Literal, NamedTuple

from packrat_tasks import layout
from packrat_tasks.base.errors import PackratError, Problem
from packrat_tasks.base.names import joined
from packrat_tasks.cache.file_hashes import FileHashes
from packrat_tasks.cache.keys import digest, step_key, toolchain
from packrat_tasks.cache.records import Record, Records
from packrat_tasks.cache.store import Cache
from packrat_tasks.exporters import by_content, inputs
from packrat_tasks.model.art import Source
from packrat_tasks.model.settings import Job, Rule, Settings
from packrat_tasks.outputs import layout_lock
from packrat_tasks.outputs.folder import Folder, OutputFiles
from packrat_tasks.pages.encode import ENCODERS
from packrat_tasks.sources.decode.types import SOURCE_TYPES
from packrat_tasks.sources.find.discovery import find_art
from packrat_tasks.sources.find.files import PAGE_PREFIX, hash_source, still_exists, unreadable
from packrat_tasks.sources.rules.matching import own_rules, unused_rules

_MOST_REASONS = 20
_RULES = "sprite digest"  # what a record holds in place of the `sprite` setting
_USED = [t.libraries for t in SOURCE_TYPES] + [e.libraries for e in ENCODERS.values()]
LIBRARIES = tuple(sorted(set(layout.LIBRARIES).union(*_USED)))  # all that shape any output

_last_rules: tuple[Sequence[Rule], str] = ((), "")  # with their digest


class Edit(NamedTuple):
    verb: Literal["added", "changed", "removed"]
    path: str


class Scan(NamedTuple):
    """An atlas at one moment. It is current if there is no reason to bake it."""

    sources: list[Source]
    lock: str | None  # the text of the layout lock
    key: str = ""  # of its finished files in the cache
    record: Record | None = None  # of the last bake
    edits: Sequence[Edit] = ()  # since then
    reasons: Sequence[str] = ()
    problems: Sequence[Problem] = ()
    watch_paths: Collection[str] = ()  # the files and folders in which a change could matter
    hashed: frozenset[str] = frozenset()  # the sources that had to be read
    seconds: float = 0.0


def scan_atlas(job: Job, cache: Cache, changed: Sequence[str] = ()) -> Scan:
    """Never raises: whatever is wrong with the sources is among the problems.

    The `changed` sources are hashed again, whatever their timestamps say.
    """
    start = time.perf_counter()
    workspace, recipe = job
    # The record is read first, so that a build which saw newer art is sure to have changed it.
    records = Records(cache, workspace)
    record = records.get(recipe.name)
    art, problems, watch_paths = find_art(job)
    if not (problems or recipe.allow_empty):
        problems += unused_rules(workspace.config, own_rules(recipe), (name for name, _ in art))
    problems += _input_problems(job)
    lock = _layout_lock(job, watch_paths, problems)
    hashes = FileHashes(cache, records.key("sources", recipe.name), workspace.root, hash_source)
    hashes.distrust(changed)
    sources = _hashed(art, hashes, workspace.root, problems)
    if PAGE_PREFIX in "".join([source.digest for source in sources]):
        sources = _without_pages(sources, job, problems)
    key = atlas_key(job, sources, lock)

    edits: list[Edit] = []
    reasons = [f"{problem.file}: {problem.cause}" for problem in problems]
    if record is None:
        reasons.append("first build")
    else:
        if record.key != key:
            edits = list(_edits(records.baked_from(recipe.name), sources))
            reasons += _causes(record, recipe.settings, edits, lock)
        if not (reasons or _owner(job).items() <= record.settings.items()):
            reasons.append("the project has moved")
        reasons += _damage(record, OutputFiles(workspace, recipe.name, cache))
    if not workspace.trust_cache:
        reasons.append("PACKRAT_NO_CACHE is set")
    if len(reasons) > _MOST_REASONS:
        reasons[_MOST_REASONS:] = [f"and {len(reasons) - _MOST_REASONS} more"]
    hashed, seconds = frozenset(hashes.hashed), time.perf_counter() - start
    return Scan(sources, lock, key, record, edits, reasons, problems, watch_paths, hashed, seconds)


def atlas_key(job: Job, sources: Sequence[Source], lock: str | None) -> str:
    contents = digest("\0".join([name + content for name, _, content in sources]).encode())
    name, settings = job.recipe.name, job.recipe.settings
    others, rules = by_content(settings)._replace(sprite=()), _rules_digest(settings.sprite)
    return step_key("atlas", LIBRARIES, name, others, rules, contents, lock_digest(lock))


def _rules_digest(rules: Sequence[Rule]) -> str:
    """Many atlases may share hundreds of rules, so the last answer is kept."""
    global _last_rules
    known, found = _last_rules
    if rules is not known:
        found = digest(json.dumps(rules).encode()) if rules else ""
        _last_rules = rules, found
    return found


def lock_digest(lock: str | None) -> str | None:
    return None if lock is None else digest(lock.encode())


def as_recorded(job: Job) -> dict[str, Any]:
    """The settings that a record holds: the atlas's, and what its manifest says of the project."""
    return _in_brief(job.recipe.settings) | _owner(job)


def _in_brief(settings: Settings) -> dict[str, Any]:
    """The plain settings, with only a digest of the rules, as every scan loads the record."""
    plain = plain_settings(settings._replace(sprite=()))
    rules = _RULES, _rules_digest(settings.sprite)
    return dict(rules if item[0] == "sprite" else item for item in plain.items())


def plain_settings(settings: Settings) -> dict[str, Any]:
    """The settings as they come back from JSON."""
    return dict(json.loads(json.dumps(by_content(settings)._asdict())))


def _owner(job: Job) -> dict[str, Any]:
    """This is in no key, as no page or descriptor depends on it."""
    return {"project": job.workspace.project, "owner": job.workspace.owner}


def _input_problems(job: Job) -> list[Problem]:
    used = inputs(job.recipe.settings)
    if used and job.recipe.after:
        from packrat_tasks.config.templates import overtaken

        if problems := list(overtaken(job)):
            return problems
    return [item.problem for item in used if item.problem]


def _layout_lock(job: Job, watch_paths: set[str], problems: list[Problem]) -> str | None:
    if job.recipe.settings.stable:
        watch_paths.add(layout_lock.lock_path(job))
    try:
        return layout_lock.load(job)
    except PackratError as error:
        problems += error.problems
        return None


def _hashed(
    art: Sequence[tuple[str, str]], hashes: FileHashes, root: str, problems: list[Problem]
) -> list[Source]:
    paths = [path for _, path in art]
    if digests := hashes.unchanged(paths):
        fields = zip([name for name, _ in art], paths, digests, strict=True)
        return list(map(tuple.__new__, repeat(Source), fields))  # `Source._make` is much slower.
    sources = []
    for name, path in art:
        try:
            sources.append(Source(name, path, hashes.digest(path)))
        except OSError as error:
            full_path = joined(root, path)
            if still_exists(full_path):  # Otherwise it was deleted just now.
                problems.append(unreadable(path, full_path, error))
    hashes.save()
    return sources


def _without_pages(sources: list[Source], job: Job, problems: list[Problem]) -> list[Source]:
    """`hash_source` puts PAGE_PREFIX before the hash of a page that Packrat baked.

    Such a page is left out unless `sources` names it. A copy outside the output folder is an error.
    """
    workspace, recipe = job
    listed = () if recipe.match else recipe.sources
    pages = {s.path for s in sources if s.digest.startswith(PAGE_PREFIX) and s.path not in listed}
    art = [
        s._replace(digest=s.digest.removeprefix(PAGE_PREFIX))
        for s in sources
        if s.path not in pages
    ]
    strays = pages - Folder(workspace).sources_inside(pages).keys() if art else pages
    fix = "Delete or `exclude` it, or list the file itself in `sources`"
    problems += (Problem(path, "this is a page that Packrat baked", fix) for path in sorted(strays))
    return art


def _causes(record: Record, settings: Settings, edits: list[Edit], lock: str | None) -> list[str]:
    """Why an atlas's key is not that of its record."""
    causes = [*_changed_settings(record, settings), *map(" ".join, edits)]
    if record.lock != lock_digest(lock):
        causes.append("changed layout lock")
    return causes or ["its sources have other names"]


def _changed_settings(record: Record, settings: Settings) -> Iterator[str]:
    if record.toolchain != toolchain(LIBRARIES):
        yield "Packrat or a library was upgraded"
    for name, value in _in_brief(settings).items():
        if record.settings.get(name, value) != value:
            edited = _new_inputs(record, settings) if name == "formats" else []
            yield from edited or [f"changed setting {'sprite' if name == _RULES else name}"]


def _new_inputs(record: Record, settings: Settings) -> list[str]:
    """The templates and plugins that differ, if the atlas has the formats that it had."""
    earlier = record.settings["formats"]
    if [name for name, *_ in earlier] != [choice.name for choice in settings.formats]:
        return []
    known = [value for *_, options in earlier for value in options.values()]
    return [f"changed {i.kind} {i.name}" for i in inputs(settings) if i.digest not in known]


def _edits(earlier: Sequence[Source], sources: Sequence[Source]) -> Iterator[Edit]:
    before = {source.path: source.digest for source in earlier}
    now = {source.path: source.digest for source in sources}
    for path, content in now.items():
        if before.get(path) != content:
            yield Edit("changed" if path in before else "added", path)
    yield from (Edit("removed", path) for path in before if path not in now)


def _damage(record: Record, outputs: OutputFiles) -> Iterator[str]:
    for path, due in record.files.items():
        if (content := outputs.content(path)) != due:
            yield f"{'edited' if content else 'missing'} output {path}"
    if outputs.interrupted():
        yield "the last write was interrupted"
    outputs.hashes.save()
