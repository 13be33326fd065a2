"""Removing whole atlases, on request or because their config no longer bakes them to a folder."""

import os
from collections.abc import Collection, Iterator
from contextlib import nullcontext

from packrat_tasks.cache.records import Records
from packrat_tasks.cache.store import Cache
from packrat_tasks.model.settings import Recipe, Workspace
from packrat_tasks.outputs import former_folders
from packrat_tasks.outputs.folder import Folder
from packrat_tasks.outputs.ownership import ListedPaths, is_own
from packrat_tasks.outputs.update import Changes, Outputs
from packrat_tasks.outputs.writer import writing


def clean(workspace: Workspace, atlas: str, *, dry_run: bool = False) -> Changes:
    changes_nothing = dry_run or not os.path.isdir(workspace.output)
    access = nullcontext() if changes_nothing else writing(workspace, workspace.output)
    with Cache(workspace) as cache, access as writer:
        return Outputs(workspace, atlas, cache).remove(writer, edited_too=True)


def orphans(workspace: Workspace, live: Collection[Recipe]) -> list[str]:
    """The atlases that this config once baked, and has since dropped or moved to another folder."""
    with Cache(workspace) as cache:
        folders = _folders(workspace, live, cache)
        return [name for each in folders for name in sorted(_leftovers(*each, cache))]


def sweep(
    workspace: Workspace,
    live: Collection[Recipe],
    *,
    dry_run: bool = False,
    left_alone: Collection[str] = (),
) -> Iterator[tuple[Workspace, Changes]]:
    """Remove the orphans' files, except any that another atlas now lists or uses as art.

    For each output folder that changes, this yields its workspace and the changes.
    """
    with Cache(workspace) as cache:
        for each, kept in _folders(workspace, live, cache):
            kept.update(left_alone)
            if _leftovers(each, kept, cache):
                yield each, _sweep_folder(each, kept, live, cache, dry_run)


def _sweep_folder(
    workspace: Workspace, kept: set[str], live: Collection[Recipe], cache: Cache, dry_run: bool
) -> Changes:
    folder, changes = Folder(workspace), Changes([], [], [])
    with nullcontext() if dry_run else writing(workspace, workspace.output) as writer:
        gone = _orphans(workspace, kept, cache)
        art = folder.sources_inside(s for recipe in live for s in recipe.sources).values()
        spared = ListedPaths(folder, (m for m in folder.manifests() if m.atlas not in gone), art)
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
    return [(workspace, {recipe.name for recipe in live}), *((each, set()) for each in former)]


def _leftovers(workspace: Workspace, kept: set[str], cache: Cache) -> set[str]:
    return {*_orphans(workspace, kept, cache), *_recorded(workspace, kept, cache)}


def _recorded(workspace: Workspace, kept: set[str], cache: Cache) -> set[str]:
    has_folder = os.path.isdir(workspace.output)
    return set(Records(cache, workspace).atlases()) - kept if has_folder else set()


def _orphans(workspace: Workspace, kept: set[str], cache: Cache) -> list[str]:
    records = Records(cache, workspace)
    dropped = (m for m in Folder(workspace).manifests() if m.atlas not in kept)
    return sorted({m.atlas for m in dropped if is_own(workspace, m, records.files(m.atlas))})
