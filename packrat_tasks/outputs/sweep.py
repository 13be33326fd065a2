"""Removing whole atlases: on request, or because their config no longer has them there."""

import os
from collections.abc import Collection, Iterator
from contextlib import nullcontext

from packrat_tasks.cache.records import Records
from packrat_tasks.cache.store import Cache
from packrat_tasks.model.settings import Recipe, Workspace
from packrat_tasks.outputs import former_folders
from packrat_tasks.outputs.folder import Folder
from packrat_tasks.outputs.ownership import Claims, is_own
from packrat_tasks.outputs.update import Changes, Outputs
from packrat_tasks.outputs.writer import writing


def clean(workspace: Workspace, atlas: str, *, dry_run: bool = False) -> Changes:
    is_idle = dry_run or not os.path.isdir(workspace.output)
    access = nullcontext() if is_idle else writing(workspace, workspace.output)
    with Cache(workspace) as cache, access as writer:
        return Outputs(workspace, atlas, cache).remove(writer, edited_too=True)


def orphans(workspace: Workspace, live: Collection[Recipe]) -> list[str]:
    """The atlases that this config once baked and no longer has, or has in another folder."""
    with Cache(workspace) as cache:
        folders = _folders(workspace, live, cache)
        return [atlas for place, kept in folders for atlas in sorted(_gone(place, kept, cache))]


def sweep(
    workspace: Workspace,
    live: Collection[Recipe],
    *,
    dry_run: bool = False,
    left_alone: Collection[str] = (),
) -> Iterator[tuple[Workspace, Changes]]:
    """Remove the orphans' files, sparing any that another atlas now lists, or takes as art.

    Gives what was done in each output folder, as the workspace that has it.
    """
    with Cache(workspace) as cache:
        for place, kept in _folders(workspace, live, cache):
            kept.update(left_alone)
            if _gone(place, kept, cache):
                yield place, _sweep_folder(place, kept, live, cache, dry_run)


def _sweep_folder(
    workspace: Workspace, kept: set[str], live: Collection[Recipe], cache: Cache, dry_run: bool
) -> Changes:
    folder, changes = Folder(workspace), Changes([], [], [])
    with nullcontext() if dry_run else writing(workspace, workspace.output) as writer:
        gone = _orphans(workspace, kept, cache)
        spared = Claims(folder, (m for m in folder.manifests() if m.atlas not in gone))
        for path in folder.own_paths(s for recipe in live for s in recipe.sources).values():
            spared.add(path, "")
        for atlas in gone:
            done = Outputs(workspace, atlas, cache).remove(writer, spared)
            changes.removed.extend(done.removed)
            changes.warnings.extend(done.warnings)
        if writer:
            for atlas in _recorded(workspace, kept, cache):
                Outputs(workspace, atlas, cache).forget(writer)
    return changes


def _folders(
    workspace: Workspace, live: Collection[Recipe], cache: Cache
) -> list[tuple[Workspace, set[str]]]:
    """Each output folder, with the atlases that belong in it."""
    former = former_folders.of(workspace, cache)
    return [(workspace, {recipe.name for recipe in live}), *((place, set()) for place in former)]


def _gone(workspace: Workspace, kept: set[str], cache: Cache) -> set[str]:
    return {*_orphans(workspace, kept, cache), *_recorded(workspace, kept, cache)}


def _recorded(workspace: Workspace, kept: set[str], cache: Cache) -> set[str]:
    has_folder = os.path.isdir(workspace.output)
    return set(Records(cache, workspace).atlases()) - kept if has_folder else set()


def _orphans(workspace: Workspace, kept: set[str], cache: Cache) -> list[str]:
    records, found = Records(cache, workspace), set()
    for listing in Folder(workspace).manifests():
        if listing.atlas not in kept:
            record = records.get(listing.atlas)
            if is_own(workspace, listing, record.files if record else {}):
                found.add(listing.atlas)
    return sorted(found)
