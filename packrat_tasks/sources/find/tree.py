"""Walking the user's folders: in a fixed order, through links, and past what is not theirs."""

import errno
import os
import posixpath
import stat
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from packrat_tasks.base import globs
from packrat_tasks.base.errors import Problem
from packrat_tasks.base.names import composed, from_disk, is_below, joined
from packrat_tasks.model import limits
from packrat_tasks.model.settings import Job
from packrat_tasks.outputs.recognition import without_outputs
from packrat_tasks.sources.decode.types import EXTENSIONS
from packrat_tasks.sources.find.checkout import (
    absent_submodules,
    is_text_link,
    left_out_by_sparse_checkout,
    stand_in,
    unfetched,
)
from packrat_tasks.sources.find.clutter import LITTER, SCRATCH, is_clutter
from packrat_tasks.sources.find.files import is_listed, out_of_reach, stub_of

_MANY = 4


class Entry(NamedTuple):
    path: str  # from the config's folder
    below: str  # from the folder that was listed, or from the fixed part of a glob
    trail: tuple[str, ...] = ()  # of a folder only: the real paths that led to it, and its own

    @property
    def starts(self) -> tuple[str, str]:
        """What goes before a name in this folder, to make its `path` and its `below`."""
        path_start = "" if self.path == "." else posixpath.join(self.path, "")
        return path_start, posixpath.join(self.below, "")


class Files(NamedTuple):
    """Files of one folder. Every no-op walks them all, so they get no record each."""

    path_start: str
    below_start: str
    names: list[str]


class Tree:
    """The files and folders that a recipe can see.

    Folders that cannot be walked go to `problems`. Each path that was asked for by name, and each
    link that was met, goes to `places`: watching those and all below them covers what was seen.
    """

    def __init__(self, job: Job) -> None:
        self.problems: list[Problem] = []
        self.places: set[str] = set()
        self._workspace, self._root = job.workspace, job.workspace.root
        self._exclude = job.recipe.exclude
        self._above_match = job.recipe.above_match
        self._first_routes: dict[str, str] = {}  # by a link's real path
        self._later_routes: dict[str, set[str]] = {}  # by the folder that their links lead to
        self._given_up = False
        anywhere = tuple(pattern for pattern in self._exclude if pattern.startswith("**/"))
        inner = tuple(pattern for pattern in self._exclude if pattern.startswith("./"))
        anchored = tuple(pattern for pattern in self._exclude if pattern not in anywhere + inner)
        self._inner = globs.matcher(tuple(pattern[2:] for pattern in inner), or_below=True)
        self._anywhere = globs.matcher(anywhere, or_below=True)
        # `packrat init` may list thousands of paths, which would make one expression slow.
        self._plain = {composed(p) for p in anchored if not globs.has_wildcard(p)}
        self._anchored = globs.matcher(tuple(filter(globs.has_wildcard, anchored)), or_below=True)

    def matches(self, pattern: str) -> Iterator[Entry]:
        """The files and folders that a path or a glob names."""
        pattern = pattern if pattern.isascii() else self._as_stored(pattern)
        if self.exists(pattern) or not globs.has_wildcard(pattern):
            yield from self._named(pattern)
            return
        base, parts = self._split(pattern)
        for start in self._named(base):
            if start.trail:
                yield from self._glob(start, parts)

    def not_checked_out(self, pattern: str) -> Iterator[str]:
        """The files that a path or a glob would give, were they not left out of the checkout.

        A submodule that might hold some goes to `problems`.
        """
        is_glob = globs.has_wildcard(pattern) and not self.exists(pattern)
        base, parts = self._split(pattern) if is_glob else (pattern, ["**"])
        folder, start = os.path.realpath(joined(self._root, base)), Entry(base, "").starts[0]

        def seen(full_paths: list[str]) -> Iterator[str]:
            for full_path in full_paths:
                if full_path.startswith(folder + os.sep) and not os.path.lexists(full_path):
                    below = from_disk(full_path[len(folder) + 1 :]).replace(os.sep, "/")
                    skipped = (n.startswith(SCRATCH) or is_clutter(n) for n in below.split("/"))
                    if not (any(skipped) or self._excluded(start + below, below)):
                        yield below

        starts = tuple("/".join(parts[: count + 1]) for count in range(len(parts)))
        for below in seen(absent_submodules(folder)):
            if globs.matcher(starts, or_below=True).match(composed(below)):
                self.problems.append(unfetched(start + below))
        for below in seen(left_out_by_sparse_checkout(folder)):
            if globs.matcher(starts[-1:], or_below=True).match(composed(below)):
                yield start + below

    def files(self, entry: Entry) -> Iterator[Files]:
        """A file itself, or all the files below a folder."""
        if not entry.trail:
            name = posixpath.basename(entry.path)
            yield Files(entry.path.removesuffix(name), entry.below.removesuffix(name), [name])
            return
        files, folders = self._contents(entry)
        yield files
        for folder in folders:
            yield from self.files(folder)

    def exists(self, path: str) -> bool:
        return os.path.lexists(joined(self._root, path))

    @cached_property
    def _cache(self) -> str:
        return os.path.realpath(self._workspace.cache)

    def _split(self, glob: str) -> tuple[str, list[str]]:
        """The folder that is a glob's fixed part, and the other parts."""
        parts = glob.split("/")
        fixed = 0
        while not globs.has_wildcard(parts[fixed]) or self.exists("/".join(parts[: fixed + 1])):
            fixed += 1
        return "/".join(parts[:fixed]) or ("/" if fixed else "."), parts[fixed:]

    def _as_stored(self, pattern: str) -> str:
        """Spell accents as the disk does. Names from macOS are decomposed, and typed ones not."""
        done: list[str] = []
        for part in pattern.split("/"):
            forms = (part, *(unicodedata.normalize(form, part) for form in ("NFC", "NFD")))
            done.append(next((f for f in forms if self.exists("/".join([*done, f]))), part))
        return "/".join(done)

    def _named(self, path: str) -> Iterator[Entry]:
        full_path, name = joined(self._root, path), posixpath.basename(path)
        self.places.add(full_path)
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
            yield Entry(path, "", (os.path.realpath(full_path),))
        elif self.exists(path):
            yield Entry(path, name)
        else:
            self._refuse_if_in_icloud(path)
            while (path := posixpath.dirname(path)) and not self.exists(path):
                pass
            self._refuse_stand_in(path)

    def _glob(self, start: Entry, parts: Sequence[str]) -> Iterator[Entry]:
        whole = globs.matcher(("/".join(parts),)).match
        deep = next((depth for depth, part in enumerate(parts) if "**" in part), None)
        steps = [globs.matcher((part,)).match for part in parts[: -1 if deep is None else deep]]

        def search(folder: Entry, depth: int) -> Iterator[Entry]:
            for child in self._children(folder):
                below = composed(child.below)
                if whole(below):
                    yield child  # A folder brings all that it holds, so look no further.
                elif child.trail:
                    name = below.rpartition("/")[2]
                    if steps[depth](name) if depth < len(steps) else deep is not None:
                        yield from search(child, depth + 1)

        return search(start, 0)

    def _children(self, folder: Entry) -> list[Entry]:
        (path_start, below_start, names), folders = self._contents(folder)
        return sorted([*(Entry(path_start + name, below_start + name) for name in names), *folders])

    def _contents(self, folder: Entry) -> tuple[Files, list[Entry]]:
        items = self._listing(folder)
        names = [item.name for item in items if item.is_file(follow_symlinks=False)]
        others = [] if len(names) == len(items) else [i for i in items if not _is_plain_file(i)]
        names = names if "".join(names).isascii() else list(map(from_disk, names))
        path_start, below_start = folder.starts
        folders = []
        by_name = {from_disk(item.name): item for item in others}
        for name in sorted(self._seen(list(by_name), path_start, below_start)):
            item, linked = by_name[name], _is_link(by_name[name])
            if _leads_to_folder(item) if linked else item.is_dir():
                real = os.path.realpath(item) if linked else item.path
                loops = any(is_below(path, real) for path in folder.trail)
                if is_clutter(name) or real == self._cache or loops:
                    continue
                folders.append(Entry(path_start + name, below_start + name, (*folder.trail, real)))
                if linked:
                    self._count_route(path_start + name, item.path, real)
            else:
                names.append(name)
            if linked:
                self.places.add(item.path)
        if ".icloud" in "/".join(names):  # One search is quicker than a test of each name.
            for name in self._seen([*filter(None, map(stub_of, names))], path_start, below_start):
                self._refuse_if_in_icloud(path_start + name)
        names = without_outputs(folder.trail[-1], names)
        names = self._seen(names, path_start, below_start)
        for name in _may_be_links(names):
            if is_text_link(full_path := joined(folder.trail[-1], name)):
                folders.append(Entry(path_start + name, below_start + name, (full_path,)))
                self.places.add(full_path)
        if not folders and len(names) <= len(LITTER) and set(names) <= LITTER:
            self._refuse_stand_in(folder.path)
        return Files(path_start, below_start, names), folders

    def _seen(self, names: list[str], path_start: str, below_start: str) -> list[str]:
        """Those names in one folder that are neither scratch nor excluded."""
        if any(f"/{start}" in "/".join(["", *names]) for start in SCRATCH):
            names = [name for name in names if not name.startswith(SCRATCH)]
        if self._exclude:
            return [n for n in names if not self._excluded(path_start + n, below_start + n)]
        return names

    def _count_route(self, route: str, link: str, target: str) -> None:
        """Links in linked folders multiply. Those that are met once, however many, do not."""
        if self._first_routes.setdefault(link, route) == route:
            return
        routes = self._later_routes.setdefault(target, set())
        routes.add(route)
        if len(routes) > limits.MAX_LINK_ROUTES:
            limit = f"{limits.MAX_LINK_ROUTES:,} routes"
            self._give_up(route, f"links to this folder are over the limit of {limit}")

    def _listing(self, folder: Entry) -> list[os.DirEntry[str]]:
        if len(folder.trail) - 1 > limits.MAX_FOLDER_DEPTH:
            limit = f"{limits.MAX_FOLDER_DEPTH} levels"
            self._give_up(folder.path, f"this folder's depth is over the limit of {limit}")
        if self._given_up:
            return []
        try:
            with os.scandir(folder.trail[-1]) as listing:
                return list(listing)
        except FileNotFoundError:
            if self.exists(folder.path):
                fix = "Mount its target, or remove or `exclude` the link"
                self._refuse(folder.path, "this link leads nowhere", fix)
            elif is_listed(folder.trail[-1]):  # Otherwise it was deleted just now.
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

    def _refuse_stand_in(self, path: str) -> None:
        if problem := stand_in(path, joined(self._root, path)):
            self.problems.append(problem)

    def _give_up(self, path: str, cause: str) -> None:
        """Walk no further, as there may be no end of such folders."""
        if not self._given_up:
            self._given_up = True
            self._refuse(path, cause, "Simplify the folders, or `exclude` some")

    def _excluded(self, path: str, below: str, *, by_name: bool = False) -> bool:
        """A pattern that starts with `./` counts from the listed folder, and others from the root.

        Outside the root, a bare name does not match the folders above what was listed.
        """
        own = below if path.startswith(("../", "/")) or path[1:3] == ":/" else path
        named = own not in (".", "..") and self._anywhere.match(composed(own))
        if named or self._anchored.match(composed(path)) or _is_under(composed(path), self._plain):
            return True
        forms = () if by_name else {below, self._above_match + below}
        return any(self._inner.match(composed(form)) for form in forms)


def _is_under(path: str, paths: set[str]) -> bool:
    """Whether it is one of these paths, or lies below one."""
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
    """With its target missing or barred, a link such as `art` or `v1.2` is taken for a folder."""
    try:
        os.stat(link)
    except OSError as error:
        return error.errno in (errno.ENOENT, errno.EACCES) and not _has_extension(link.name)
    return link.is_dir()


def _may_be_links(names: list[str]) -> list[str]:
    """The files worth opening to see: not PNGs, nor the many of one type that lie beside art."""
    others = [name for name in names if name[-4:] != ".png"]
    counts = Counter(name.rpartition(".")[2] for name in others)
    return [n for n in others if counts[n.rpartition(".")[2]] < _MANY or not _has_extension(n)]


def _has_extension(name: str) -> bool:
    return os.path.splitext(name)[1][1:2].isalpha()
