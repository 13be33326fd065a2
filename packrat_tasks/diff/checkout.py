"""A revision's files in a temporary folder, where the steps of a bake can find and read them.

Art is laid out as empty files, which is enough for finding it. A file gets its content only when
it must be read. Links and submodules become plain files and folders, so no write can leave the
temporary folder. All paths that are passed in are full ones, as they would be in the work tree.
"""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator

from packrat_tasks.base.names import is_below
from packrat_tasks.diff.commit import Commit
from packrat_tasks.diff.git import LINK, SUBMODULE, GitError, Repository
from packrat_tasks.sources.decode.types import EXTENSIONS

_MOST_LINKS = 40  # in a row

_Held = tuple[Commit, str]  # a commit, and a path in it


class Checkout:
    def __init__(self, repository: Repository, commit: str | None, scratch: str) -> None:
        self.borrowed: set[str] = set()  # the files that git does not hold, as they are today
        self._commit, self._scratch = Commit(repository, commit, has_work_tree=True), scratch
        self._folder = os.path.realpath(tempfile.mkdtemp(dir=scratch))
        self._drive = os.path.splitdrive(repository.top)[0]
        self._held: dict[str, _Held] = {}
        self._filled: set[str] = set()
        self._submodules: dict[_Held, Commit | None] = {}

    def copy_of(self, path: str) -> str:
        return self._folder + os.path.splitdrive(path)[1]

    def original_of(self, copy: str) -> str:
        return self._drive + copy[len(self._folder) :] if is_below(copy, self._folder) else copy

    def has(self, path: str) -> bool:
        """Whether a file has been laid out."""
        return path in self._held or path in self.borrowed

    def lay_out(self, path: str) -> None:
        """The art at or below a path, and the manifests that tell pages from art."""
        art, manifests = {}, []
        for file, held in self._walk(path):
            if file.rpartition(".")[2].lower() in EXTENSIONS and not self.has(file):
                art[file] = held
            elif ".manifest." in file:
                manifests.append(file)
        self._held |= art
        self._create(art)
        self.provide(manifests)

    def borrow(self, paths: Iterable[str], *, untracked: bool = False) -> None:
        """Lay out those of the work tree's files that git does not hold at any revision.

        They are ignored or lie outside the repository, or else are merely `untracked`.
        """
        real = {path: os.path.realpath(path) for path in paths if not self.has(path)}
        known = set(self._commit.repository.known(real.values(), untracked=not untracked))
        unknown = [path for path in real if real[path] not in known and os.path.isfile(path)]
        self.borrowed.update(unknown)
        self._create(unknown)

    def provide(self, paths: Iterable[str]) -> bool:
        """Lay out and fill whichever of these files exist. Returns whether any is new."""
        paths = list(paths)
        for path in paths:
            if not self.has(path) and (held := self._find(path)) and held[1] in held[0].files:
                self._held[path] = held
                self._create([path])
        self.borrow(paths)
        return self.fill(paths)

    def in_work_tree(self, path: str) -> bool:
        """Whether the work tree has the same content at this path."""
        if path in self.borrowed:
            return True
        commit, inner = self._held[path]
        return commit.in_work_tree(inner) == path

    def fill(self, paths: Iterable[str]) -> bool:
        """Give files their content. Returns whether any lacked it."""
        empty = {path for path in paths if self.has(path)} - self._filled
        origins = {path: path for path in empty if self.in_work_tree(path)}
        wanted: dict[Commit, dict[str, str]] = {}
        for path in empty - origins.keys():
            commit, inner = self._held[path]
            wanted.setdefault(commit, {})[path] = inner
        for commit, inners in wanted.items():
            folder = commit.check_out(set(inners.values()), self._scratch)
            for path, inner in inners.items():
                file = os.path.join(folder, inner)
                origins[path] = commit.lfs.object_of(file) or file
        for path, origin in origins.items():
            shutil.copyfile(origin, self.copy_of(path))
        self._filled |= empty
        return bool(empty)

    def _create(self, paths: Iterable[str]) -> None:
        copies = [self.copy_of(path) for path in paths]
        for folder in {copy.rpartition(os.sep)[0] for copy in copies}:
            os.makedirs(folder, exist_ok=True)
        for copy in copies:
            os.close(os.open(copy, os.O_WRONLY | os.O_CREAT, 0o600))

    def _walk(self, path: str, walked: tuple[str, ...] = ()) -> Iterator[tuple[str, _Held]]:
        """The files at or below a path. A link to a folder that has been `walked` is a loop."""
        if not (found := self._find(path)):
            return
        commit, start = found
        if any(is_below(folder, commit.repository.full(start)) for folder in walked):
            return
        prefix = path if start else os.path.join(path, "")
        for inner in commit.at_or_below(start):
            file = prefix + inner[len(start) :].replace("/", os.sep)
            if commit.files[inner][0] in (LINK, SUBMODULE):
                above = os.path.dirname(commit.repository.full(inner))
                yield from self._walk(file, (*walked, above))
            else:
                yield file, (commit, inner)

    def _find(self, path: str, links: int = 0) -> _Held | None:
        """Where a path leads at this revision, unless that is out of the repository."""
        commit, repository = self._commit, self._commit.repository
        if (inner := repository.inner(path)) is None:
            inner = repository.inner(os.path.realpath(path))
        if inner is None or links > _MOST_LINKS:
            return None
        parts, start, top = inner.split("/"), 0, repository.top
        for end in range(1, len(parts) + 1):
            inner = "/".join(parts[start:end])
            mode, _ = commit.files.get(inner, ("", ""))
            if mode == LINK:
                target = os.path.join(top, *parts[: end - 1], commit.link_target(inner))
                return self._find(os.path.normpath(os.path.join(target, *parts[end:])), links + 1)
            if mode == SUBMODULE:
                if not (entered := self._enter(commit, inner, os.path.join(top, *parts[:end]))):
                    return None
                commit, start = entered, end
        return commit, "/".join(parts[start:])

    def _enter(self, commit: Commit, inner: str, path: str) -> Commit | None:
        """One that git lacks is left empty, which is an error only if an atlas looks there."""
        if (commit, inner) not in self._submodules:
            try:
                self._submodules[commit, inner] = commit.submodule(inner, self._scratch)
            except GitError:
                self._submodules[commit, inner] = None
                os.makedirs(self.copy_of(path), exist_ok=True)
                self.provide([path[: -len(inner)] + ".gitmodules"])
        return self._submodules[commit, inner]
