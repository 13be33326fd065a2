"""The configs that a dodo file names, where that can be told without running it."""

import ast
from collections import Counter
from typing import Any

from packrat_tasks.config.api import Atlas, Project, StrPath

_CLASSES: dict[str, Any] = {"Atlas": Atlas, "Project": Project, "dict": dict, "Path": str}


def configs_in(code: bytes) -> dict[str, StrPath | Project] | None:
    """Each task creator's config, or None unless all are written out as plain values."""
    try:
        module = ast.parse(code)
        values = _Values(module)
        calls = [node for node in ast.walk(module) if _called(node) == "atlas_tasks"]
        creators = {name: node for name, node in values.assigned.items() if node in calls}
        if not calls or len(creators) < len(calls):
            return None
        return {name: values.of(node) for name, node in creators.items()}
    except (SyntaxError, ValueError, TypeError, RecursionError):
        return None


class _Values:
    """A name has a value if it is assigned once, at the top, and no part of it is ever reached."""

    def __init__(self, module: ast.Module) -> None:
        uses: Counter[str] = Counter()
        for node in ast.walk(module):
            match node:
                case ast.Name(name, ast.Store()):
                    uses[name] += 1
                case ast.Attribute(ast.Name(name)) | ast.Subscript(ast.Name(name)):
                    uses[name] += 1
        self.assigned: dict[str, ast.expr] = {}
        for statement in module.body:
            match statement:
                case ast.Assign([ast.Name(name)], value) if uses[name] == 1:
                    self.assigned[name] = value

    def of(self, node: ast.expr) -> Any:
        """Raises ValueError or TypeError for anything that would have to be run."""
        match node:
            case ast.Name(name) if name in self.assigned:
                return self.of(self.assigned[name])
            case ast.List(items) | ast.Tuple(items):
                return [self.of(item) for item in items]
            case ast.Dict(keys, items) if all(keys):
                return {self.of(k): self.of(v) for k, v in zip(keys, items, strict=True) if k}
            case ast.Call(_, arguments, keywords):
                named: dict[str, Any] = {}
                for word in keywords:
                    named |= {word.arg: self.of(word.value)} if word.arg else self.of(word.value)
                make = _config if _called(node) == "atlas_tasks" else _CLASSES.get(_called(node))
                if make:
                    return make(*map(self.of, arguments), **named)
        return ast.literal_eval(node)


def _config(config: StrPath | Project = "packrat.toml") -> StrPath | Project:
    return config


def _called(node: ast.AST) -> str:
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(_, name)):
            return name
    return ""
