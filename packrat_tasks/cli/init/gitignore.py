"""Adds Packrat's lines to `.gitignore`, keeping every byte that it had."""

import re
from pathlib import Path

GITIGNORE = ".gitignore"


def uses_git(root: str) -> bool:
    folders = (Path(root), *Path(root).parents)
    return Path(root, GITIGNORE).exists() or any((f / ".git").exists() for f in folders)


def missing_lines(data: bytes, output: str | None) -> list[str]:
    """The lines to add. A path that the file names, even after `!`, is the user's decision."""
    lines = data.decode("utf-8-sig", "replace").splitlines()
    named = {line.strip().lstrip("!").removeprefix("**/").strip("/*") for line in lines}
    wanted = {".doit.db*": {".doit.db", ".doit"}, "__pycache__/": {"__pycache__"}}
    if output:
        wanted[f"/{output}/"] = {output, *(folder.as_posix() for folder in Path(output).parents)}
    if ".doit.db*" not in map(str.strip, lines):  # `.doit.db` alone misses the SQLite file.
        named.discard(".doit.db")
    return [line for line, spellings in wanted.items() if named.isdisjoint(spellings)]


def with_lines(data: bytes, lines: list[str]) -> bytes:
    newline = found[0] if (found := re.search(rb"\r?\n", data)) else b"\n"
    gap = [""] * (1 if data.endswith(b"\n") else 2) if data else []
    return data + newline.join(line.encode() for line in [*gap, "# Packrat", *lines, ""])
