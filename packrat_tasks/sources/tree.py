"""Walking the user's folders: in a fixed order, through links, and past what is not theirs."""

import os
import posixpath
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from packrat_tasks import globs
from packrat_tasks.errors import Problem
from packrat_tasks.model import Job
from packrat_tasks.names import composed

_SCRATCH = (".", "~$")


class Entry(NamedTuple):
    path: str  # from the config's folder
    below: str  # from the folder that was listed, or from the fixed part of a glob
    trail: tuple[str, ...] = ()  # of a folder only: the real paths that led to it, and its own


class Tree:
    """The files and folders that a recipe can see.

    Folders that cannot be listed go to `problems`. Each path that was asked for by name, and each
    link that was met, goes to `places`: watching those and all below them covers what was seen.
    """

    def __init__(self, job: Job) -> None:
        self.problems: list[Problem] = []
        self.places: set[str] = set()
        self._root = job.workspace.root
        self._output = os.path.realpath(job.workspace.output)
        self._cache = os.path.realpath(job.workspace.cache)
        exclude = job.recipe.exclude
        self._excluded = globs.matcher(exclude, or_below=True).match if exclude else None

    def matches(self, pattern: str) -> Iterator[Entry]:
        """The files and folders that a path or a glob names."""
        if self.exists(pattern) or not globs.has_wildcard(pattern):
            yield from self._named(pattern)
            return
        parts = pattern.split("/")
        fixed = 0
        while not globs.has_wildcard(parts[fixed]) or self.exists("/".join(parts[: fixed + 1])):
            fixed += 1
        base = "/".join(parts[:fixed]) or ("/" if fixed else ".")
        for start in self._named(base):
            if start.trail:
                yield from self._glob(start, parts[fixed:])

    def files(self, entry: Entry) -> Iterator[Entry]:
        """A file itself, or all the files below a folder."""
        if not entry.trail:
            yield entry
            return
        for child in self._children(entry):
            if child.trail:
                yield from self.files(child)
            else:
                yield child

    def exists(self, path: str) -> bool:
        return os.path.lexists(os.path.join(self._root, path))

    def _named(self, path: str) -> Iterator[Entry]:
        full_path = os.path.join(self._root, path)
        self.places.add(full_path)
        if not self.exists(path) or (self._excluded and self._excluded(composed(path))):
            return
        if not os.path.isdir(full_path):
            yield Entry(path, posixpath.basename(path))
        elif (real := os.path.realpath(full_path)) == self._output:
            cause = "this is the `output` folder too, so pages would be taken for art"
            self.problems.append(Problem(path, cause, "Set `output` to a folder of its own"))
        else:
            yield Entry(path, "", (real,))

    def _glob(self, start: Entry, parts: Sequence[str]) -> Iterator[Entry]:
        whole = globs.matcher(["/".join(parts)]).match
        deep = next((depth for depth, part in enumerate(parts) if "**" in part), None)
        steps = [globs.matcher([part]).match for part in parts[: -1 if deep is None else deep]]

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

    def _children(self, folder: Entry) -> Iterator[Entry]:
        try:
            with os.scandir(folder.trail[-1]) as listing:
                found = {item.name: item for item in listing}
        except FileNotFoundError:
            return
        except OSError as error:
            cause = f"this folder cannot be listed ({error.strerror})"
            self.problems.append(Problem(folder.path, cause, "Make it readable, or `exclude` it"))
            return
        path_start = "" if folder.path == "." else posixpath.join(folder.path, "")
        below_start = posixpath.join(folder.below, "")
        for name in sorted(found):
            path, item = path_start + name, found[name]
            if name.startswith(_SCRATCH) or (self._excluded and self._excluded(composed(path))):
                continue
            linked = item.is_symlink()
            if not (os.path.isdir(item) if linked else item.is_dir()):
                if linked:
                    self.places.add(item.path)
                yield Entry(path, below_start + name)
                continue
            real = os.path.realpath(item) if linked else item.path
            inside = os.path.join(real, "")
            loops = any(os.path.join(step, "").startswith(inside) for step in folder.trail)
            if not loops and real not in (self._output, self._cache):
                if linked:
                    self.places.add(item.path)
                yield Entry(path, below_start + name, (*folder.trail, real))
