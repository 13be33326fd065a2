"""Adds Packrat's lines to a `dodo.py`, keeping every byte that it had."""

import ast
import re
import warnings
from codecs import BOM_UTF8
from itertools import chain, count
from typing import NamedTuple

from packrat_tasks.base.errors import PackratError, Problem
from packrat_tasks.cli.init.database import chosen_backend, database_lines

DODO = "dodo.py"


class Dodo(NamedTuple):
    """A `dodo.py` that has Packrat's tasks."""

    data: bytes
    task: str
    reads_default_config: bool = True


def with_atlas_tasks(data: bytes) -> Dodo:
    nodes = list(ast.walk(_parse(data)))
    if present := _present(data, nodes):
        return present

    words = set(re.findall(r"\w+", data.decode("latin-1")))
    basenames = re.findall(r"basename\W+(\w+)", data.decode("latin-1"))
    names = chain(["atlas", "packrat"], (f"packrat{n}" for n in count(2)))
    task = next(name for name in names if f"task_{name}" not in words and name not in basenames)
    lines = ["from packrat_tasks import atlas_tasks", "", f"task_{task} = atlas_tasks()"]
    if "atlas_tasks" in words:  # The user's own, which an import must not replace.
        lines = ["import packrat_tasks", "", f"task_{task} = packrat_tasks.atlas_tasks()"]
    return Dodo(_with_lines(data, lines), task)


def backend_of(data: bytes) -> str | None:
    """The kind of database that the project chooses for doit, if it does."""
    return chosen_backend(list(ast.walk(_parse(data))))


def with_safe_database(data: bytes) -> bytes:
    if backend_of(data):
        return data
    return _with_lines(data, database_lines(list(ast.walk(_parse(data)))))


def _with_lines(data: bytes, lines: list[str]) -> bytes:
    """Adds lines at the end, away from any docstring, coding line or `from __future__`."""
    tree = _parse(data)
    # `doit.run(globals())` under a main guard sees only what is above it.
    mark = BOM_UTF8 if data.startswith(BOM_UTF8) else b""
    old = data.removeprefix(mark).splitlines(keepends=True)
    end = next((node.lineno - 1 for node in tree.body if _is_main_guard(node)), len(old))
    before, after = b"".join(old[:end]), b"".join(old[end:])
    newline = found[0] if (found := re.search(rb"\r\n?|\n", data)) else b"\n"
    if before:  # End its last line, and leave two blank ones.
        ends = (len(before) - len(before.rstrip(b"\r\n"))) // len(newline)
        lines[:0] = [""] * (3 - ends)
    lines += [""] * (3 if after else 1)
    return mark + before + newline.join(line.encode() for line in lines) + after


def _parse(data: bytes) -> ast.Module:
    if b"\0" in data:
        cause, fix = "Python cannot read this file, which seems to be UTF-16", "Save it as UTF-8"
        raise PackratError([Problem(DODO, cause, fix)])
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(data)
    except SyntaxError as error:
        where = f"{DODO}:{error.lineno}" if error.lineno else DODO
        cause, fix = f"is not valid Python: {error.msg}", "Fix it, then run `packrat init` again"
        raise PackratError([Problem(where, cause, fix)]) from None


def _present(data: bytes, nodes: list[ast.AST]) -> Dodo | None:
    """The file as it is, if it calls Packrat's `atlas_tasks` already."""
    spellings = set()
    for node in nodes:
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            if alias.name == "packrat_tasks":
                spellings.add(f"{alias.asname or alias.name}.atlas_tasks")
            elif vars(node).get("module") == "packrat_tasks" and alias.name in ("atlas_tasks", "*"):
                spellings.add(alias.asname or "atlas_tasks")
    calls = [n for n in nodes if isinstance(n, ast.Call) and ast.unparse(n.func) in spellings]
    if not calls:
        return None
    named = (n.targets[0] for n in nodes if isinstance(n, ast.Assign) and n.value in calls)
    task = next(map(ast.unparse, named), "task_atlas").removeprefix("task_")
    arguments = [[ast.unparse(a) for a in (*c.args, *(k.value for k in c.keywords))] for c in calls]
    return Dodo(data, task, [] in arguments or ["'packrat.toml'"] in arguments)


def _is_main_guard(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'"
