"""The folders that a config's `output` named earlier, so that stale files there are not shipped.

The cache records only where to look. The manifests there decide which files are this project's.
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


class _UsedFolder(NamedTuple):
    output: str  # relative to the project's root
    project: str
    owner: str | None
    is_literal: bool  # False if Python code computed the path


def remember(workspace: Workspace, cache: Cache, *, alone: bool = False) -> None:
    """Record the output folder in use. With `alone`, forget the others, which have been swept."""
    if workspace.output_is_configured:
        used, output = _used_folders(workspace, cache), relative(workspace.output, workspace.root)
        code = _python_config(workspace)
        is_literal = code is None or _names_literally(output, code)
        now = _UsedFolder(output, workspace.project, workspace.owner, is_literal)
        others = (folder for folder in used if folder.output != output)
        wanted = [*(f for f in others if not alone or _is_in_use(workspace, f)), now]
        if wanted != used:
            cache.put_json(folders_key(workspace), wanted)


def of(workspace: Workspace, cache: Cache) -> list[Workspace]:
    """A workspace for each `output` that the config no longer names.

    A config written in Python may switch between folders, for example for a release. It has given
    one up only if its code once contained that path literally, and no longer does.
    """
    found, code = [], _python_config(workspace)
    for used in _used_folders(workspace, cache) if workspace.output_is_configured else ():
        output = os.path.normpath(os.path.join(workspace.root, used.output))
        if used.is_literal and not (
            _is_in_use(workspace, used) or _names_literally(used.output, code)
        ):
            found.append(workspace._replace(output=output, project=used.project, owner=used.owner))
    return found


def _is_in_use(workspace: Workspace, used: _UsedFolder) -> bool:
    """Whether this or any other profile of the config writes there."""
    in_use = map(os.path.realpath, (workspace.output, *workspace.configured_outputs))
    return os.path.realpath(os.path.join(workspace.root, used.output)) in in_use


def _used_folders(workspace: Workspace, cache: Cache) -> list[_UsedFolder]:
    return [_UsedFolder(*fields) for fields in cache.get_local(folders_key(workspace)) or ()]


def _names_literally(output: str, code: bytes | None) -> bool:
    """Whether a Python config contains this path literally, or leaves it as the default."""
    if code is None:
        return False
    is_default = output == DEFAULT_OUTPUT and not re.search(rb"""\boutput["']?\s*[=:]""", code)
    return is_default or bool(
        re.search(rb"""["'](\./)?%s/?["']""" % re.escape(os.fsencode(output)), code)
    )


def _python_config(workspace: Workspace) -> bytes | None:
    """The code of a config that is written in Python, or None for TOML."""
    file = workspace.config.partition(":")[0]
    if not file.endswith(".py"):
        return None
    with suppress(OSError):
        return read_file(joined(workspace.root, file), MAX_CONFIG_BYTES)
    return b""
