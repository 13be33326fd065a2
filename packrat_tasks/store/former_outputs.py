"""The folders that a config's `output` has named on this machine, so that none is left to ship.

The note in the cache says only where to look. The manifests there say what is this project's.
"""

import os
from contextlib import suppress
from typing import NamedTuple

from packrat_tasks.files import read_file
from packrat_tasks.limits import MAX_CONFIG_BYTES
from packrat_tasks.model import Workspace
from packrat_tasks.names import joined, relative
from packrat_tasks.store.cache import Cache
from packrat_tasks.store.keys import digest
from packrat_tasks.store.records import folders_key


class _Use(NamedTuple):
    output: str  # from the root
    project: str
    owner: str | None
    program: str  # a hash of the Python file that chose the folder, if one did


def note(workspace: Workspace, cache: Cache, *, alone: bool = False) -> None:
    """Remember the folder in use; `alone`, once the others have been swept."""
    if workspace.output_is_configured:
        uses, now = _uses(workspace, cache), _present_use(workspace)
        wanted = [*(use for use in uses if use.output != now.output and not alone), now]
        if wanted != uses:
            cache.put_json(folders_key(workspace), wanted)


def of(workspace: Workspace, cache: Cache) -> list[Workspace]:
    """The workspace as it was with each `output` that its config no longer names."""
    uses = _uses(workspace, cache) if workspace.output_is_configured else []
    found = []
    for use in uses:
        output = os.path.normpath(os.path.join(workspace.root, use.output))
        is_in_use = os.path.realpath(output) == os.path.realpath(workspace.output)
        if not (is_in_use or _may_be_chosen_again(workspace, use)):
            found.append(workspace._replace(output=output, project=use.project, owner=use.owner))
    return found


def _may_be_chosen_again(workspace: Workspace, use: _Use) -> bool:
    """A config in Python may choose among folders, as for a release.

    It has not left one behind while its file is unchanged, or still spells the folder out.
    """
    program = _program(workspace)
    spelled = (os.fsencode(f"{quote}{use.output}{quote}") in program for quote in "'\"")
    return bool(program) and (digest(program) == use.program or any(spelled))


def _uses(workspace: Workspace, cache: Cache) -> list[_Use]:
    return [_Use(*fields) for fields in cache.get_note(folders_key(workspace)) or ()]


def _present_use(workspace: Workspace) -> _Use:
    output = relative(workspace.output, workspace.root)
    return _Use(output, workspace.project, workspace.owner, digest(_program(workspace)))


def _program(workspace: Workspace) -> bytes:
    file = workspace.config.partition(":")[0]
    with suppress(OSError):
        if file.endswith(".py"):
            return read_file(joined(workspace.root, file), MAX_CONFIG_BYTES)
    return b""
