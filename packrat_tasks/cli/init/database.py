"""Switches doit to SQLite, because simultaneous runs can corrupt its default database."""

import ast
import json

from packrat_tasks.tasks.settings import setting_in_files

BACKEND = "sqlite3"
DEFAULT_FILE = ".doit.db"
_ENDING = ".sqlite3"  # A file of another backend may already have the default name.


def chosen_backend(nodes: list[ast.AST]) -> str | None:
    """The backend that the project names, in the nodes of `dodo.py` or in doit's other files."""
    return _in_dodo(nodes, "backend") or setting_in_files("backend")


def database_lines(nodes: list[ast.AST]) -> list[str]:
    """Lines for the end of `dodo.py`, which keep its other settings and the database's folder."""
    current = setting_in_files("dep_file") or DEFAULT_FILE
    comment = "# SQLite keeps doit's database safe when several runs happen at once."
    words = {value for node in nodes for value in vars(node).values() if isinstance(value, str)}
    starred = any(isinstance(node, ast.alias) and node.name == "*" for node in nodes)
    if "DOIT_CONFIG" not in words and not starred:
        file = json.dumps(current + _ENDING)
        return [comment, f'DOIT_CONFIG = {{"backend": "{BACKEND}", "dep_file": {file}}}']
    # DOIT_CONFIG may come from another module, so its contents are known only at run time.
    file = f'str(DOIT_CONFIG.get("dep_file", {json.dumps(current)})) + "{_ENDING}"'
    return [
        comment,
        'DOIT_CONFIG = dict(globals().get("DOIT_CONFIG", {}))',
        'if "backend" not in DOIT_CONFIG:',
        f'    DOIT_CONFIG["backend"] = "{BACKEND}"',
        f'    DOIT_CONFIG["dep_file"] = {file}',
    ]


def _in_dodo(nodes: list[ast.AST], key: str) -> str | None:
    """What a statement that sets `DOIT_CONFIG` gives this key."""
    statements = (node for node in nodes if isinstance(node, ast.Assign | ast.AnnAssign))
    for statement in statements:
        target, _, assigned = ast.unparse(statement).partition(" = ")
        if target == f"DOIT_CONFIG['{key}']":
            return assigned.strip("'")
        if target.partition(":")[0] == "DOIT_CONFIG" and isinstance(statement.value, ast.Dict):
            for name, value in zip(statement.value.keys, statement.value.values, strict=True):
                if isinstance(name, ast.Constant) and name.value == key:
                    return ast.unparse(value).strip("'")
    return None
