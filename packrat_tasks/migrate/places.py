"""The `output` that imported atlases share, and their name patterns below it."""

import os
import posixpath
import re
from collections.abc import Iterable
from typing import Any

from packrat_tasks.base.names import from_disk, is_below, joined, relative
from packrat_tasks.migrate.records import Table
from packrat_tasks.model.settings import Job
from packrat_tasks.outputs.paths import PLACEHOLDER

PATTERNS = ("page_name", "descriptor_name")
_ONE_PAGE = "{atlas}{variant}"  # the usual names, as long as there is one page
_NUMBERED = "{atlas}{variant}_{n1}"


def is_inside(root: str, path: str) -> bool:
    """Whether a path stays in the project, links followed."""
    return is_below(os.path.realpath(joined(root, path)), os.path.realpath(root))


def in_output(job: Job, path: str) -> str:
    """A path from the root as one from the output folder, where it may start with `..`."""
    return from_disk(relative(joined(job.workspace.root, path), job.workspace.output))


def folders_of(table: Table) -> list[str]:
    """The folders that hold all that its patterns can give."""
    starts = (re.split(PLACEHOLDER, table[key])[0] for key in PATTERNS if key in table)
    return [posixpath.normpath(posixpath.dirname(start)) for start in starts]


def common_folder(folders: Iterable[str]) -> str:
    return posixpath.commonpath(list(folders)) or "."


def holds(output: str, folder: str) -> bool:
    return output == "." or f"{folder}/".startswith(f"{output}/")


def with_name_spelt_out(table: Table, name: str) -> dict[str, Any]:
    """A table whose files keep their names if the atlas gets another."""
    return {k: v.replace("{atlas}", name) if k in PATTERNS else v for k, v in table.items()}


def below(table: Table, name: str, output: str) -> dict[str, Any]:
    """The table with its patterns counted from `output`, and without those that say nothing."""
    table = dict(table)
    has_variants = "variants" in table or table.get("scales", [1]) not in ([1], 1)
    own_name = rf"(?<![^/]){re.escape(name)}(?![^-_.@{{])(?=[^/]*\Z)"
    plain = {}
    for key in table.keys() & PATTERNS:
        pattern = re.sub(own_name, "{atlas}", table[key].removeprefix(f"{output}/"), count=1)
        table[key] = pattern
        plain[key] = pattern if has_variants else pattern.replace("{atlas}", _ONE_PAGE)
    if len(plain) == len(PATTERNS) and set(plain.values()) == {_NUMBERED}:
        table["number_pages"] = True
    return {k: v for k, v in table.items() if k not in plain or plain[k] != _usual_pattern(table)}


def _usual_pattern(table: Table) -> str | None:
    """The pattern that gives a table's files their usual names, if one can."""
    if table.get("number_pages"):
        return _NUMBERED
    return _ONE_PAGE if (table.get("budget") or {}).get("pages") == 1 else None
