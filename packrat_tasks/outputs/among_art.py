"""Outputs that lie among the art. A name pattern can put a page far from its manifest."""

import os
import posixpath
from collections.abc import Collection

from packrat_tasks.base.names import is_below, joined, relative
from packrat_tasks.cache.store import Cache
from packrat_tasks.model.settings import Workspace
from packrat_tasks.outputs import former_folders
from packrat_tasks.outputs.folder import Folder


def outputs_near(workspace: Workspace, paths: Collection[str]) -> set[str]:
    """What the manifests list in each output folder that holds one of these paths, or lies in one.

    That takes in the folders of other profiles, and former ones. All paths count from the root.
    """
    with Cache(workspace) as cache:
        former = [each.output for each in former_folders.of(workspace, cache)]
    places = [os.path.normpath(joined(workspace.root, path)) for path in paths]
    found: set[str] = set()
    for output in {workspace.output, *workspace.configured_outputs, *former}:
        if any(is_below(place, output) or is_below(output, place) for place in places):
            start, manifests = (
                relative(output, workspace.root),
                Folder(workspace._replace(output=output)).manifests(),
            )
            found.update(
                posixpath.normpath(f"{start}/{f.path}") for m in manifests for f in m.files
            )
    return found
