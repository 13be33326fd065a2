"""Which files are an atlas's art, and which atlases an `each` stands for."""

import os
import posixpath
from typing import NamedTuple

from packrat_tasks.errors import Problem
from packrat_tasks.globs import has_wildcard
from packrat_tasks.model import Job, Recipe
from packrat_tasks.names import composed
from packrat_tasks.sources.tree import Entry, Tree

ART = frozenset(
    ("png", "apng", "gif", "webp", "jpg", "jpeg", "jfif", "bmp", "tga", "tif", "tiff")
) | {"ase", "aseprite"}
UNREADABLE = frozenset(
    ("psd", "psb", "svg", "xcf", "kra", "ora", "ai", "clip", "pdn", "pxo", "piskel", "pyxel")
) | {"avif", "heic", "jxl", "jp2", "qoi", "exr", "hdr", "ico", "pcx", "dds", "ktx", "ktx2"}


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
    warnings: list[Problem]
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
        if name.encode(errors="ignore").decode() != name:
            problems.append(Problem(path, "its name is not valid UTF-8", "Rename it"))
            art.remove((name, path))
    return Found(
        sorted(art), tree.problems + problems, list(map(_skipped, unreadable)), tree.places
    )


def expand_each(job: Job) -> Family:
    """A recipe for each match that is art or holds some. A final `/` matches only folders."""
    recipe, tree = job.recipe, Tree(job)
    atlases: dict[str, Recipe] = {}
    problems: list[Problem] = []
    unreadable: list[str] = []
    for pattern in recipe.each:
        empty = True
        for match in tree.matches(pattern.removesuffix("/")):
            if pattern.endswith("/") and not match.trail:
                continue
            if any(extension_of(file.path) in ART for file in tree.files(match)):
                empty = False
                atlases[match.path] = _member(job, match)
            else:
                unreadable += (p for p, _, _ in tree.files(match) if extension_of(p) in UNREADABLE)
        if empty and not recipe.allow_empty and not tree.problems:
            problems.append(_no_art(job, tree, "each", pattern))
    warnings = list(map(_skipped, unreadable))
    return Family(recipe, list(atlases.values()), tree.problems + problems, warnings, tree.places)


def extension_of(path: str) -> str:
    return os.path.splitext(path)[1][1:].lower()


def _member(job: Job, match: Entry) -> Recipe:
    name = match.below if match.trail else posixpath.splitext(match.below)[0]
    name = name or os.path.basename(os.path.abspath(os.path.join(job.workspace.root, match.path)))
    name = f"{job.recipe.name}/{composed(name)}"
    return job.recipe._replace(name=name, sources=(match.path,), each=(), match=match.path)


def _no_art(job: Job, tree: Tree, key: str, pattern: str) -> Problem:
    if not (tree.exists(pattern) or has_wildcard(pattern)):
        why = "does not exist"
    else:
        why = "has no art that Packrat reads" + (
            ", outside `exclude`" if job.recipe.exclude else ""
        )
    mend = "Correct the path, which counts from this file's folder, or set allow_empty = true"
    if "{" in pattern:
        mend = "List the alternatives one by one, as globs have no braces"
    cause = f'"{pattern}" in `atlas.{job.recipe.name}.{key}` {why}'
    return Problem(job.workspace.config, cause, mend)


def _skipped(path: str) -> Problem:
    cause = f"skipped, as Packrat cannot read {extension_of(path).upper()}"
    return Problem(path, cause, "Export a PNG, or `exclude` it")
