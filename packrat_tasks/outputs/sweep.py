"""Removing whole atlases, on request or because their config no longer bakes them to a folder."""

import os
from collections.abc import Collection, Iterator
from contextlib import nullcontext

from packrat_tasks.base.names import is_below, relative
from packrat_tasks.cache.store import Cache
from packrat_tasks.model.settings import Recipe, Workspace
from packrat_tasks.outputs.folder import Folder
from packrat_tasks.outputs.orphans import leftovers, output_folders, recorded, with_manifests
from packrat_tasks.outputs.ownership import ListedPaths
from packrat_tasks.outputs.update import Changes, Outputs
from packrat_tasks.outputs.writer import writing


def clean(workspace: Workspace, atlas: str, *, dry_run: bool = False) -> Changes:
    changes_nothing = dry_run or not os.path.isdir(workspace.output)
    access = nullcontext() if changes_nothing else writing(workspace, workspace.output)
    with Cache(workspace) as cache, access as writer:
        return Outputs(workspace, atlas, cache).remove(writer, edited_too=True)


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
        for each, kept in output_folders(workspace, live, cache):
            kept.update(left_alone)
            if leftovers(each, kept, cache):
                in_use = [] if each == workspace else _listed(workspace, each.output)
                yield each, _sweep_folder(each, kept, live, in_use, cache, dry_run)


def _listed(workspace: Workspace, former: str) -> list[str]:
    """The current outputs, as paths from a former folder. Name patterns can keep them in it."""
    if not (is_below(former, workspace.output) or is_below(workspace.output, former)):
        return []
    folder = Folder(workspace)
    return [relative(folder.full(f.path), former) for m in folder.manifests() for f in m.files]


def _sweep_folder(
    workspace: Workspace,
    kept: set[str],
    live: Collection[Recipe],
    in_use: list[str],
    cache: Cache,
    dry_run: bool,
) -> Changes:
    folder, changes = Folder(workspace), Changes([], [], [])
    with nullcontext() if dry_run else writing(workspace, workspace.output) as writer:
        gone = with_manifests(workspace, kept, cache)
        art = folder.sources_inside([s for recipe in live for s in recipe.sources]).values()
        staying = (m for m in folder.manifests() if m.atlas not in gone)
        spared = ListedPaths(folder, staying, [*art, *in_use])
        for atlas in gone:
            done = Outputs(workspace, atlas, cache).remove(writer, spared)
            changes.removed.extend(done.removed)
            changes.warnings.extend(done.warnings)
        if writer:
            for atlas in recorded(workspace, kept, cache):
                Outputs(workspace, atlas, cache).forget(writer)
    return changes
