"""Which files are an atlas's art, and which atlases an `each` stands for."""

import os
import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from packrat_tasks.errors import Problem
from packrat_tasks.model import Job, Recipe
from packrat_tasks.names import composed
from packrat_tasks.sources.tree import Entry, Tree

ART = frozenset(
    {"png", "apng", "gif", "webp", "jpg", "jpeg", "bmp", "tga", "tif", "tiff", "ase", "aseprite"}
)
UNREADABLE = frozenset({"psd", "psb", "svg", "xcf", "kra", "ora", "ai", "clip"})

_NOT_TEXT = re.compile("[\ud800-\udfff]")


class Found(NamedTuple):
    art: list[tuple[str, str]]  # each source's name and path, sorted
    problems: list[Problem]
    warnings: list[Problem]
    places: set[str]


class Family(NamedTuple):
    """An `each` table and the atlases that it matches."""

    recipe: Recipe
    members: list[Recipe]
    problems: list[Problem]
    places: set[str]


def find_art(job: Job) -> Found:
    recipe, tree = job.recipe, Tree(job)
    art: set[tuple[str, str]] = set()
    problems: list[Problem] = []
    unreadable: dict[str, None] = {}
    for pattern in recipe.sources:
        empty = True
        for match in tree.matches(pattern):
            for path, below, _ in tree.files(match):
                stem, _, extension = below.rpartition(".")
                if stem and extension.lower() in ART:
                    empty = False
                    art.add((composed(below if recipe.settings.keep_extension else stem), path))
                elif stem and extension.lower() in UNREADABLE:
                    unreadable[path] = None
        if empty and not recipe.allow_empty and not tree.problems:
            problems.append(_no_art(job, tree, "sources", pattern))
    for name, path in sorted(item for item in art if not item[0].isascii()):
        if _NOT_TEXT.search(name):
            problems.append(Problem(path, "its name is not valid UTF-8", "Rename it"))
            art.remove((name, path))
    return Found(
        sorted(art), tree.problems + problems, list(_skipped(list(unreadable))), tree.places
    )


def expand_each(job: Job) -> Family:
    """A recipe for each match that is art or holds some."""
    recipe, tree = job.recipe, Tree(job)
    atlases: dict[str, Recipe] = {}
    problems: list[Problem] = []
    for pattern in recipe.each:
        matches = [m for m in tree.matches(pattern) if any(map(_is_art, tree.files(m)))]
        if not matches and not recipe.allow_empty and not tree.problems:
            problems.append(_no_art(job, tree, "each", pattern))
        for path, below, is_folder in matches:
            name = below if is_folder else posixpath.splitext(below)[0]
            name = name or os.path.basename(os.path.abspath(os.path.join(job.workspace.root, path)))
            atlases[path] = recipe._replace(
                name=f"{recipe.name}/{composed(name)}", sources=(path,), each=(), match=path
            )
    return Family(recipe, list(atlases.values()), tree.problems + problems, tree.places)


def _is_art(file: Entry) -> bool:
    return posixpath.splitext(file.path)[1][1:].lower() in ART


def _no_art(job: Job, tree: Tree, key: str, pattern: str) -> Problem:
    if tree.exists(pattern):
        why = "holds no art that Packrat reads"
    else:
        why = "matches no art" if set(pattern) & set("*?[") else "does not exist"
    why += ", outside `exclude`" if job.recipe.exclude and why != "does not exist" else ""
    return Problem(
        job.workspace.config,
        f'"{pattern}" in `atlas.{job.recipe.name}.{key}` {why}',
        "Correct the path, which counts from this file's folder, or set allow_empty = true",
    )


def _skipped(paths: list[str]) -> Iterator[Problem]:
    for path in paths:
        kind = path.rpartition(".")[2].upper()
        yield Problem(
            path, f"skipped, as Packrat cannot read {kind}", "Export a PNG, or `exclude` it"
        )
