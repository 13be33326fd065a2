"""Joins the files of `python_runtime/` into the source of one module."""

import ast
from collections import defaultdict
from functools import cache
from importlib.resources import files

from packrat_tasks.exporters.formats import python_runtime


@cache
def runtime(engine: str) -> tuple[str, str]:
    """The imports, and the code that follows them."""
    modules, names, bodies = {"typing"}, defaultdict[str, set[str]](set), []
    for part in ("records", "pixels", "files", f"for_{engine}", "atlas"):
        text = (files(python_runtime) / f"{part}.py").read_text("utf-8")
        imports = [n for n in ast.parse(text).body if isinstance(n, ast.Import | ast.ImportFrom)]
        for node in imports:
            if isinstance(node, ast.Import):
                modules.update(alias.name for alias in node.names)
            elif node.module and not node.module.startswith(python_runtime.__name__):
                names[node.module].update(alias.name for alias in node.names)
        bodies.append("\n".join(text.splitlines()[imports[-1].end_lineno :]).strip())
    lines = [f"import {module}" for module in sorted(modules - {engine})]
    lines += (
        f"from {module} import {', '.join(sorted(names[module]))}" for module in sorted(names)
    )
    return "\n".join([*lines, "", f"import {engine}"]), "\n\n\n".join(bodies)
