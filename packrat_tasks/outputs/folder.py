"""The output folder on disk: which paths lie inside it, and what its files contain."""

import os
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import compress
from operator import ne

from packrat_tasks.base.errors import Problem
from packrat_tasks.base.files import is_lfs_pointer, read_file
from packrat_tasks.base.names import folded, from_disk, joined, refused_here
from packrat_tasks.cache.database import make_cache_folder
from packrat_tasks.cache.file_hashes import FileHashes
from packrat_tasks.cache.keys import digest
from packrat_tasks.cache.records import Records
from packrat_tasks.cache.store import Cache
from packrat_tasks.model.limits import MAX_OUTPUT_BYTES
from packrat_tasks.model.settings import Workspace
from packrat_tasks.outputs import manifest
from packrat_tasks.outputs.manifest import JOURNAL, MANIFEST, Manifest
from packrat_tasks.outputs.recognition import has_conflict


class Folder:
    """Every `path` here is relative to the output folder."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._inside: dict[str, bool] = {}  # whether a subfolder, links followed, stays inside

    def full(self, path: str) -> str:
        return joined(self._workspace.output, path)

    def shown(self, path: str) -> str:
        return self._workspace.shown(self.full(path))

    def contains(self, path: str) -> bool:
        """Whether a path stays inside the folder. One that was read from a manifest might not."""
        if "\0" in path or refused_here(path):
            return False
        parts = path.replace(os.sep, "/").split("/")
        if os.path.splitdrive(path)[0] or not {"", ".", ".."}.isdisjoint(parts):
            return False
        folder = "/".join(parts[:-1])
        if folder and folder not in self._inside:
            top, real = (os.path.join(os.path.realpath(self.full(p)), "") for p in ("", folder))
            self._inside[folder] = real.startswith(top)
        return not folder or self._inside[folder]

    def sources_inside(
        self, sources: Collection[str], folders: Iterable[str] | None = None
    ) -> dict[str, str]:
        """Map the sources that lie inside this folder to their paths relative to it.

        `folders` are those that hold the sources, if they are known.
        """
        inside, within = os.path.join(os.path.realpath(self._workspace.output), ""), {}
        for folder in folders or {path[: path.rfind("/") + 1] for path in sources}:
            full = os.path.join(os.path.realpath(joined(self._workspace.root, folder)), "")
            if full.startswith(inside):
                within[folder] = from_disk(full[len(inside) :]).replace(os.sep, "/")
        parts = (source.rpartition("/") for source in (sources if within else ()))
        found = ((folder + slash, name) for folder, slash, name in parts)
        return {folder + name: within[folder] + name for folder, name in found if folder in within}

    def same_file(self, path: str, other: str) -> bool:
        """Whether two paths that differ only in case name one file, as on Windows and macOS.

        Some drives give each spelling its own inode, but their folders list only one spelling.
        """
        with suppress(OSError):
            same = path == other or os.path.samefile(self.full(path), self.full(other))
            return same or not all(map(self._is_listed, _with_folders([path, other])))
        return False

    def case_changes(
        self, earlier: Iterable[str], wanted: Collection[str]
    ) -> Iterator[tuple[str, str]]:
        """Yield the old and new path of each file or folder whose name changes only in case.

        A disk that ignores case would keep the old spelling, and a game would then fail to find the
        file once it is copied to a case-sensitive disk.
        """
        spellings = {folded(path): path for path in _with_folders(set(earlier).difference(wanted))}
        for path in sorted(_with_folders(wanted)) if spellings else ():
            old = spellings.get(folded(path), path)
            if os.path.basename(old) != os.path.basename(path) and self.same_file(old, path):
                yield old, path

    def names_in(self, path: str, prefix: str = "") -> list[str]:
        with suppress(OSError):
            prefix = joined("", prefix)
            return [from_disk(n) for n in os.listdir(self.full(path)) if n.startswith(prefix)]
        return []

    def read_manifest(self, path: str) -> Manifest | None:
        return manifest.read(self.full(path))

    def manifests_of(self, atlas: str) -> list[Manifest]:
        """An atlas's manifest and journal, if they exist."""
        found = filter(None, (self.read_manifest(atlas + kind) for kind in (MANIFEST, JOURNAL)))
        return [listed for listed in found if folded(listed.atlas) == folded(atlas)]

    def manifests(self) -> Iterator[Manifest]:
        """The manifests and journals of all atlases, whichever config owns them."""
        for folder, folders, files in os.walk(self._workspace.output):
            folders[:] = sorted(
                name for name in folders if name[0] != "." and name != "node_modules"
            )
            below = folder[len(self._workspace.output) :].replace(os.sep, "/").lstrip("/")
            for name in sorted(name for name in files if name.endswith((MANIFEST, JOURNAL))):
                path = from_disk(f"{below}/{name}" if below else name)
                found = self.read_manifest(path)
                # One under another name is a stray copy, or belongs to a nested output folder.
                if found and folded(path.rpartition(".manifest.")[0]) == folded(found.atlas):
                    yield found

    def rescue(self, path: str, content: str, *, is_edited: bool) -> Problem:
        """Copy an output into the cache folder before it is overwritten, and return a warning."""
        stem, extension = os.path.splitext(path)
        copy = joined(self._workspace.cache, f"rescued/{stem}.{content[:8]}{extension}")
        make_cache_folder(self._workspace.cache)
        os.makedirs(os.path.dirname(copy), exist_ok=True)
        shutil.copyfile(self.full(path), copy)
        with open(copy, "r+b") as file:
            head = file.read(1 << 20)
            os.fsync(file.fileno())  # No bake could recreate this file.
        if is_lfs_pointer(head):
            cause, fix = "this output was a Git LFS pointer", "Run `git lfs pull` before baking"
        elif has_conflict(head):
            cause, fix = "this output had a merge conflict", "Commit it as it is now"
        elif not is_edited:
            cause, fix = "this output was missing from its manifest", "Commit both as they are now"
        else:
            cause, fix = (
                "this output was edited",
                "Packrat overwrites its outputs, so make such changes in the sources or settings",
            )
        kept = f"{cause}, so a copy is kept as {self._workspace.shown(copy)}"
        return Problem(self.shown(path), kept, fix)

    def _is_listed(self, path: str) -> bool:
        folder, name = os.path.split(self.full(path))
        return name in os.listdir(folder)


def _with_folders(paths: Iterable[str]) -> set[str]:
    found: set[str] = set()
    for path in paths:
        while path and path not in found:
            found.add(path)
            path = path.rpartition("/")[0]
    return found


def read_output(full_path: str) -> bytes:
    """An output's bytes, with any CRLF that a checkout added to a text file changed back to LF."""
    data = read_file(full_path, MAX_OUTPUT_BYTES)
    is_image = b"\0" in data[:1024] or data.startswith(b"RIFF")
    return data if is_image else data.replace(b"\r\n", b"\n")


def hash_output(full_path: str) -> str:
    return digest(read_output(full_path))


class OutputFiles:
    """What the files of one atlas hold now. `update.Outputs` can change them too."""

    def __init__(self, workspace: Workspace, atlas: str, cache: Cache) -> None:
        self.folder = Folder(workspace)
        self._workspace, self._atlas, self._cache = workspace, atlas, cache
        self._records = Records(cache, workspace)
        key = self._records.key("outputs", atlas)
        self.hashes = FileHashes(cache, key, workspace.output, hash_output)

    def content(self, path: str) -> str | None:
        """The hash of the file at a path, or None if there is no readable file."""
        try:  # Reading `con.json` on Windows would wait for the keyboard.
            return None if refused_here(path) else self.hashes.digest(path)
        except OSError:
            return None

    def differing(self, due: Mapping[str, str]) -> dict[str, str]:
        """The files that lack these hashes, each with its own, or `""` if it cannot be read."""
        refused = dict.fromkeys(filter(refused_here, due), "")
        if refused:
            due = {path: content for path, content in due.items() if path not in refused}
        found, _ = self.hashes.digests(paths := list(due))
        return refused | dict(
            compress(zip(paths, found, strict=True), map(ne, found, due.values()))
        )

    def interrupted(self) -> bool:
        return os.path.lexists(self.folder.full(self._atlas + manifest.JOURNAL))
