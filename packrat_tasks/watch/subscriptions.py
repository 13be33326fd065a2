"""What is watched: which folders to subscribe to, and whom an event in them concerns."""

import os
from collections import defaultdict
from collections.abc import Mapping
from enum import Enum, auto
from typing import NamedTuple

from packrat_tasks.base.names import folded, joined, parents
from packrat_tasks.model.settings import AtlasId
from packrat_tasks.outputs.manifest import JOURNAL
from packrat_tasks.sources.decode.types import EXTENSIONS
from packrat_tasks.sources.find.clutter import HIDDEN_PREFIXES
from packrat_tasks.sources.find.discovery import UNREADABLE_EXTENSIONS, extension_of
from packrat_tasks.sources.find.files import stub_of


class Concern(Enum):
    """What a change can affect, other than one atlas."""

    EVERYTHING = auto()
    PLAN = auto()  # a config, a template, or which atlases an `each` stands for
    FILES = auto()  # the user's Python, doit's settings, or what their tasks read or watch
    OUTPUT = auto()  # anything in an output folder


Owner = AtlasId | Concern


class Interests(NamedTuple):
    """Absolute paths, as the user spelled them."""

    places: frozenset[tuple[str, Owner]] = frozenset()  # files, or folders and all below them
    outputs: Mapping[str, frozenset[tuple[str, AtlasId]]] = {}  # by folder, the paths from it
    caches: frozenset[str] = frozenset()


class Subscriptions:
    """Interests resolved against the disk as it is now. Immutable, so any thread may ask it.

    Paths are compared folded, as an event has the disk's spelling and a config may have another.
    """

    def __init__(self, interests: Interests) -> None:
        self.interests = interests
        self._caches = {folded(os.path.realpath(cache)) for cache in interests.caches}
        self._places: set[str] = set()
        self._owners: dict[str, set[Owner]] = defaultdict(set)
        for place, owner in (*interests.places, *((f, Concern.OUTPUT) for f in interests.outputs)):
            for path in _real_paths(place):
                self._places.add(path)
                self._owners[folded(path)].add(owner)
        self.subscriptions = _subscriptions(self._places)

        self._outputs: set[str] = set()
        for folder, files in interests.outputs.items():
            real = os.path.realpath(folder)
            for path, atlas in files:
                full_path = folded(joined(real, path.replace("/", os.sep)))
                self._owners[full_path].add(atlas)
                self._outputs.add(full_path)
        self._above = {folder for place in self._owners for folder in parents(place)}

    def reaches_beyond(self, other: "Subscriptions") -> bool:
        """Whether it has places of whose events the other took no notice."""
        return not self._places <= other._places

    def is_output(self, path: str) -> bool:
        return folded(path) in self._outputs

    def concerned(self, real_path: str, may_be_folder: bool) -> set[Owner]:
        """Those whom a change to this path may affect."""
        folder, name = os.path.split(real_path)
        path = folded(os.path.join(folder, stub_of(name) or name))
        if path in self._above:
            return {Concern.EVERYTHING}
        owners = set(self._owners.get(path, ()))
        if path.endswith(JOURNAL):
            return owners
        extension = extension_of(path)
        looks_like_art = extension in EXTENSIONS or extension in UNREADABLE_EXTENSIONS
        may_be_art = may_be_folder or looks_like_art or os.path.islink(real_path)
        for folder in parents(path):
            if os.path.basename(path).startswith(HIDDEN_PREFIXES) or path in self._caches:
                break
            found = self._owners.get(folder, set())
            owners |= found if may_be_art else found & {Concern.OUTPUT, Concern.FILES}
            path = folder
        return owners


def _real_paths(place: str) -> set[str]:
    """Events come under these: that of the entry itself and, for a link, that of its target."""
    folder, name = os.path.split(os.path.abspath(place))
    return {os.path.join(os.path.realpath(folder), name), os.path.realpath(place)}


def _subscriptions(places: set[str]) -> dict[str, bool]:
    """The fewest folders that cover the places, and whether each is watched with all below it.

    The folder above a place is watched too, to see the place itself appear or be replaced.
    """
    deep = {place for place in places if os.path.isdir(place) and not os.path.islink(place)}
    shallow = {next(filter(os.path.isdir, parents(place)), place) for place in places}
    return {f: f in deep for f in sorted(deep | shallow) if deep.isdisjoint(parents(f))}
