"""Notices the projects of TexturePacker and AssetPack, which `packrat import` can take over."""

import posixpath
import shlex
from collections.abc import Iterator, Sequence

from packrat_tasks.base.names import joined, natural
from packrat_tasks.cli.files import read_start


def import_commands(root: str, files: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each tool that the project uses, and the command that moves over from it."""
    named = sorted((path for path in files if path.lower().endswith(".tps")), key=natural)
    if projects := [p for p in named if b'type="Settings"' in read_start(joined(root, p), 1024)]:
        yield "TexturePacker", shlex.join(["packrat", "import", *map(_as_argument, projects)])
    tagged = (path for path in files if "{tps}" in posixpath.dirname(path))
    if above := {posixpath.dirname(path.partition("{")[0]) for path in tagged}:
        top = posixpath.commonpath(list(above)).partition("/")[0] or "."
        yield "AssetPack", shlex.join(["packrat", "import", _as_argument(top)])


def _as_argument(path: str) -> str:
    return f"./{path}" if path.startswith("-") else path
