"""The one rule for the output folder: a file is replaced or removed only if this project wrote it.

A manifest names its project, and lists its files with their hashes. A journal does so for a write
that was interrupted. The record in the cache says only which bytes Packrat once wrote, since a
checkout may have put anything at their paths. `Ownership.of` weighs all of these.
"""

import glob
import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from enum import Enum, auto
from functools import cache, cached_property

from packrat_tasks.base.names import folded, from_disk, is_below, joined, relative
from packrat_tasks.cache.file_hashes import FileHashes
from packrat_tasks.model.settings import Workspace
from packrat_tasks.outputs import manifest
from packrat_tasks.outputs.folder import Folder, read_output
from packrat_tasks.outputs.manifest import JOURNAL, MANIFEST, OWNER, Manifest
from packrat_tasks.outputs.recognition import (
    has_page_mark,
    is_blank,
    is_earlier_version,
    is_gits_work,
)
from packrat_tasks.outputs.unlisted import unlisted_files


class Verdict(Enum):
    """What an existing file is to an atlas."""

    WRITTEN = auto()  # by this project, and nothing in it is anyone else's work
    DAMAGED = auto()  # likewise, but git has changed it, or its line of the manifest is lost
    EDITED = auto()  # listed as the atlas's, but it holds something else
    FOREIGN = auto()


def is_own(workspace: Workspace, listing: Manifest, recorded: Mapping[str, str]) -> bool:
    """Whether a manifest is this config's for certain, so that its atlas may be swept away.

    Version 1 names no project. It is ours if it has the recorded bytes, or lies in our own folders
    with no other project near.
    """
    if listing.config != workspace.config:
        return False
    if listing.project is None:
        written = manifest.as_output(listing)
        return recorded.get(written.path) == written.digest or _is_alone(workspace)
    return _project_of(workspace, listing) == (workspace.owner or workspace.project)


def _is_alone(workspace: Workspace) -> bool:
    if workspace.owner or not is_below(workspace.output, workspace.root):
        return False
    name = glob.escape(_file_name(workspace.config))
    near = (glob.glob(up + name, root_dir=workspace.root) for up in ("../", "*/", "*/*/"))
    return not any(near)


def _file_name(config: str) -> str:
    return posixpath.basename(config).partition(":")[0]


def other_config(workspace: Workspace, listing: Manifest) -> str | None:
    """The config of the other project that a manifest belongs to, unless that is no longer there.

    A project that was moved or renamed thus takes its atlases over from its former self.
    """
    project = _project_of(workspace, listing)
    if project in (None, "", workspace.owner or workspace.project):
        return None
    root = os.path.realpath(joined(os.path.realpath(workspace.output), project or ""))
    config = joined(root, _file_name(listing.config))
    if root == os.path.realpath(workspace.root) or not os.path.isfile(config):
        return None
    return from_disk(relative(config, os.path.realpath(workspace.root)))


def _project_of(workspace: Workspace, listing: Manifest) -> str | None:
    """The path from the output folder to the project that wrote a manifest."""
    with suppress(OSError):
        return os.fsdecode(read_output(joined(workspace.output, listing.atlas + OWNER))).strip()
    return listing.project


class Claims:
    """Paths that manifests list, each with the hashes that it may hold unedited."""

    def __init__(self, folder: Folder, manifests: Iterable[Manifest] = ()) -> None:
        self._folder = folder
        self._spellings: dict[str, dict[str, set[str]]] = defaultdict(dict)
        for listing in manifests:
            for file in (*listing.files, manifest.as_output(listing)):
                self.add(file.path, file.digest)

    def add(self, path: str, content: str) -> None:
        self._spellings[folded(path)].setdefault(path, set()).add(content)

    def paths(self) -> list[str]:
        return sorted(path for spellings in self._spellings.values() for path in spellings)

    def on(self, path: str) -> set[str]:
        """The hashes claimed for a path, under any spelling that names the same file."""
        spellings = self._spellings.get(folded(path), {})
        same = (other for other in spellings if self._folder.same_file(path, other))
        return {content for other in same for content in spellings[other]}


class _Rivals:
    """Other atlases' claims on an atlas's paths: `level_1.png` was perhaps a page of `level`.

    A path starts with the name of its atlas, so only a few manifests need to be tried. Each is read
    once, as an atlas can have thousands of paths.
    """

    def __init__(self, folder: Folder, atlas: str) -> None:
        self._folder, self._atlas = folder, atlas
        self._atlases_in, self._claims_of = cache(self._list_atlases), cache(self._read_claims)

    def on(self, path: str) -> list[tuple[Manifest, set[str]]]:
        """The manifests that list a path, each with its hashes for it."""
        starts = filter(self._may_be_rival, (path[:end] for end in range(1, len(path))))
        found = ((m, claims.on(path)) for start in starts for m, claims in self._claims_of(start))
        return [(listing, contents) for listing, contents in found if contents]

    def _may_be_rival(self, atlas: str) -> bool:
        """One listing of this atlas's own folder spares a try for each start of each file's name.

        The folder that it lies in is not listed, as thousands of atlases may share that.
        """
        below, _, name = atlas.rpartition("/")
        if below.startswith(self._atlas):
            return folded(name) in self._atlases_in(below)
        return atlas != self._atlas

    def _list_atlases(self, below: str) -> set[str]:
        """The folded names of the atlases that may have a manifest or a journal in a folder."""
        return manifest.atlases_among(map(folded, self._folder.names_in(below)))

    def _read_claims(self, atlas: str) -> list[tuple[Manifest, Claims]]:
        return [(m, Claims(self._folder, [m])) for m in self._folder.listings(atlas)]


class Ownership:
    """Which files are one atlas's. `recorded` has the hashes that this machine last wrote."""

    def __init__(
        self, workspace: Workspace, atlas: str, index: FileHashes, recorded: Mapping[str, str]
    ) -> None:
        self._workspace, self._atlas = workspace, atlas
        self._folder, self._index, self._recorded = Folder(workspace), index, recorded
        self._rivals = _Rivals(self._folder, atlas)
        self.listings = self._folder.listings(atlas)
        self._listed = Claims(self._folder, self.listings)

    def of(self, path: str, due: bytes | None = None) -> Verdict:
        """The verdict on a path that exists. `due` is what the atlas would write there."""
        full_path = self._folder.full(path)
        if os.path.islink(full_path) or not os.path.isfile(full_path) or self.other_owner(path):
            return Verdict.FOREIGN
        content = self._content(path)
        listed = self._listed.on(path).union(*(hashes for _, hashes in self._rivals.on(path)))
        if content is None:
            return Verdict.EDITED if listed else Verdict.FOREIGN
        if content in listed or content == self._recorded.get(path):
            return Verdict.WRITTEN
        data = read_output(full_path)
        is_expected = bool(listed) or due is not None or self._has_blank_manifest
        if is_expected and not data.strip(b"\0"):  # after a power cut
            return Verdict.WRITTEN
        if path in (self._atlas + JOURNAL, self._atlas + OWNER):
            is_sound = path.endswith(OWNER) or self._folder.read_manifest(path)
            return Verdict.WRITTEN if is_sound else Verdict.FOREIGN
        if listed:
            return Verdict.DAMAGED if is_gits_work(data) else Verdict.EDITED
        if path == self._atlas + MANIFEST and self._is_as_recorded_but_for(path):
            return Verdict.EDITED
        if (
            due
            and self._may_have_lost_lines
            and (has_page_mark(data) or is_earlier_version(data, due))
        ):
            return Verdict.DAMAGED
        if path in self._unlisted:
            return Verdict.DAMAGED
        return Verdict.FOREIGN

    def other_owner(self, path: str) -> str | None:
        """The config that has a path: another project's, or another atlas's of this project."""
        if self.other_project and (path.endswith((JOURNAL, OWNER)) or self._listed.on(path)):
            return self.other_project
        for listing, _ in self._rivals.on(path):
            if config := other_config(self._workspace, listing):
                return config
            if listing.config != self._workspace.config:
                return listing.config
        return None

    @cached_property
    def other_project(self) -> str | None:
        """The config of another project, if the atlas of this name in the folder is that one's."""
        return next(filter(None, (other_config(self._workspace, m) for m in self.listings)), None)

    def candidates(self) -> list[str]:
        """Each path that may be the atlas's."""
        paths = {*self._listed.paths(), *self._recorded, *self._unlisted}
        if self.listings and os.path.lexists(self._folder.full(self._atlas + OWNER)):
            paths.add(self._atlas + OWNER)
        return sorted(paths)

    def is_shared(self, path: str) -> bool:
        """Whether another atlas lists a path."""
        return bool(self._rivals.on(path))

    def _content(self, path: str) -> str | None:
        with suppress(OSError):
            return self._index.digest(path)
        return None

    @cached_property
    def _has_blank_manifest(self) -> bool:
        """Whether a power cut has taken the list of the atlas's files."""
        return any(is_blank(self._folder.full(self._atlas + end)) for end in (MANIFEST, JOURNAL))

    def _is_as_recorded_but_for(self, damaged: str) -> bool:
        others = [path for path in self._recorded if path != damaged]
        return bool(others) and all(self._content(path) == self._recorded[path] for path in others)

    @cached_property
    def _may_have_lost_lines(self) -> bool:
        """Whether the atlas has a manifest, and not the one that this machine wrote."""
        path = self._atlas + MANIFEST
        is_recorded = self._content(path) == self._recorded.get(path, "")
        return not is_recorded and bool(self.listings or self._has_blank_manifest)

    @cached_property
    def _unlisted(self) -> set[str]:
        listings = self.listings if self._may_have_lost_lines else []
        return {p for m in listings for p in unlisted_files(self._folder, m, self._content)}
