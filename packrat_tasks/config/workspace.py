"""The top-level keys and the environment, which together say where and how a project runs."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from packrat_tasks.base.errors import Problem, fail_on
from packrat_tasks.base.names import from_disk, is_below, joined, relative
from packrat_tasks.config.settings import TOP
from packrat_tasks.config.tables import TableReader
from packrat_tasks.config.values import Choice, Integer, Kind, Path, Text, expand_home
from packrat_tasks.model.settings import (
    DEFAULT_CACHE,
    DEFAULT_CACHE_SIZE,
    DEFAULT_OUTPUT,
    Shard,
    Workspace,
)

_SHARD = Text("a share such as 2/8, counting from 1", r"[1-9][0-9]{0,3}/[1-9][0-9]{0,3}")
_VARIABLES: dict[str, Kind] = {
    **{key: kind for key, kind in TOP.items() if key != "bundles"},
    "no_cache": Choice(("1", "0", "true", "false")),
    "remote_mode": Choice(("read", "write")),
    "shard": _SHARD,
    "jobs": Integer(1, 1024),
    "report": Path("a file's path"),
}


def profile_variable() -> str:
    return _variable("PACKRAT_PROFILE")


def make_workspace(
    config: str, root: str, top: Mapping[str, Any], all_tops: Iterable[Mapping[str, Any]]
) -> Workspace:
    """`all_tops` has the top-level keys under each profile, and under none."""
    configured = {"output": DEFAULT_OUTPUT, "cache": DEFAULT_CACHE, **top}
    given = configured | _variables()
    fail_on(_foreign_drives(config, given))
    remote, report = given.get("remote"), given.get("report")
    if remote and not re.match(r"[A-Za-z][\w+.-]+://", remote):
        remote = _full(root, remote)
    output, project = _full(root, given["output"]), _project(root, configured["output"])
    workspace = Workspace(
        config,
        root,
        output=output,
        cache=_full(root, given["cache"]),
        cache_size=given.get("cache_size", DEFAULT_CACHE_SIZE),
        trust_cache=given.get("no_cache") not in ("1", "true"),
        remote=remote,
        writes_remote=given.get("remote_mode") == "write",
        shard=given.get("shard", Shard()),
        jobs=given.get("jobs"),
        report=report and _full(os.curdir, report),
        bundles=configured.get("bundles"),
        configured_outputs=tuple(_full(root, t.get("output", DEFAULT_OUTPUT)) for t in all_tops),
        project=project,
        owner=_owner(root, output, project),
        output_is_configured=output == _full(root, configured["output"]),
    )
    if workspace.output == workspace.cache:
        fail_on([Problem(config, "`output` and `cache` are one folder", "Give each its own")])
    return workspace


def _project(root: str, output: str) -> str:
    """The way back from the config's `output`, unless that would tell of this machine's folders."""
    is_local = os.path.isabs(expand_home(output)) and not is_below(_full(root, output), root)
    return "" if is_local else from_disk(relative(root, _full(root, output)))


def _owner(root: str, output: str, project: str) -> str | None:
    """The real way back, if the environment or a link leads to a folder that others may share."""
    root, output = os.path.realpath(root), os.path.realpath(output)
    way_back = from_disk(relative(root, output))
    return None if is_below(output, root) or way_back == project else way_back


def _variable(name: str) -> str:
    """Windows' `set` and `.env` files can leave spaces and quotes on a value."""
    text = from_disk(os.environ.get(name, "")).strip()
    return text[1:-1] if text[:1] + text[-1:] in ('""', "''") else text


def _variables() -> dict[str, Any]:
    """Those that are set."""
    reader, found = TableReader("environment"), {}
    for key, kind in _VARIABLES.items():
        name = f"PACKRAT_{key.upper()}"
        if text := _variable(name):
            found[key] = reader.value(name, text, kind)
    if share := found.get("shard"):
        shard = found["shard"] = Shard(*map(int, share.split("/")))
        if shard.number > shard.total:
            reader.complain(f"`PACKRAT_SHARD` cannot be {share}", f"Use {_SHARD.expected}")
    fail_on(reader.problems)
    return found


def _foreign_drives(config: str, given: Mapping[str, Any]) -> Iterator[Problem]:
    """Other systems than Windows would make a folder named `C:`."""
    for key in ("output", "cache"):
        if given[key][1:3] == ":/" and not os.path.isabs(given[key]):
            fix = f"Use a path from this file's folder, or set PACKRAT_{key.upper()}"
            yield Problem(config, f"`{key}` is on the Windows drive {given[key][:2]}", fix)


def _full(folder: str, path: str) -> str:
    return os.path.abspath(joined(folder, expand_home(path)))
