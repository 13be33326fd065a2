"""Which files are an atlas's art, and which atlases an `each` stands for."""

import os
import posixpath
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from packrat_tasks.base.errors import Problem
from packrat_tasks.base.globs import has_wildcard
from packrat_tasks.base.names import composed, folded, from_disk, joined
from packrat_tasks.model import limits
from packrat_tasks.model.settings import Job, Recipe
from packrat_tasks.sources.decode.types import EXTENSIONS
from packrat_tasks.sources.find.clutter import conflict_copies, is_conflict_copy
from packrat_tasks.sources.find.tree import Entry, Tree

ART = EXTENSIONS
# Image formats that Packrat does not read. Such a file is an error unless it has been exported.
UNREADABLE = frozenset(
    {
        *("psd", "psb", "xcf", "kra", "krz", "ora", "clip", "pdn", "sai", "sai2", "mdp", "pxd"),
        *("procreate", "afphoto", "afdesign", "af", "pspimage", "pxo", "piskel", "pyxel", "pixil"),
        *("gal", "svg", "svgz", "ai", "eps", "cdr", "sketch", "fig", "xd", "wmf", "emf"),
        *("avif", "heic", "heif", "jxl", "jp2", "j2k", "jxr", "qoi", "exr", "hdr", "ico", "icns"),
        *("cur", "pcx", "lbm", "iff", "dib", "pbm", "pgm", "ppm", "pnm", "pam", "xbm", "xpm"),
        *("dds", "ktx", "ktx2", "pvr", "astc", "basis"),
    }
)


class Found(NamedTuple):
    art: list[tuple[str, str]]  # each source's name and path, sorted
    problems: list[Problem]
    places: set[str]


class Family(NamedTuple):
    """An `each` table and the atlases that it matches."""

    recipe: Recipe
    members: list[Recipe]
    problems: list[Problem]
    places: set[str]


def find_art(job: Job) -> Found:
    recipe, tree = job.recipe, Tree(job)
    art: list[tuple[str, str]] = []
    problems: list[Problem] = []
    whole = recipe.settings.keep_extension
    for pattern in recipe.sources:
        count = len(art)
        unreadable: list[str] = []
        for match in tree.matches(pattern):
            for path_start, below_start, names in tree.files(match):
                for name in sorted(names):  # which leaves the last sort little to do
                    stem, _, extension = name.rpartition(".")
                    if stem and (extension in ART or extension.lower() in ART):
                        art.append((below_start + (name if whole else stem), path_start + name))
                    elif stem and extension.lower() in UNREADABLE:
                        unreadable.append(path_start + name)
                if len(art) > limits.MAX_ATLAS_FRAMES:
                    return Found([], [_too_many(job)], tree.places)
        problems += _conflict_copies(recipe, pattern, [path for _, path in art[count:]])
        lacking = [*_unexported(job, unreadable), *_not_checked_out(tree, pattern)]
        if len(art) == count and not (recipe.allow_empty or tree.problems or lacking):
            problems.append(_no_art(job, tree, "sources", pattern))
        problems += lacking
    names_in_a_row = "".join([name for name, _ in art])
    if ".9" in names_in_a_row:
        art = _without_unmarked(art)
    if not names_in_a_row.isascii():
        garbled = sorted({path for name, path in art if not _is_text(name)})
        problems += (Problem(path, "its name is not valid UTF-8", "Rename it") for path in garbled)
        art = [(composed(name), path) for name, path in art if _is_text(name)]
    art = sorted(art if len(recipe.sources) == 1 else dict.fromkeys(art))
    return Found(art, list(dict.fromkeys(tree.problems + problems)), tree.places)


def expand_each(job: Job) -> Family:
    """A recipe for each match that is art or holds some. A final `/` matches only folders."""
    recipe, tree = job.recipe, Tree(job)
    atlases: dict[str, Recipe] = {}
    problems: list[Problem] = []
    for pattern in recipe.each:
        empty = True
        unreadable: list[str] = []
        for match in tree.matches(pattern.removesuffix("/")):
            if pattern.endswith("/") and not match.trail:
                continue
            member = _member(job, match)
            inside = Tree(Job(job.workspace, member))  # for which `exclude` counts from the match
            start = match._replace(below="") if match.trail else match
            if any(extension_of(path) in ART for path in _paths(inside, start)):
                empty = False
                atlases[match.path] = member
            else:
                unreadable += (p for p in _paths(inside, start) if extension_of(p) in UNREADABLE)
                tree.problems += inside.problems
                tree.places |= inside.places
        copies = _conflict_copies(recipe, pattern, list(atlases))
        lacking = [*_unexported(job, unreadable), *_not_checked_out(tree, pattern.rstrip("/"))]
        lacking += (problem for problem in copies if not is_conflict_copy(problem.file))
        if empty and not (recipe.allow_empty or tree.problems or lacking):
            problems.append(_no_art(job, tree, "each", pattern))
        problems += lacking
    problems = list(dict.fromkeys(tree.problems + problems))
    return Family(recipe, list(atlases.values()), problems, tree.places)


def extension_of(path: str) -> str:
    return os.path.splitext(path)[1][1:].lower()


def nine_patch_names(names: Collection[str]) -> set[str]:
    """Those that end in `.9`, but for the ninth of a run: `walk.9` beside `walk.8` or `walk.10`."""
    marked = {name for name in names if ".9" in name and unmarked(name) != name}
    known = set(names) if marked else ()
    return {n for n in marked if unmarked(n, ".8") not in known and unmarked(n, ".10") not in known}


def unmarked(name: str, instead: str = "") -> str:
    """A name without its final `.9`, which `keep_extension` leaves before a `.png`."""
    stem, _, extension = name.rpartition(".9")
    is_marked = stem[-1:] not in ("", "/") and extension.lower() in ("", ".png")
    return stem + instead + extension if is_marked else name


def _without_unmarked(art: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """`panel.9.png` stands for the `panel.png` beside it, from which it was made."""
    marked = nine_patch_names([name for name, _ in art])
    patches = (path for name, path in art if name in marked and extension_of(path) == "png")
    plain = {path[: -len(".9.png")] for path in patches}
    return [(n, path) for n, path in art if path[:-4] not in plain or extension_of(path) != "png"]


def _paths(tree: Tree, match: Entry) -> Iterator[str]:
    return (files.path_start + name for files in tree.files(match) for name in files.names)


def _is_text(name: str) -> bool:
    return name.encode(errors="ignore").decode() == name


def _member(job: Job, match: Entry) -> Recipe:
    name = match.below if match.trail else posixpath.splitext(match.below)[0]
    name = name or os.path.basename(os.path.abspath(os.path.join(job.workspace.root, match.path)))
    name = f"{job.recipe.name}/{composed(name)}"
    member = job.recipe._replace(name=name, sources=(match.path,), each=(), match=match.path)
    return member._replace(above_match=match.starts[1] if match.trail else "")


def _no_art(job: Job, tree: Tree, key: str, pattern: str) -> Problem:
    if job.recipe.match:
        return Problem(pattern, "its art went away during the run", "Run doit again")
    if not (tree.exists(pattern) or has_wildcard(pattern)):
        why = "does not exist"
    else:
        why = "has no art that Packrat reads" + (
            ", outside `exclude`" if job.recipe.exclude else ""
        )
    fix = "Correct the path, which counts from this file's folder, or set allow_empty = true"
    if job.recipe.after:
        fix = f"Check that `doit {job.recipe.after[0]}` has made it, or correct the path"
    if "{" in pattern:
        fix = "List the alternatives one by one, as globs have no braces"
    cause = f'"{pattern}" in `atlas.{job.recipe.name}.{key}` {why}'
    return Problem(job.workspace.config, cause, fix)


def _too_many(job: Job) -> Problem:
    cause = f"`atlas.{job.recipe.name}` is over the limit of {limits.MAX_ATLAS_FRAMES:,} sources"
    return Problem(job.workspace.config, cause, "Split the atlas")


def _unexported(job: Job, unreadable: list[str]) -> Iterator[Problem]:
    """An export is a file of the same name that Packrat reads, whether or not it is listed."""

    @cache
    def exports_in(folder: str) -> set[str]:
        with suppress(OSError):
            names = map(from_disk, os.listdir(joined(job.workspace.root, folder)))
            stems = {folded(n.rpartition(".")[0]) for n in names if extension_of(n) in ART}
            return stems | set(map(unmarked, stems))
        return set()

    for path in sorted(unreadable):
        folder, name = posixpath.split(path)
        stem = name.rpartition(".")[0]
        if folded(stem) not in exports_in(folder):
            cause = f"Packrat cannot read {extension_of(path).upper()}"
            yield Problem(path, cause, f"Export it as {stem}.png beside it, or `exclude` it")


def _conflict_copies(recipe: Recipe, pattern: str, paths: list[str]) -> Iterator[Problem]:
    """Such a copy may hold the newer work, so it is not just skipped. One can be asked for."""
    for path in conflict_copies(paths):
        if recipe.match or not is_conflict_copy(pattern):
            fix = "Keep the right version under the plain name and delete this, or `exclude` it"
            yield Problem(path, "this is a sync tool's copy of edits that conflicted", fix)


def _not_checked_out(tree: Tree, pattern: str) -> Iterator[Problem]:
    if paths := [path for path in tree.not_checked_out(pattern) if extension_of(path) in ART]:
        which = f"it and {len(paths) - 1:,} more files" if paths[1:] else "it"
        fix = "Add the folder with `git sparse-checkout add`, or `exclude` it"
        yield Problem(paths[0], f"this sparse checkout leaves {which} out", fix)
