"""The files of one commit."""

import hashlib
import os
import tempfile
from bisect import bisect_left
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property, partial

from packrat_tasks.diff.git import GitError, Repository
from packrat_tasks.diff.lfs import LfsStore
from packrat_tasks.sources.find.files import read_source


class Commit:
    """Raises GitError if git lacks it. Without a `name` it is empty."""

    def __init__(self, repository: Repository, name: str | None, *, has_work_tree: bool) -> None:
        self.repository, self.name, self._has_work_tree = repository, name, has_work_tree
        self.lfs = LfsStore(repository)
        listed = repository.items("ls-tree", "-rz", name) if name else []
        entries = (item.partition("\t") for item in listed)
        # Each file's mode and blob. git checks out no path that leads upwards.
        self.files = {
            path: (about[:6], about.rpartition(" ")[2])
            for about, _, path in entries
            if "/../" not in f"/{path}/"
        }

    def at_or_below(self, path: str) -> list[str]:
        if path in self.files:
            return [path]
        if not path:
            return self._paths
        after = chr(ord("/") + 1)
        start, end = (bisect_left(self._paths, path + letter) for letter in ("/", after))
        return self._paths[start:end]

    def in_work_tree(self, path: str) -> str | None:
        """The full path of a file, if the work tree holds it as this commit does."""
        blob, full_path = self.files[path][1], self.repository.full(path)
        if not self._has_work_tree:
            return None
        if not (self.repository.is_unedited(path, blob) or _is_blob(full_path, blob)):
            return None
        return None if self.lfs.is_in_use and self.lfs.object_of(full_path) else full_path

    def link_target(self, path: str) -> str:
        return self.repository.run("cat-file", "blob", self.files[path][1])

    def submodule(self, path: str, scratch: str) -> "Commit":
        """Raises GitError. git keeps the history of a submodule that has been removed."""
        name, top = self.files[path][1], self.repository.full(path)
        if os.path.exists(os.path.join(top, ".git")):
            return Commit(Repository(top), name, has_work_tree=True)
        kept, top = (
            os.path.join(self.repository.folder, "modules", path),
            tempfile.mkdtemp(dir=scratch),
        )
        return Commit(Repository(top, GIT_DIR=kept, GIT_WORK_TREE=top), name, has_work_tree=False)

    def check_out(self, paths: Collection[str], scratch: str) -> str:
        """Write files below a new folder as a checkout would, with line ends and filters.

        git does that from an index, so it is given one of its own.
        """
        folder = tempfile.mkdtemp(dir=scratch)
        index, prefix = f"{folder}.index", folder.replace(os.sep, "/")
        attributes = [path for path in self.files if path.endswith(".gitattributes")]
        entries = (f"{' '.join(self.files[path])}\t{path}" for path in {*paths, *attributes})
        run = partial(self.repository.run, GIT_INDEX_FILE=index)
        # git prefers the work tree's attributes. A filter may need a script from there, though.
        if not (attributes and all(map(self.in_work_tree, attributes))):
            run = partial(run, GIT_WORK_TREE=folder)
        try:
            run("update-index", "-z", "--index-info", given=entries)
            command = "checkout-index", f"--prefix={prefix}/", "-z", "--stdin"
            run(*command, given=paths)
        except GitError as error:
            fix = f"In a partial clone, run `git diff --stat {self.name}`, which fetches the files"
            if "filter" in error.cause:
                fix = "Install or unlock the filter that .gitattributes names"
            raise GitError(error.cause, fix) from None
        return folder

    @cached_property
    def _paths(self) -> list[str]:
        return sorted(self.files)


def _is_blob(full_path: str, blob: str) -> bool:
    """In a copied repository, every file seems edited until git refreshes the index."""
    with suppress(OSError):
        data = read_source(full_path)
        hashed = hashlib.new("sha1" if len(blob) == 40 else "sha256", b"blob %d\0" % len(data))
        hashed.update(data)
        return hashed.hexdigest() == blob
    return False
