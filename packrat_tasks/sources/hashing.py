"""An atlas's sources, each with the hash of its content."""

import os
from collections.abc import Collection, Sequence
from typing import NamedTuple

from packrat_tasks.base.errors import Problem
from packrat_tasks.base.names import joined
from packrat_tasks.cache.file_hashes import FileHashes
from packrat_tasks.cache.records import Records
from packrat_tasks.cache.store import Cache
from packrat_tasks.model.art import Sources
from packrat_tasks.model.settings import Job
from packrat_tasks.outputs.among_art import outputs_near
from packrat_tasks.outputs.folder import Folder
from packrat_tasks.sources.decode.types import is_svg
from packrat_tasks.sources.find.discovery import find_art
from packrat_tasks.sources.find.files import PAGE_PREFIX, hash_source, still_exists, unreadable
from packrat_tasks.sources.rules.matching import own_rules, unused_rules

_FEW_CHANGES = 16  # Beyond this, it is as quick to look at every file.


class Found(NamedTuple):
    sources: Sources
    watch_paths: Collection[str]
    problems: Sequence[Problem] = ()
    hashed: frozenset[str] = frozenset()  # the sources that had to be read
    is_partial: bool = False  # whether the rest were taken on trust


def find_and_hash(job: Job, cache: Cache, changed: Collection[str], known: Found | None) -> Found:
    """The `changed` paths are read again. If all else is `known`, no folder may need listing."""
    if known and (amended := _amended(job, known, changed)):
        return amended
    workspace, recipe = job
    art, problems, watch_paths, _ = find_art(job)
    names, paths = [name for name, _ in art], [path for _, path in art]
    if not (problems or recipe.allow_empty):
        problems += unused_rules(workspace.config, own_rules(recipe), names)
    key = Records(cache, workspace).key("sources", recipe.name)
    hashes = FileHashes(cache, key, workspace.root, hash_source)
    digests, errors = hashes.digests(paths, changed)
    hashes.save()
    sources = Sources(names, paths, digests)
    if errors:
        sources = Sources.of(source for source in sources if source.path not in errors)
    for path, error in errors.items():
        if still_exists(full_path := joined(workspace.root, path)):  # or it was deleted just now
            problems.append(unreadable(path, full_path, error))
    if PAGE_PREFIX in "".join(digests):
        sources = without_pages(sources, job, problems)
    if recipe.settings.fonts or has_svg(paths):
        from packrat_tasks.sources.svg_inputs import with_inputs

        sources, inputs = with_inputs(job, cache, sources, changed, problems)
        watch_paths = watch_paths | inputs
    return Found(sources, watch_paths, problems, frozenset(hashes.hashed))


def has_svg(paths: list[str]) -> bool:
    """One search is quicker than a test of each path."""
    return ".svg" in "".join(paths).lower() and any(map(is_svg, paths))


def _amended(job: Job, known: Found, changed: Collection[str]) -> Found | None:
    """What was known, with new hashes. None unless each change is a plain save of one source.

    Through a link, or as a picture in an SVG, one save may change several.
    """
    _, paths, digests = known.sources.columns
    if len(changed) > _FEW_CHANGES or (changed and any(map(os.path.islink, known.watch_paths))):
        return None
    if changed and has_svg(paths):
        return None
    digests = list(digests)
    for path in changed:
        if paths.count(path) != 1 or os.path.islink(full_path := joined(job.workspace.root, path)):
            return None
        try:
            digests[paths.index(path)] = content = hash_source(full_path)
        except OSError:
            return None
        if content.startswith(PAGE_PREFIX):
            return None
    return Found(
        known.sources.with_digests(digests), known.watch_paths, (), frozenset(changed), True
    )


def without_pages(sources: Sources, job: Job, problems: list[Problem]) -> Sources:
    """`hash_source` puts PAGE_PREFIX before the hash of a page that Packrat baked.

    Such a page is left out unless `sources` names it. A stray copy is an error.
    """
    workspace, recipe = job
    listed = () if recipe.match else recipe.sources
    pages = {s.path for s in sources if s.digest.startswith(PAGE_PREFIX) and s.path not in listed}
    art = Sources.of(
        s._replace(digest=s.digest.removeprefix(PAGE_PREFIX))
        for s in sources
        if s.path not in pages
    )
    strays = pages - Folder(workspace).sources_inside(pages).keys() if art else pages
    if art and strays:
        strays -= outputs_near(workspace, strays)
    fix = "Delete or `exclude` it, or list the file itself in `sources`"
    problems += (Problem(path, "this is a page that Packrat baked", fix) for path in sorted(strays))
    return art
