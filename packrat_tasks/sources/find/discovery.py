"""Which files are an atlas's art, and which atlases an `each` stands for."""

import os
import posixpath
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from packrat_tasks.base.errors import Problem
from packrat_tasks.base.globs import has_wildcard, matcher
from packrat_tasks.base.names import composed
from packrat_tasks.model import limits
from packrat_tasks.model.settings import Job, Recipe, Rule
from packrat_tasks.outputs.among_art import outputs_near
from packrat_tasks.sources.decode.types import EXPORT_EXTENSIONS, EXTENSIONS
from packrat_tasks.sources.find.clutter import conflict_copies, is_conflict_copy
from packrat_tasks.sources.find.exports import Exports
from packrat_tasks.sources.find.tree import Entry, Tree

# Image formats that Packrat does not read. Such a file is an error unless it has been exported.
UNREADABLE_EXTENSIONS = frozenset(
    {
        *("xcf", "krz", "clip", "pdn", "sai", "sai2", "mdp", "pxd"),
        *("procreate", "afphoto", "afdesign", "af", "pspimage", "pxo", "piskel", "pyxel", "pixil"),
        *("gal", "ai", "eps", "cdr", "sketch", "fig", "xd", "wmf", "emf"),
        *("heic", "heif", "jxl", "jp2", "j2k", "jxr", "qoi", "exr", "hdr", "ico", "icns"),
        *("cur", "pcx", "lbm", "iff", "dib", "pbm", "pgm", "ppm", "pnm", "pam", "xbm", "xpm"),
        *("dds", "ktx", "ktx2", "pvr", "astc", "basis"),
    }
)


class FoundArt(NamedTuple):
    art: list[tuple[str, str]]  # each source's name and path, sorted
    problems: list[Problem]
    watch_paths: set[str]  # the paths to watch for a change in this result
    exported: dict[str, str]  # the files that are not read, each with the export that wins


class EachTable(NamedTuple):
    """An `each` table and the atlases that it matches."""

    recipe: Recipe
    members: list[Recipe]
    problems: list[Problem]
    watch_paths: set[str]  # the paths to watch for a change in this result


def find_art(job: Job) -> FoundArt:
    """The files that an atlas's `sources` match, and anything that suggests art is missing."""
    recipe, tree, exports = job.recipe, Tree(job), Exports(job.workspace.root)
    art: list[tuple[str, str]] = []
    problems: list[Problem] = []
    keep_extension = recipe.settings.keep_extension
    for pattern in recipe.sources:
        count = len(art)
        unreadable: list[str] = []
        for match in tree.matches(pattern):
            folder = _listed_folder(pattern, match) if recipe.settings.keep_folder else ""
            for path_prefix, below, names in tree.files(match):
                relative_prefix = folder + below
                for name in sorted(names):  # This makes the final sort quick.
                    stem, _, extension = name.rpartition(".")
                    if stem and (
                        extension in EXPORT_EXTENSIONS
                        or _is_read(path_prefix + name, exports, pattern)
                    ):
                        art.append(
                            (
                                relative_prefix + (name if keep_extension else stem),
                                path_prefix + name,
                            )
                        )
                    elif stem and extension.lower() in UNREADABLE_EXTENSIONS:
                        unreadable.append(path_prefix + name)
                if len(art) > limits.MAX_ATLAS_FRAMES:
                    return FoundArt([], [_too_many(job)], tree.watch_paths, {})
        problems += _conflict_copies(recipe, pattern, [path for _, path in art[count:]])
        missing = [*_unexported(exports, unreadable), *_not_checked_out(tree, exports, pattern)]
        if len(art) == count and not (recipe.allow_empty or tree.problems or missing):
            problems.append(_no_art(job, tree, exports, "sources", pattern))
        problems += missing
    if len(recipe.sources) > 1 and any(map(_asks_for_masters, recipe.sources)):
        art = _without_exported(art, exports)
    joined_names = "".join([name for name, _ in art])
    if ".9" in joined_names:
        art = _without_nine_patch_originals(art, recipe.settings.sprite)
    if not joined_names.isascii():
        invalid = sorted({path for name, path in art if not _is_unicode(name)})
        problems += (Problem(path, "its name is not valid UTF-8", "Rename it") for path in invalid)
        art = [(composed(name), path) for name, path in art if _is_unicode(name)]
    art = sorted(art if len(recipe.sources) == 1 else dict.fromkeys(art))
    return FoundArt(
        art, list(dict.fromkeys(tree.problems + problems)), tree.watch_paths, exports.found
    )


def expand_each(job: Job) -> EachTable:
    """A recipe for each match that is art or holds some. A final `/` matches only folders."""
    recipe, tree, exports = job.recipe, Tree(job), Exports(job.workspace.root)
    atlases: dict[str, Recipe] = {}
    problems: list[Problem] = []
    for pattern in recipe.each:
        empty = True
        unreadable: list[str] = []
        matches = list(tree.matches(pattern.removesuffix("/")))
        baked = outputs_near(job.workspace, [match.path for match in matches])
        for match in matches:
            if pattern.endswith("/") and not match.is_folder:
                continue
            member = _recipe_for_match(job, match)
            inside = Tree(Job(job.workspace, member))  # Its `exclude` starts at the match.
            start = match._replace(relative="") if match.is_folder else match
            files = (path for path in _paths(inside, start) if path not in baked)
            is_plain = not baked and inside.plainly_holds_art(start)
            if is_plain or any(_is_read(path, exports, pattern) for path in files):
                empty = False
                atlases[match.path] = member
            else:
                paths = _paths(inside, start)
                unreadable += (p for p in paths if extension_of(p) in UNREADABLE_EXTENSIONS)
                tree.problems += inside.problems
                tree.watch_paths |= inside.watch_paths
        copies = _conflict_copies(recipe, pattern, list(atlases))
        missing = [
            *_unexported(exports, unreadable),
            *_not_checked_out(tree, exports, pattern.rstrip("/")),
        ]
        missing += (problem for problem in copies if not is_conflict_copy(problem.file))
        if empty and not (recipe.allow_empty or tree.problems or missing):
            problems.append(_no_art(job, tree, exports, "each", pattern))
        problems += missing
    if not (problems or tree.problems or recipe.allow_empty):
        problems += _rules_for_no_atlas(job, atlases.values())
    problems = list(dict.fromkeys(tree.problems + problems))
    return EachTable(recipe, list(atlases.values()), problems, tree.watch_paths)


def extension_of(path: str) -> str:
    return os.path.splitext(path)[1][1:].lower()


def nine_patch_names(names: Collection[str], rules: Sequence[Rule] = ()) -> set[str]:
    """The names that end in `.9`, unless plain by a rule, or numbered: `walk.9` beside `walk.8`."""
    marked = {name for name in names if ".9" in name and without_nine_patch_suffix(name) != name}
    plain: set[str] = set()
    for rule in rules if marked else ():
        borders = None if rule.choice else rule.values.get("nine_slice")
        if borders is False or (borders and plain):
            matched = set(filter(matcher(rule.match).match, marked))
            plain = plain - matched if borders else plain | matched
    marked -= plain
    known = set(names) if marked else set()
    renumbered = without_nine_patch_suffix
    return {n for n in marked if not {renumbered(n, ".8"), renumbered(n, ".10")} & known}


def without_nine_patch_suffix(name: str, instead: str = "") -> str:
    """Remove or replace a nine-patch's `.9`. With `keep_extension`, a `.png` follows it."""
    stem, _, extension = name.rpartition(".9")
    is_marked = stem[-1:] not in ("", "/") and extension.lower() in ("", ".png")
    return stem + instead + extension if is_marked else name


def _without_nine_patch_originals(
    art: list[tuple[str, str]], rules: Sequence[Rule]
) -> list[tuple[str, str]]:
    """Drop `panel.png` if there is a `panel.9.png` beside it, which was made from it."""
    marked = nine_patch_names([name for name, _ in art], rules)
    patches = (path for name, path in art if name in marked and extension_of(path) == "png")
    plain = {path[: -len(".9.png")] for path in patches}
    return [(n, path) for n, path in art if path[:-4] not in plain or extension_of(path) != "png"]


def _listed_folder(pattern: str, match: Entry) -> str:
    """Its name with a `/`. A glob lists the folder before its first wildcard, and a file none."""
    is_listed_file = not (match.is_folder or has_wildcard(pattern))
    name = posixpath.basename(match.path.removesuffix(match.relative).rstrip("/"))
    return "" if is_listed_file or name in ("", ".", "..") else f"{name}/"


def _paths(tree: Tree, match: Entry) -> Iterator[str]:
    return (files.path_prefix + name for files in tree.files(match) for name in files.names)


def _is_unicode(name: str) -> bool:
    return name.encode(errors="ignore").decode() == name


def _recipe_for_match(job: Job, match: Entry) -> Recipe:
    name = match.relative if match.is_folder else posixpath.splitext(match.relative)[0]
    name = name or os.path.basename(os.path.abspath(os.path.join(job.workspace.root, match.path)))
    member = job.recipe._replace(
        name=f"{job.recipe.name}/{composed(name)}",
        sources=(match.path,),
        each=(),
        match=match.path,
        match_name=composed(name),
    )
    member = member._replace(settings=member.settings.for_atlas(member.name))
    return member._replace(above_match=match.prefixes[1] if match.is_folder else "")


def _rules_for_no_atlas(job: Job, members: Collection[Recipe]) -> list[Problem]:
    names = {member.name for member in members}
    return [
        Problem(
            job.workspace.config,
            f"`only_in` in `{rule.where}` has `{name}`, which is no atlas of that table",
            "Correct the name, or remove the rule",
        )
        for rule in job.recipe.settings.sprite
        for name in rule.only_in
        if name not in names
    ]


def _no_art(job: Job, tree: Tree, exports: Exports, key: str, pattern: str) -> Problem:
    if job.recipe.match:
        return Problem(pattern, "its art went away during the run", "Run doit again")
    if not (tree.exists(pattern) or has_wildcard(pattern)):
        why = "does not exist"
    else:
        why = "has no art that Packrat reads" + (
            ", outside `exclude`" if job.recipe.exclude else ""
        )
    fix = "Correct the path, which is relative to this file's folder, or set allow_empty = true"
    if job.recipe.after:
        fix = f"Check that `doit {job.recipe.after[0]}` has made it, or correct the path"
    if "{" in pattern:
        fix = "List the alternatives one by one, as globs have no braces"
    if exports.found and why != "does not exist":
        path, export = next(reversed(exports.found.items()))
        why += f", as {export} wins over {path}"
        fix = "Include the export, or delete it"
    cause = f'"{pattern}" in `atlas.{job.recipe.name}.{key}` {why}'
    return Problem(job.workspace.config, cause, fix)


def _too_many(job: Job) -> Problem:
    cause = f"`atlas.{job.recipe.name}` is over the limit of {limits.MAX_ATLAS_FRAMES:,} sources"
    return Problem(job.workspace.config, cause, "Split the atlas")


def _is_read(path: str, exports: Exports, pattern: str) -> bool:
    extension = extension_of(path)
    if extension in EXPORT_EXTENSIONS:
        return True
    return extension in EXTENSIONS and (_asks_for_masters(pattern) or not exports.of(path))


def _asks_for_masters(pattern: str) -> bool:
    """Whether it is like `*.svg`. That matches no export, so giving way would lose the sprite."""
    extension = extension_of(pattern)
    return extension in EXTENSIONS and extension not in EXPORT_EXTENSIONS


def _without_exported(art: list[tuple[str, str]], exports: Exports) -> list[tuple[str, str]]:
    """Drop each master whose export is among the art too."""
    paths = {path for _, path in art}
    masters = [path for path in paths if extension_of(path) not in EXPORT_EXTENSIONS]
    exported = {path for path in masters if exports.beside(path) in paths and exports.of(path)}
    return [(name, path) for name, path in art if path not in exported]


def _unexported(exports: Exports, unreadable: list[str]) -> Iterator[Problem]:
    """Refuse each unreadable image, unless an export of the same name lies beside it."""
    for path in sorted(unreadable):
        if not exports.of(path):
            stem = posixpath.basename(path).rpartition(".")[0]
            cause = f"Packrat cannot read {extension_of(path).upper()}"
            yield Problem(path, cause, f"Export it as {stem}.png beside it, or `exclude` it")


def _conflict_copies(recipe: Recipe, pattern: str, paths: list[str]) -> Iterator[Problem]:
    """Refuse conflict copies, which may hold the newer work, unless the config names them."""
    for path in conflict_copies(paths):
        if recipe.match or not is_conflict_copy(pattern):
            fix = "Keep the right version under the plain name and delete this, or `exclude` it"
            yield Problem(path, "this is a sync tool's copy of edits that conflicted", fix)


def _not_checked_out(tree: Tree, exports: Exports, pattern: str) -> Iterator[Problem]:
    if paths := [p for p in tree.not_checked_out(pattern) if _is_read(p, exports, pattern)]:
        which = f"it and {len(paths) - 1:,} more files" if paths[1:] else "it"
        fix = "Add the folder with `git sparse-checkout add`, or `exclude` it"
        yield Problem(paths[0], f"this sparse checkout leaves {which} out", fix)
