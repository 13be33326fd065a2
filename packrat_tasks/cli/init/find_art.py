"""Guesses which folders of a project hold its art, and which images in them are not sprites."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from packrat_tasks.base import globs
from packrat_tasks.base.errors import PackratError, Problem
from packrat_tasks.base.names import composed, folded, from_disk, is_below, joined, natural
from packrat_tasks.cli.files import read_start
from packrat_tasks.cli.init.name_clashes import stem_of, superseded
from packrat_tasks.cli.init.omissions import Omission, Reason, replaced_by
from packrat_tasks.cli.init.pages import packed_pages
from packrat_tasks.cli.init.screenshots import is_for_a_store, may_be_for_a_store
from packrat_tasks.cli.init.sizes import size_of
from packrat_tasks.outputs.recognition import without_outputs
from packrat_tasks.sources.decode.types import EXPORT_EXTENSIONS, EXTENSIONS
from packrat_tasks.sources.find.checkout import placeholder_problem
from packrat_tasks.sources.find.clutter import HIDDEN_PREFIXES, is_clutter
from packrat_tasks.sources.find.discovery import UNREADABLE_EXTENSIONS, extension_of
from packrat_tasks.sources.find.exports import Exports
from packrat_tasks.sources.find.files import with_evicted

MAX_ENTRIES = 1_000_000
_MAX_SUBFOLDERS = 2_000  # how many subfolders of a skipped folder are checked for images
_SMALLEST_SCREEN = 240 * 160

_ART_FOLDER = re.compile(r"(?i)art(work)?|assets|gfx|graphics|images|img|sprites|textures")
# A name in `_SELDOM_ART`, such as `build` or `store`, counts as art only inside an art folder.
_NEVER_ART = re.compile(
    r"(?i)bower_components|site-packages|__\w+__|.*screen[-_ ]?shots?|fastlane"
    r"|(app|play)[-_ ]?store|google[-_ ]?play|store[-_ ]?listings?|press[-_ ]?kit"
)
_SELDOM_ART = re.compile(
    r"(?i)(cmake-)?build([-_].*)?|dist|out|target|bin|obj|exports?|coverage|htmlcov|te?mp|venv"
    r"|docs?|documentation|_site|tests?|vendor|third[-_]?party|external|_?deps|addons|cocos2d"
    r"|(mipmap|drawable)(-.*)?|.*\.(xcassets|iconset)"
    r"|ios|lwjgl3?|proj\..*|src-tauri"  # launchers, with their icons
    r"|(store|steam|itch)([-_. ]?(assets|page|io))?|metadata|marketing|press|promo"
)
_TOOL_FOLDER_FILES = {"pyvenv.cfg", "conda-meta", "CMakeCache.txt", "CACHEDIR.TAG"}
_NO_SPRITE = re.compile(
    r"(?i)(favicon|apple-touch-icon|android-chrome|ic_launcher).*|feature[-_ ]?graphic"
    r"|screen[-_ ]?shot[^a-z]*"
)
_NO_SPRITE_AT_TOP = re.compile(r"(?i)(icon|logo|banner|cover|preview|demo|splash)[-_ @0-9x]*")
_LOGO = re.compile(r"(?i)(.*[-_. ])?logo([-_. ].*)?")
_TEMPLATE_LOGO = re.compile(r"(vite|react|vue|svelte|javascript|typescript)\.svg")
_MASTERS_FOLDER = re.compile(
    r"(?i)(.*[-_ ])?(src|sources?|raw|masters?|originals?|psds?|krita|svgs?)"
)
_SCREENSHOT = re.compile(r"(?i)screen[-_ ]?shot")


class ArtFolder(NamedTuple):
    """A folder of art, or the loose files at the top. Paths are relative to the project."""

    path: str  # "" at the top
    art: list[str]
    excluded: dict[str, Omission]  # files in it that must not be baked


class ArtSearch:
    """Searches a project for art.

    `left_out` has each image, or folder of images, that will not be baked. `doubts` has the images
    that will be baked but may not be art, each with what else it may be.
    """

    def __init__(self, root: str) -> None:
        self.left_out: dict[str, Omission] = {}
        self._root = root
        self._ignored = globs.matcher(tuple(_ignored_by_git(root)))
        self._needs_no_exclude: set[str] = set()  # the bake skips or reports these by itself

        files = self.files = list(self._files())
        exports = Exports(root)
        exported = {path for path in files if _is_master(path) and exports.of(path)}
        art = [p for p in files if extension_of(p) in EXTENSIONS and p not in exported]
        others = [path for path in files if extension_of(path) not in EXTENSIONS]
        pages, doubts = packed_pages(root, art, others) if art else ({}, {})
        self.left_out |= pages
        self.left_out |= {
            path: Omission(Reason.NO_SPRITE) for path in art if self._is_no_sprite(path)
        }
        self.left_out |= _exported_elsewhere([path for path in art if path not in self.left_out])
        self.left_out |= superseded(root, [path for path in art if path not in self.left_out])
        self._art = [path for path in art if path not in self.left_out]
        doubts |= {path: "a screenshot" for path in self._art if may_be_for_a_store(root, path)}
        self.doubts = {path: doubts[path] for path in self._art if path in doubts}
        unreadable = [path for path in others if extension_of(path) in UNREADABLE_EXTENSIONS]
        self._leave_out_unreadable([*unreadable, *sorted(exported)], art)

    def art_folders(self) -> list[ArtFolder]:
        """One for each folder at the top that has art, most files first."""
        by_top: dict[str, list[str]] = defaultdict(list)
        for path in sorted(self._art, key=natural):
            by_top[path.partition("/")[0] if "/" in path else ""].append(path)
        found = ((_common_folder(art) if top else "", art) for top, art in by_top.items())
        folders = [ArtFolder(path, art, self._excluded_from(path, art)) for path, art in found]
        return sorted(folders, key=lambda folder: (-len(folder.art), folder.path))

    def _excluded_from(self, folder: str, art: list[str]) -> dict[str, Omission]:
        extensions = tuple({posixpath.splitext(path)[1] for path in art})

        def is_inside(path: str) -> bool:
            if folder:
                return path.startswith(f"{folder}/")
            return "/" not in path and path.endswith(extensions)

        paths = filter(is_inside, self.left_out.keys() - self._needs_no_exclude)
        return {path: self.left_out[path] for path in paths}

    def _files(self) -> Iterator[str]:
        """Follows links as a bake does: never in a loop."""
        # Each folder to search, with the real paths of the folders above it.
        waiting: list[tuple[str, tuple[str, ...]]] = [("", ())]
        entries = 0
        for folder, parents in waiting:  # The list grows during the loop.
            real = os.path.realpath(joined(self._root, folder))
            if any(is_below(path, real) for path in parents):
                continue
            files, folders = self._listing(folder)
            entries += len(files) + len(folders)
            if entries > MAX_ENTRIES:
                cause = f"there are over {MAX_ENTRIES:,} files and folders to search for art"
                fix = "Run `packrat init` closer to the art, or write packrat.toml yourself"
                raise PackratError([Problem(os.path.basename(self._root) or "/", cause, fix)])
            if folder and not _TOOL_FOLDER_FILES.isdisjoint(files + folders):
                self._skip(folder)
            else:
                yield from (posixpath.join(folder, name) for name in files)
                subfolders = self._folders_to_search(folder, folders)
                waiting += ((path, (*parents, real)) for path in subfolders)

    def _listing(self, folder: str) -> tuple[list[str], list[str]]:
        """The names of files and of folders."""
        files: list[str] = []
        folders: list[str] = []
        try:
            with os.scandir(joined(self._root, folder)) as items:
                for item in items:
                    is_folder = os.path.isdir(item) if item.is_symlink() else item.is_dir()
                    (folders if is_folder else files).append(from_disk(item.name))
        except OSError as error:
            self._cannot_search(folder, f"({error.strerror})")
        files = _visible(without_outputs(joined(self._root, folder), with_evicted(files)))
        folders = sorted(name for name in _visible(folders) if not is_clutter(name))
        links = [posixpath.join(folder, name) for name in files if "." not in name]
        for path in links if files or folders else [folder]:
            if problem := placeholder_problem(path, joined(self._root, path)):
                self._cannot_search(path, f"({problem.cause})")
        return files, folders

    def _cannot_search(self, folder: str, detail: str) -> None:
        self.left_out[folder] = Omission(Reason.UNSEARCHED, detail)
        self._needs_no_exclude.add(folder)

    def _folders_to_search(self, parent: str, names: list[str]) -> Iterator[str]:
        among_art = any(map(_ART_FOLDER.fullmatch, parent.split("/")))
        for name in names:
            path = posixpath.join(parent, name)
            if not parent and self._links_to_project(name):
                continue
            ignored = self._ignored.match(composed(path))
            named_as_art = among_art or _ART_FOLDER.fullmatch(name)
            if _NEVER_ART.fullmatch(name) or (_SELDOM_ART.fullmatch(name) and not named_as_art):
                self._skip(path)
            elif ignored and not named_as_art:
                self._skip(path, "listed in .gitignore")
            else:
                yield path

    def _skip(self, folder: str, reason: str = "") -> None:
        """Records a skipped folder, unless it has no images."""
        walk = os.walk(joined(self._root, folder), followlinks=True)
        names = (name for _, _, files in islice(walk, _MAX_SUBFOLDERS) for name in files)
        if any(extension_of(name) in EXTENSIONS | UNREADABLE_EXTENSIONS for name in names) or next(
            walk, None
        ):
            self.left_out[folder] = Omission(Reason.FOLDER, reason and f"({reason})")

    def _links_to_project(self, name: str) -> bool:
        """Whether this is a link to a folder of the repository, or to one that holds it."""
        link = joined(self._root, name)
        root, target = os.path.realpath(self._root), os.path.realpath(link)
        return os.path.islink(link) and (is_below(root, target) or is_below(target, root))

    def _is_no_sprite(self, path: str) -> bool:
        """Judged by name and size, so that a small `screenshot_button` still counts as art."""
        stem = stem_of(posixpath.basename(path))
        if _NO_SPRITE.fullmatch(stem) or ("/" not in path and _NO_SPRITE_AT_TOP.fullmatch(stem)):
            return True
        if _is_master(path) and _is_branding(path):
            return True
        width, height = size_of(joined(self._root, path)) if _SCREENSHOT.search(stem) else (0, 0)
        return width * height >= _SMALLEST_SCREEN or is_for_a_store(self._root, path)

    def _leave_out_unreadable(self, paths: list[str], art: list[str]) -> None:
        """A file with an export is not excluded, so deleting the export will be an error."""
        baked = {folded(stem_of(path)): path for path in self._art}
        others = {stem_of(path): path for path in art}
        for path in paths:
            if export := baked.get(folded(stem_of(path))):
                self.left_out[path] = replaced_by(export)
                self._needs_no_exclude.add(path)
            elif export := others.get(stem_of(path)):
                self.left_out[path] = Omission(self.left_out[export].reason, f"(like {export})")
            elif self._is_no_sprite(path):
                self.left_out[path] = Omission(Reason.NO_SPRITE)
            else:
                self.left_out[path] = Omission(Reason.UNREADABLE)


def _is_master(path: str) -> bool:
    """Whether it is of a type that Packrat reads only if it has no export."""
    extension = extension_of(path)
    return extension in EXTENSIONS and extension not in EXPORT_EXTENSIONS


def _is_branding(path: str) -> bool:
    *folders, name = path.split("/")
    is_named = _LOGO.fullmatch(stem_of(name)) or _NO_SPRITE_AT_TOP.fullmatch(stem_of(name))
    is_outside_art = not any(map(_ART_FOLDER.fullmatch, folders))
    return bool(_TEMPLATE_LOGO.fullmatch(name) or (is_named and is_outside_art))


def _exported_elsewhere(art: list[str]) -> dict[str, Omission]:
    """Masters in a folder such as `source`, whose exports are kept in another."""
    exports = {stem_of(posixpath.basename(path)): path for path in art if not _is_master(path)}
    left_out = {}
    for path in filter(_is_master, art):
        *folders, name = path.split("/")
        if export := exports.get(stem_of(name)):
            apart = set(folders) - set(export.split("/"))
            if any(map(_MASTERS_FOLDER.fullmatch, apart)):
                left_out[path] = replaced_by(export)
    return left_out


def _visible(names: list[str]) -> list[str]:
    return [name for name in names if not name.startswith(HIDDEN_PREFIXES)]


def _common_folder(art: list[str]) -> str:
    """The nearest folder above all this art that has a name like `art`, or else the nearest."""
    parts = posixpath.commonpath(list({posixpath.dirname(path) for path in art})).split("/")
    named = [depth for depth, part in enumerate(parts, 1) if _ART_FOLDER.fullmatch(part)]
    return "/".join(parts[: max(named, default=len(parts))])


def _ignored_by_git(root: str) -> Iterator[str]:
    """Globs for the top `.gitignore`. Patterns that match everything are skipped."""
    lines = read_start(joined(root, ".gitignore")).decode("utf-8-sig", "replace").splitlines()
    for line in (line.strip().rstrip("/") for line in lines):
        if line.strip("/*") and not line.startswith(("#", "!")):
            yield line.lstrip("/") if "/" in line else f"**/{line}"
