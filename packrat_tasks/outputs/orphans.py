"""Finding the atlases that a config no longer bakes to a folder. `sweep.py` removes them."""

import os
from collections.abc import Collection

from packrat_tasks.cache.records import Records
from packrat_tasks.cache.store import Cache
from packrat_tasks.model.settings import Recipe, Workspace
from packrat_tasks.outputs import former_folders
from packrat_tasks.outputs.folder import Folder


def orphans(workspace: Workspace, live: Collection[Recipe]) -> list[str]:
    """The atlases that this config once baked, and has since dropped or moved to another folder."""
    with Cache(workspace) as cache:
        folders = output_folders(workspace, live, cache)
        return [name for each in folders for name in sorted(leftovers(*each, cache))]


def output_folders(
    workspace: Workspace, live: Collection[Recipe], cache: Cache
) -> list[tuple[Workspace, set[str]]]:
    """Each output folder, with the atlases that belong in it."""
    former = former_folders.of(workspace, cache)
    return [(workspace, {recipe.name for recipe in live}), *((each, set()) for each in former)]


def leftovers(workspace: Workspace, kept: set[str], cache: Cache) -> set[str]:
    return {*with_manifests(workspace, kept, cache), *recorded(workspace, kept, cache)}


def recorded(workspace: Workspace, kept: set[str], cache: Cache) -> set[str]:
    has_folder = os.path.isdir(workspace.output)
    return set(Records(cache, workspace).atlases()) - kept if has_folder else set()


def with_manifests(workspace: Workspace, kept: set[str], cache: Cache) -> list[str]:
    records = Records(cache, workspace)
    if not (dropped := [m for m in Folder(workspace).manifests() if m.atlas not in kept]):
        return []
    from packrat_tasks.outputs.ownership import is_own

    return sorted({m.atlas for m in dropped if is_own(workspace, m, records.files(m.atlas))})
