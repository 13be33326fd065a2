"""The top-level keys and the environment, which together say where and how a project runs."""

import os
import re
from collections.abc import Mapping
from typing import Any

from packrat_tasks.config import keys
from packrat_tasks.config.kinds import Choice, Kind, Text, Whole, expanded
from packrat_tasks.config.tables import TableReader
from packrat_tasks.errors import PackratError, Problem, fail_on
from packrat_tasks.model import DEFAULT_CACHE_SIZE, Shard, Workspace
from packrat_tasks.names import from_disk, joined

_SWITCH = Choice(("1", "0", "true", "false"))
_SHARD = Text("a share such as 2/8, counting from 1", r"[1-9][0-9]{0,3}/[1-9][0-9]{0,3}")


def make_workspace(config: str, root: str, given: Mapping[str, Any]) -> Workspace:
    reader = TableReader("environment")

    def variable(name: str, kind: Kind) -> Any:
        text = os.environ.get(f"PACKRAT_{name}", "").strip()
        value = int(text) if text.isdecimal() and isinstance(kind, Whole) else text
        return reader.value(f"PACKRAT_{name}", value, kind) if text else None

    def place(key: str, default: str) -> str:
        path = from_disk(os.environ.get(f"PACKRAT_{key.upper()}", "")) or given.get(key, default)
        if key == "remote" and (not path or re.match(r"[A-Za-z][\w+.-]+://", path)):
            return str(path)
        return os.path.normpath(joined(root, expanded(path)))

    shard = Shard(*map(int, (variable("SHARD", _SHARD) or "1/1").split("/")))
    if shard.number > shard.total:
        cause = f"`PACKRAT_SHARD` cannot be {shard.number}/{shard.total}"
        reader.complain(cause, f"Use {_SHARD.expected}")
    size = variable("CACHE_SIZE", keys.CACHE_SIZE) or given.get("cache_size", DEFAULT_CACHE_SIZE)
    report = os.environ.get("PACKRAT_REPORT")
    workspace = Workspace(
        config,
        root,
        output=place("output", "build/atlases"),
        cache=place("cache", ".packrat"),
        cache_size=size,
        trust_cache=variable("NO_CACHE", _SWITCH) not in ("1", "true"),
        remote=place("remote", "") or None,
        writes_remote=variable("REMOTE_MODE", Choice(("read", "write"))) == "write",
        shard=shard,
        jobs=variable("JOBS", Whole(1, 1024)),
        report=os.path.abspath(report) if report else None,
    )
    fail_on(reader.problems)
    if workspace.output == workspace.cache:
        problem = Problem(config, "`output` and `cache` are one folder", "Give each its own")
        raise PackratError([problem])
    return workspace
