"""Walk the user's folders in a fixed order, following links and skipping what is excluded."""

import errno
import os
import posixpath
import stat
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from packrat_tasks.base import globs
from packrat_tasks.base.errors import Problem
from packrat_tasks.base.names import composed, from_disk, is_below, joined
from packrat_tasks.model import limits
from packrat_tasks.model.settings import Job
from packrat_tasks.outputs.recognition import without_outputs
from packrat_tasks.sources.decode.types import EXPORT_EXTENSIONS, EXTENSIONS
from packrat_tasks.sources.find.checkout import (
    absent_submodules,
    is_text_link,
    left_out_by_sparse_checkout,
    placeholder_problem,
    unfetched,
)
from packrat_tasks.sources.find.clutter import HIDDEN_PREFIXES, WINDOWS_FOLDER_FILES, is_clutter
from packrat_tasks.sources.find.files import out_of_reach, still_exists, stub_of

_MANY = 4  # So many files with one extension in a folder are real files, not links saved as text.


class Entry(NamedTuple):
    """A file or a folder."""

    path: str  # from the config's folder
    relative: str  # from the folder that the config lists, or from the fixed part of a glob
    real_paths: tuple[str, ...] = ()  # of the folders walked to get here and itself; not for a file

    @property
    def is_folder(self) -> bool:
        return bool(self.real_paths)

    @property
    def prefixes(self) -> tuple[str, str]:
        """What goes before a name in this folder, to make its `path` and its `relative`."""
        path_prefix = "" if self.path == "." else posixpath.join(self.path, "")
        return path_prefix, posixpath.join(self.relative, "")


class Files(NamedTuple):
    """The files of one folder, as bare names: an `Entry` for each would slow every run."""

    path_prefix: str
    relative_prefix: str
    names: list[str]


class Tree:
    """The files and folders that a recipe can see.

    Folders that cannot be walked go to `problems`. `watch_paths` collects each path that was asked
    for by name and each link that was met. To see any change, watch those and everything in them.
    """

    def __init__(self, job: Job) -> None:
        self.problems: list[Problem] = []
        self.watch_paths: set[str] = set()
        self._workspace, self._root = job.workspace, job.workspace.root
        self._real_paths: dict[str, str] = {}  # of the folders that were asked for by name
        self._exclude = job.recipe.exclude
        self._above_match = job.recipe.above_match
        anywhere = tuple(pattern for pattern in self._exclude if pattern.startswith("**/"))
        inner = tuple(pattern for pattern in self._exclude if pattern.startswith("./"))
        anchored = tuple(pattern for pattern in self._exclude if pattern not in anywhere + inner)
        self._exclude_inside = globs.matcher(tuple(pattern[2:] for pattern in inner), or_below=True)
        self._exclude_anywhere = globs.matcher(anywhere, or_below=True)
        # `packrat init` may list thousands of paths, which would make one expression slow.
        self._exclude_paths = {composed(p) for p in anchored if not globs.has_wildcard(p)}
        self._exclude_globs = globs.matcher(
            tuple(filter(globs.has_wildcard, anchored)), or_below=True
        )

    def matches(self, pattern: str) -> Iterator[Entry]:
        """The files and folders that a path or a glob names."""
        pattern = pattern if pattern.isascii() else self._as_on_disk(pattern)
        if self.exists(pattern) or not globs.has_wildcard(pattern):
            yield from self._entry_at(pattern)
            return
        base, parts = self._split(pattern)
        for start in self._entry_at(base):
            if start.is_folder:
                yield from self._glob(start, parts)

    def not_checked_out(self, pattern: str) -> Iterator[str]:
        """The files that match a path or a glob, but that a sparse checkout leaves out.

        A missing submodule that might hold matches goes to `problems`.
        """
        is_glob = globs.has_wildcard(pattern) and not self.exists(pattern)
        base, parts = self._split(pattern) if is_glob else (pattern, ["**"])
        folder = self._real_paths.get(base) or os.path.realpath(joined(self._root, base))
        start = Entry(base, "").prefixes[0]

        def included(full_paths: list[str]) -> Iterator[str]:
            for full_path in full_paths:
                if full_path.startswith(folder + os.sep) and not os.path.lexists(full_path):
                    relative = from_disk(full_path[len(folder) + 1 :]).replace(os.sep, "/")
                    names = relative.split("/")
                    skipped = (n.startswith(HIDDEN_PREFIXES) or is_clutter(n) for n in names)
                    if not (any(skipped) or self._excluded(start + relative, relative)):
                        yield relative

        starts = tuple("/".join(parts[: count + 1]) for count in range(len(parts)))
        for relative in included(absent_submodules(folder)):
            if globs.matcher(starts, or_below=True).match(composed(relative)):
                self.problems.append(unfetched(start + relative))
        for relative in included(left_out_by_sparse_checkout(folder)):
            if globs.matcher(starts[-1:], or_below=True).match(composed(relative)):
                yield start + relative

    def files(self, entry: Entry) -> Iterator[Files]:
        """A file itself, or all the files inside a folder."""
        if not entry.is_folder:
            name = posixpath.basename(entry.path)
            yield Files(entry.path.removesuffix(name), entry.relative.removesuffix(name), [name])
            return
        files, folders = self._contents(entry)
        yield files
        for folder in folders:
            yield from self.files(folder)

    def plainly_holds_art(self, entry: Entry) -> bool:
        """Whether the first image in a folder is art. If not, only `files` can tell if any is."""
        if not 0 < len(entry.real_paths) <= limits.MAX_FOLDER_DEPTH:
            return False
        with suppress(OSError):
            names = os.listdir(real := entry.real_paths[-1])
            image = next((n for n in names if n.rpartition(".")[2] in EXPORT_EXTENSIONS), "")
            if "." in image and ".manifest." not in "/".join(names):
                is_file = os.path.isfile(os.path.join(real, image))
                return is_file and bool(self._included([from_disk(image)], *entry.prefixes))
        return False

    def exists(self, path: str) -> bool:
        return os.path.lexists(joined(self._root, path))

    @cached_property
    def _cache(self) -> str:
        return os.path.realpath(self._workspace.cache)

    def _split(self, glob: str) -> tuple[str, list[str]]:
        """Split a glob into the folder before its first wildcard, and the remaining parts."""
        parts = glob.split("/")
        fixed = 0
        while not globs.has_wildcard(parts[fixed]) or self.exists("/".join(parts[: fixed + 1])):
            fixed += 1
        return "/".join(parts[:fixed]) or ("/" if fixed else "."), parts[fixed:]

    def _as_on_disk(self, pattern: str) -> str:
        """Spell accents as the disk does. macOS decomposes them, and a keyboard does not."""
        done: list[str] = []
        for part in pattern.split("/"):
            forms = (part, *(unicodedata.normalize(form, part) for form in ("NFC", "NFD")))
            done.append(next((f for f in forms if self.exists("/".join([*done, f]))), part))
        return "/".join(done)

    def _entry_at(self, path: str) -> Iterator[Entry]:
        """The entry at a path that the config names, if it exists and is not excluded."""
        full_path, name = joined(self._root, path), posixpath.basename(path)
        self.watch_paths.add(full_path)
        if self._excluded(path, name, by_name=True):
            return
        try:
            is_folder = stat.S_ISDIR(os.stat(full_path).st_mode)
        except PermissionError as error:
            cause = f"cannot be reached ({error.strerror})"
            self._refuse(path, cause, "Make the folders above it readable")
            return
        except OSError:
            is_folder = False
        if is_folder or (_may_be_links([name]) and is_text_link(full_path)):
            real = self._real_paths[path] = os.path.realpath(full_path)
            yield Entry(path, "", (real,))
        elif self.exists(path):
            yield Entry(path, name)
        else:
            self._refuse_if_in_icloud(path)
            # The nearest parent that exists may be a submodule or a link that git did not fetch.
            while (path := posixpath.dirname(path)) and not self.exists(path):
                pass
            self._refuse_placeholder(path)

    def _glob(self, start: Entry, parts: Sequence[str]) -> Iterator[Entry]:
        whole = globs.matcher(("/".join(parts),)).match
        deep = next((depth for depth, part in enumerate(parts) if "**" in part), None)
        steps = [globs.matcher((part,)).match for part in parts[: -1 if deep is None else deep]]

        def search(folder: Entry, depth: int) -> Iterator[Entry]:
            for child in self._children(folder):
                relative = composed(child.relative)
                if whole(relative):
                    yield child  # A folder brings all that it holds, so look no further.
                elif child.is_folder:
                    name = relative.rpartition("/")[2]
                    if steps[depth](name) if depth < len(steps) else deep is not None:
                        yield from search(child, depth + 1)

        return search(start, 0)

    def _children(self, folder: Entry) -> list[Entry]:
        (path_prefix, relative_prefix, names), folders = self._contents(folder)
        return sorted(
            [*(Entry(path_prefix + name, relative_prefix + name) for name in names), *folders]
        )

    def _contents(self, folder: Entry) -> tuple[Files, list[Entry]]:
        """The files and the subfolders of one folder."""
        items = self._listing(folder)
        names = [item.name for item in items if item.is_file(follow_symlinks=False)]
        others = [] if len(names) == len(items) else [i for i in items if not _is_plain_file(i)]
        names = names if "".join(names).isascii() else list(map(from_disk, names))
        path_prefix, relative_prefix = folder.prefixes
        folders = []
        by_name = {from_disk(item.name): item for item in others}
        for name in sorted(self._included(list(by_name), path_prefix, relative_prefix)):
            item, linked = by_name[name], _is_link(by_name[name])
            if _leads_to_folder(item) if linked else item.is_dir():
                real = os.path.realpath(item) if linked else item.path
                loops = any(is_below(path, real) for path in folder.real_paths)
                if is_clutter(name) or real == self._cache or loops:
                    continue
                folders.append(
                    Entry(path_prefix + name, relative_prefix + name, (*folder.real_paths, real))
                )
            else:
                names.append(name)
            if linked:
                self.watch_paths.add(item.path)
        if ".icloud" in "/".join(names):  # One search is quicker than a test of each name.
            for name in self._included(
                [*filter(None, map(stub_of, names))], path_prefix, relative_prefix
            ):
                self._refuse_if_in_icloud(path_prefix + name)
        names = without_outputs(folder.real_paths[-1], names)
        names = self._included(names, path_prefix, relative_prefix)
        for name in _may_be_links(names):
            if is_text_link(full_path := joined(folder.real_paths[-1], name)):
                folders.append(Entry(path_prefix + name, relative_prefix + name, (full_path,)))
                self.watch_paths.add(full_path)
        if (
            not folders
            and len(names) <= len(WINDOWS_FOLDER_FILES)
            and set(names) <= WINDOWS_FOLDER_FILES
        ):
            self._refuse_placeholder(folder.path)
        return Files(path_prefix, relative_prefix, names), folders

    def _included(self, names: list[str], path_prefix: str, relative_prefix: str) -> list[str]:
        """Drop the names in one folder that are hidden, temporary or excluded."""
        text = "/" + "/".join(names)
        if any(f"/{start}" in text for start in HIDDEN_PREFIXES):
            names = [name for name in names if not name.startswith(HIDDEN_PREFIXES)]
        if self._exclude:
            return [n for n in names if not self._excluded(path_prefix + n, relative_prefix + n)]
        return names

    def _listing(self, folder: Entry) -> list[os.DirEntry[str]]:
        if len(folder.real_paths) - 1 > limits.MAX_FOLDER_DEPTH:
            cause = f"this folder's depth is over the limit of {limits.MAX_FOLDER_DEPTH} levels"
            self._refuse(folder.path, cause, "Simplify the folders, or `exclude` some")
            return []
        try:
            with os.scandir(folder.real_paths[-1]) as listing:
                return list(listing)
        except FileNotFoundError:
            if self.exists(folder.path):
                fix = "Mount its target, or remove or `exclude` the link"
                self._refuse(folder.path, "this link leads nowhere", fix)
            elif still_exists(folder.real_paths[-1]):  # Otherwise it was deleted just now.
                self.problems.append(out_of_reach(folder.path))
        except NotADirectoryError:  # a link that was checked out as text, or a file since just now
            pass
        except OSError as error:
            cause = f"this folder cannot be listed ({error.strerror})"
            self._refuse(folder.path, cause, "Make it readable, or `exclude` it")
        return []

    def _refuse(self, path: str, cause: str, fix: str) -> None:
        self.problems.append(Problem(path, cause, fix))

    def _refuse_if_in_icloud(self, path: str) -> None:
        """Before macOS 14, iCloud replaces a file that it offloads with a hidden stub."""
        folder, name = posixpath.split(path)
        has_stub = self.exists(posixpath.join(folder, f".{name}.icloud"))
        if has_stub and name.rpartition(".")[2].lower() in EXTENSIONS and not self.exists(path):
            self._refuse(path, "it is in iCloud, and not on this disk", "Download it in the Finder")

    def _refuse_placeholder(self, path: str) -> None:
        if problem := placeholder_problem(path, joined(self._root, path)):
            self.problems.append(problem)

    def _excluded(self, path: str, relative: str, *, by_name: bool = False) -> bool:
        """A pattern that starts with `./` counts from the listed folder, and others from the root.

        Outside the root, a bare name does not match the folders above what was listed.
        """
        own = relative if path.startswith(("../", "/")) or path[1:3] == ":/" else path
        named = own not in (".", "..") and self._exclude_anywhere.match(composed(own))
        if (
            named
            or self._exclude_globs.match(composed(path))
            or _is_under(composed(path), self._exclude_paths)
        ):
            return True
        forms = () if by_name else {relative, self._above_match + relative}
        return any(self._exclude_inside.match(composed(form)) for form in forms)


def _is_under(path: str, paths: set[str]) -> bool:
    """Whether it is one of these paths, or lies inside one."""
    while path and path not in paths:
        path = path.rpartition("/")[0]
    return bool(path)


def _is_plain_file(item: os.DirEntry[str]) -> bool:
    return item.is_file(follow_symlinks=False)


def _is_link(item: os.DirEntry[str]) -> bool:
    """Windows users link folders by junctions, as symbolic links need a privilege."""
    if sys.platform == "win32":
        tag = item.stat(follow_symlinks=False).st_reparse_tag
        return tag in (stat.IO_REPARSE_TAG_SYMLINK, stat.IO_REPARSE_TAG_MOUNT_POINT)
    return item.is_symlink()


def _leads_to_folder(link: os.DirEntry[str]) -> bool:
    """If its target cannot be reached, a link with no file extension counts as a folder."""
    try:
        os.stat(link)
    except OSError as error:
        return error.errno in (errno.ENOENT, errno.EACCES) and not _has_extension(link.name)
    return link.is_dir()


def _may_be_links(names: list[str]) -> list[str]:
    """The files that may be links which git saved as text. Opening every file would be slow."""
    if "/".join([*names, ""]).count(".png/") == len(names):  # quicker than a test of each
        return []
    others = [name for name in names if name[-4:] != ".png"]
    counts = Counter(name.rpartition(".")[2] for name in others)
    return [n for n in others if counts[n.rpartition(".")[2]] < _MANY or not _has_extension(n)]


def _has_extension(name: str) -> bool:
    return os.path.splitext(name)[1][1:2].isalpha()
