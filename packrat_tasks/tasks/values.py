"""What an atlas shows to the user's tasks: its target, and the values that doit saves of it."""

import os
from collections.abc import Sequence
from typing import Any

from packrat_tasks.base.names import joined
from packrat_tasks.cache.keys import digest
from packrat_tasks.model.settings import Job, Workspace
from packrat_tasks.outputs import manifest
from packrat_tasks.outputs.folder import Folder

Values = dict[str, Any]


def doit_path(workspace: Workspace, path: str) -> str:
    """An output's path as a user would write it in `file_dep`."""
    full_path = joined(workspace.output, path)
    return full_path.removeprefix(os.path.join(os.getcwd(), "")).replace(os.sep, "/")


def manifest_spellings(job: Job) -> list[str]:
    """Ways to write the manifest's path. doit links `file_dep` to a target by exact spelling."""
    path = doit_path(job.workspace, job.recipe.name + manifest.MANIFEST)
    dotted = path if os.path.isabs(path) else f"./{path}"
    return list(dict.fromkeys([path, dotted, os.path.normpath(path), os.path.abspath(path)]))


def values_of(workspace: Workspace, atlases: Sequence[str]) -> Values:
    """What doit saves of a task, for `result_dep` and `calc_dep`. It changes when outputs do."""
    folder = Folder(workspace)
    listings = filter(None, (folder.read_manifest(name + manifest.MANIFEST) for name in atlases))
    files = [file for listing in listings for file in listing.files]
    start = doit_path(workspace, "")
    return {
        "digest": digest("\0".join(file.path + file.digest for file in files).encode()),
        "file_dep": [start + file.path for file in files],
    }
