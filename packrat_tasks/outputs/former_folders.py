"""The folders that a config's `output` has named on this machine, so that none is left to ship.

The note in the cache says only where to look. The manifests there say what is this project's.
"""

import os
import re
from contextlib import suppress
from typing import NamedTuple

from packrat_tasks.base.files import read_file
from packrat_tasks.base.names import joined, relative
from packrat_tasks.cache.records import folders_key
from packrat_tasks.cache.store import Cache
from packrat_tasks.model.limits import MAX_CONFIG_BYTES
from packrat_tasks.model.settings import DEFAULT_OUTPUT, Workspace


class _Use(NamedTuple):
    output: str  # from the root
    project: str
    owner: str | None
    is_fixed: bool  # and not worked out by a program


def note(workspace: Workspace, cache: Cache, *, alone: bool = False) -> None:
    """Remember the folder in use; `alone`, once the others have been swept."""
    if workspace.output_is_configured:
        uses, output = _uses(workspace, cache), relative(workspace.output, workspace.root)
        program = _program(workspace)
        is_fixed = program is None or _is_spelled_out(output, program)
        now = _Use(output, workspace.project, workspace.owner, is_fixed)
        wanted = [*(use for use in uses if use.output != output and not alone), now]
        if wanted != uses:
            cache.put_json(folders_key(workspace), wanted)


def of(workspace: Workspace, cache: Cache) -> list[Workspace]:
    """The workspace as it was with each `output` that its config no longer names.

    A config in Python may choose among folders, as for a release. It has left one behind only if it
    spelled the path out, and no longer does.
    """
    found = []
    for use in _uses(workspace, cache) if workspace.output_is_configured else ():
        output = os.path.normpath(os.path.join(workspace.root, use.output))
        is_in_use = os.path.realpath(output) == os.path.realpath(workspace.output)
        if use.is_fixed and not (is_in_use or _is_spelled_out(use.output, _program(workspace))):
            found.append(workspace._replace(output=output, project=use.project, owner=use.owner))
    return found


def _uses(workspace: Workspace, cache: Cache) -> list[_Use]:
    return [_Use(*fields) for fields in cache.get_note(folders_key(workspace)) or ()]


def _is_spelled_out(output: str, program: bytes | None) -> bool:
    """Whether a config in Python has this path as text or, if it is the default, gives none."""
    if program is None:
        return False
    is_default = output == DEFAULT_OUTPUT and not re.search(rb"""\boutput["']?\s*[=:]""", program)
    return is_default or bool(
        re.search(rb"""["'](\./)?%s/?["']""" % re.escape(os.fsencode(output)), program)
    )


def _program(workspace: Workspace) -> bytes | None:
    file = workspace.config.partition(":")[0]
    if not file.endswith(".py"):
        return None
    with suppress(OSError):
        return read_file(joined(workspace.root, file), MAX_CONFIG_BYTES)
    return b""
