"""Which folders to subscribe to, and what an event in them affects."""

import os
from collections import defaultdict
from collections.abc import Collection, Mapping, Set
from enum import Enum, auto
from typing import Literal, NamedTuple

from packrat_tasks.base.names import folded, joined, parents
from packrat_tasks.model.settings import AtlasId
from packrat_tasks.outputs.manifest import JOURNAL
from packrat_tasks.sources.decode.types import EXTENSIONS
from packrat_tasks.sources.find.clutter import HIDDEN_PREFIXES
from packrat_tasks.sources.find.discovery import UNREADABLE_EXTENSIONS, extension_of
from packrat_tasks.sources.find.files import stub_of


class Scope(Enum):
    """What a change can affect, other than one atlas."""

    EVERYTHING = auto()
    PLAN = auto()  # a config, a template, or the folders that an `each` table matches
    TASKS = auto()  # the user's Python, doit's settings, or what their tasks read or watch
    OUTPUT = auto()  # anything in an output folder


class FileEvent(NamedTuple):
    """An event that can only be about one file."""

    target: AtlasId | Literal[Scope.PLAN]
    path: str | None  # the real path, or None for any of the atlas's outputs


Affected = AtlasId | FileEvent | Scope


def file_events(affected: Collection[Affected]) -> list[FileEvent]:
    return [each for each in affected if isinstance(each, FileEvent)]


class WatchedPaths(NamedTuple):
    """Absolute paths, as the user spelled them."""

    inputs: Set[tuple[str, AtlasId | Scope]] = frozenset()  # files, or folders and all below them
    outputs: Mapping[str, Set[tuple[str, AtlasId]]] = {}  # relative paths, by output folder
    caches: Set[str] = frozenset()


class Subscriptions:
    """The watched paths, resolved against the disk. Immutable, so any thread may use it.

    Paths are compared after folding case and Unicode form, because an event has the disk's spelling
    and a config may have another.
    """

    def __init__(self, paths: WatchedPaths) -> None:
        self.paths = paths
        self._caches = {folded(os.path.realpath(cache)) for cache in paths.caches}
        self._real_paths: set[str] = set()
        self._affected: dict[str, set[AtlasId | Scope]] = defaultdict(set)
        for given, affected in (*paths.inputs, *((f, Scope.OUTPUT) for f in paths.outputs)):
            for path in _event_paths(given):
                self._real_paths.add(path)
                self._affected[folded(path)].add(affected)
        self.folders = _folders_to_watch(self._real_paths)

        self._outputs: dict[str, AtlasId] = {}
        for folder, files in paths.outputs.items():
            real = os.path.realpath(folder)
            for path, atlas in files:
                full_path = folded(joined(real, path.replace("/", os.sep)))
                self._affected[full_path].add(atlas)
                self._outputs[full_path] = atlas
        self._ancestors = {folder for path in self._affected for folder in parents(path)}

    def has_paths_beyond(self, other: "Subscriptions") -> bool:
        """Whether it has paths whose events the other ignored."""
        return not self._real_paths <= other._real_paths

    def is_output(self, path: str) -> bool:
        return folded(path) in self._outputs

    def affected_by(self, real_path: str, may_be_folder: bool) -> set[Affected]:
        """What a change to this path may affect."""
        affected = self._reached_by(real_path, may_be_folder)
        if may_be_folder:
            return {*affected}
        owner = self._outputs.get(folded(real_path))
        return {
            FileEvent(each, None if each == owner else real_path)
            if each is Scope.PLAN or not isinstance(each, Scope)
            else each
            for each in affected
        }

    def _reached_by(self, real_path: str, may_be_folder: bool) -> set[AtlasId | Scope]:
        folder, name = os.path.split(real_path)
        path = folded(os.path.join(folder, stub_of(name) or name))
        if path in self._ancestors:
            return {Scope.EVERYTHING}
        affected = set(self._affected.get(path, ()))
        if path.endswith(JOURNAL):
            return affected
        extension = extension_of(path)
        looks_like_art = extension in EXTENSIONS or extension in UNREADABLE_EXTENSIONS
        may_be_art = may_be_folder or looks_like_art or os.path.islink(real_path)
        for folder in parents(path):
            if os.path.basename(path).startswith(HIDDEN_PREFIXES) or path in self._caches:
                break
            found = self._affected.get(folder, set())
            affected |= found if may_be_art else found & {Scope.OUTPUT, Scope.TASKS}
            path = folder
        return affected


def _event_paths(path: str) -> set[str]:
    """The paths under which events arrive: the entry's own and, for a link, its target's."""
    folder, name = os.path.split(os.path.abspath(path))
    return {os.path.join(os.path.realpath(folder), name), os.path.realpath(path)}


def _folders_to_watch(paths: set[str]) -> dict[str, bool]:
    """The fewest folders that cover the paths, and whether each is watched recursively.

    A path's parent is watched too, to see the path itself appear or be replaced.
    """
    recursive = {path for path in paths if os.path.isdir(path) and not os.path.islink(path)}
    flat = {next(filter(os.path.isdir, parents(path)), path) for path in paths}
    return {f: f in recursive for f in sorted(recursive | flat) if recursive.isdisjoint(parents(f))}
