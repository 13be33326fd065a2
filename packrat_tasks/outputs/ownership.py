"""The one rule for the output folder: a file is replaced or removed only if this project wrote it.

There are three kinds of evidence. A manifest names its project, and lists its files with their
hashes. A journal does the same for an interrupted write. The record in the cache says only which
bytes Packrat once wrote, because a checkout may have put anything at those paths.
`Ownership.of` weighs all three.
"""

import glob
import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from enum import Enum, auto
from functools import cache, cached_property
from itertools import chain

from packrat_tasks.base.names import folded, from_disk, is_below, joined, relative
from packrat_tasks.model.settings import Workspace
from packrat_tasks.outputs import manifest
from packrat_tasks.outputs.folder import Folder, read_output
from packrat_tasks.outputs.manifest import JOURNAL, MANIFEST, OWNER, Manifest
from packrat_tasks.outputs.recognition import (
    has_page_mark,
    is_blank,
    is_changed_by_git,
    is_earlier_version,
)
from packrat_tasks.outputs.unlisted import ContentHash, unlisted_files


class Verdict(Enum):
    """Who wrote an existing file, as seen from one atlas."""

    WRITTEN = auto()  # by this project, so replacing it loses nobody's work
    DAMAGED = auto()  # by this project, but git has changed it or the manifest no longer lists it
    EDITED = auto()  # listed in the atlas's manifest, but with other content
    FOREIGN = auto()


def is_own(workspace: Workspace, found: Manifest, recorded: Mapping[str, str]) -> bool:
    """Whether a manifest certainly belongs to this config, so that its atlas may be removed.

    A manifest of version 1 names no project. It counts if it has the bytes that the cache recorded,
    or if it lies inside this project and no other project is nearby.
    """
    if found.config != workspace.config:
        return False
    if found.project is None:
        written = manifest.as_output(found)
        return recorded.get(written.path) == written.digest or _is_only_project(workspace)
    return _project_of(workspace, found) == (workspace.owner or workspace.project)


def _is_only_project(workspace: Workspace) -> bool:
    if workspace.owner or not is_below(workspace.output, workspace.root):
        return False
    name = glob.escape(_file_name(workspace.config))
    near = (glob.glob(up + name, root_dir=workspace.root) for up in ("../", "*/", "*/*/"))
    return not any(near)


def _file_name(config: str) -> str:
    return posixpath.basename(config).partition(":")[0]


def other_config(workspace: Workspace, found: Manifest) -> str | None:
    """The config of the other project that a manifest belongs to, if that config still exists.

    So a project that was moved or renamed takes over the atlases that it baked before.
    """
    project = _project_of(workspace, found)
    if project in (None, "", workspace.owner or workspace.project):
        return None
    root = os.path.realpath(joined(os.path.realpath(workspace.output), project or ""))
    config = joined(root, _file_name(found.config))
    if root == os.path.realpath(workspace.root) or not os.path.isfile(config):
        return None
    return from_disk(relative(config, os.path.realpath(workspace.root)))


def _project_of(workspace: Workspace, found: Manifest) -> str | None:
    """The path from the output folder to the project that wrote a manifest."""
    with suppress(OSError):
        return os.fsdecode(read_output(joined(workspace.output, found.atlas + OWNER))).strip()
    return found.project


class ListedPaths:
    """Paths that manifests list, each with the hashes that an unedited file there may have."""

    def __init__(
        self, folder: Folder, manifests: Iterable[Manifest] = (), unhashed: Iterable[str] = ()
    ) -> None:
        self._folder = folder
        files = (file for m in manifests for file in (*m.files, manifest.as_output(m)))
        self._files = [(path, content) for path, _, content, _ in files]
        self._files += ((path, "") for path in unhashed)
        self.paths = {path for path, _ in self._files}

    def hashes_of(self, path: str) -> set[str]:
        """The hashes listed for a path, under any spelling that names the same file."""
        alike = self._by_folded_path.get(folded(path), ())
        return {content for other, content in alike if self._folder.same_file(path, other)}

    @cached_property
    def _by_folded_path(self) -> dict[str, list[tuple[str, str]]]:
        found = defaultdict(list)
        for file in self._files:
            found[folded(file[0])].append(file)
        return found


class _OtherAtlases:
    """Finds other atlases that list this one's paths: `level_1.png` may be a page of `level`.

    A path usually starts with the name of its atlas, so only a few manifests need to be tried. Each
    is read once, as an atlas can have thousands of paths. With name patterns any atlas may list it.
    """

    def __init__(self, folder: Folder, atlas: str) -> None:
        self._folder, self._atlas = folder, atlas
        self._atlases_in, self._listed_by = cache(self._list_atlases), cache(self._read_manifests)
        self.that_list = cache(self._that_list)

    def _that_list(self, path: str, among_all: bool) -> list[tuple[Manifest, set[str]]]:
        """The manifests that list a path, each with its hashes for that path."""
        names = filter(self._may_exist, (path[:end] for end in range(1, len(path))))
        listings = self._all if among_all else chain.from_iterable(map(self._listed_by, names))
        found = ((other, paths.hashes_of(path)) for other, paths in listings)
        return [(other, contents) for other, contents in found if contents]

    @cached_property
    def _all(self) -> list[tuple[Manifest, ListedPaths]]:
        others = (m for m in self._folder.manifests() if folded(m.atlas) != folded(self._atlas))
        return [(other, ListedPaths(self._folder, [other])) for other in others]

    def _may_exist(self, atlas: str) -> bool:
        """Whether to look for a manifest of this name.

        Listing a folder once is quicker than trying every prefix of every file name. That is done
        only inside this atlas's subfolder, as thousands of atlases may share the folder above.
        """
        below, _, name = atlas.rpartition("/")
        if below.startswith(self._atlas):
            return folded(name) in self._atlases_in(below)
        return atlas != self._atlas

    def _list_atlases(self, below: str) -> set[str]:
        """The folded names of the atlases that may have a manifest or a journal in a folder."""
        return manifest.atlases_among(map(folded, self._folder.names_in(below)))

    def _read_manifests(self, atlas: str) -> list[tuple[Manifest, ListedPaths]]:
        return [(m, ListedPaths(self._folder, [m])) for m in self._folder.manifests_of(atlas)]


class Ownership:
    """Decides which files belong to one atlas. `recorded` has the hashes last written here."""

    def __init__(
        self, workspace: Workspace, atlas: str, content: ContentHash, recorded: Mapping[str, str]
    ) -> None:
        self._workspace, self._atlas = workspace, atlas
        self._folder, self._content, self._recorded = Folder(workspace), content, recorded
        self._others = _OtherAtlases(self._folder, atlas)
        self.manifests = self._folder.manifests_of(atlas)
        self._listed = ListedPaths(self._folder, self.manifests)

    def of(self, path: str, expected: bytes | None = None) -> Verdict:
        """The verdict on a path that exists. `expected` is what the atlas would write there."""
        full_path = self._folder.full(path)
        if os.path.islink(full_path) or not os.path.isfile(full_path) or self.other_owner(path):
            return Verdict.FOREIGN
        content = self._content(path)
        elsewhere = (hashes for _, hashes in self._listed_elsewhere(path))
        listed = self._listed.hashes_of(path).union(*elsewhere)
        if content is None:
            return Verdict.EDITED if listed else Verdict.FOREIGN
        if content in listed or content == self._recorded.get(path):
            return Verdict.WRITTEN
        data = read_output(full_path)
        is_expected = bool(listed) or expected is not None or self._has_blank_manifest
        if is_expected and not data.strip(b"\0"):  # A power cut leaves only zeros.
            return Verdict.WRITTEN
        if path in (self._atlas + JOURNAL, self._atlas + OWNER):
            is_valid = path.endswith(OWNER) or self._folder.read_manifest(path)
            return Verdict.WRITTEN if is_valid else Verdict.FOREIGN
        if listed:
            return Verdict.DAMAGED if is_changed_by_git(data) else Verdict.EDITED
        if path == self._atlas + MANIFEST and self._others_match_record(path):
            return Verdict.EDITED
        is_recognised = (
            expected
            and self._may_be_incomplete
            and (has_page_mark(data) or is_earlier_version(data, expected))
        )
        return Verdict.DAMAGED if is_recognised or path in self._unlisted else Verdict.FOREIGN

    def other_owner(self, path: str) -> str | None:
        """The other config that owns a path, in this project or in another."""
        if self.other_project and (path.endswith((JOURNAL, OWNER)) or self._listed.hashes_of(path)):
            return self.other_project
        for found, _ in self._listed_elsewhere(path):
            if config := other_config(self._workspace, found):
                return config
            if found.config != self._workspace.config:
                return found.config
        return None

    @cached_property
    def other_project(self) -> str | None:
        """The config of another project, if the atlas of this name in the folder belongs to it."""
        return next(filter(None, (other_config(self._workspace, m) for m in self.manifests)), None)

    @cached_property
    def candidates(self) -> list[str]:
        """Every path that may belong to the atlas."""
        paths = {*self._listed.paths, *self._recorded, *self._unlisted}
        if self.manifests and os.path.lexists(self._folder.full(self._atlas + OWNER)):
            paths.add(self._atlas + OWNER)
        return sorted(paths)

    def is_shared(self, path: str) -> bool:
        """Whether another atlas lists a path."""
        return bool(self._others.that_list(path, self._workspace.has_name_patterns))

    def _listed_elsewhere(self, path: str) -> list[tuple[Manifest, set[str]]]:
        """All the manifests are read only for a file that this atlas's own does not explain."""
        return self._others.that_list(path, self._content(path) not in self._listed.hashes_of(path))

    @cached_property
    def _has_blank_manifest(self) -> bool:
        """Whether a power cut has wiped the manifest or the journal."""
        return any(is_blank(self._folder.full(self._atlas + end)) for end in (MANIFEST, JOURNAL))

    def _others_match_record(self, damaged: str) -> bool:
        others = [path for path in self._recorded if path != damaged]
        return bool(others) and all(self._content(path) == self._recorded[path] for path in others)

    @cached_property
    def _may_be_incomplete(self) -> bool:
        """Whether the manifest is not the one last written here, so that it may lack some files."""
        path = self._atlas + MANIFEST
        is_recorded = self._content(path) == self._recorded.get(path, "")
        return not is_recorded and bool(self.manifests or self._has_blank_manifest)

    @cached_property
    def _unlisted(self) -> set[str]:
        manifests = self.manifests if self._may_be_incomplete else []
        return {p for m in manifests for p in unlisted_files(self._folder, m, self._content)}
