"""Changing an atlas's outputs without ever losing a file that Packrat did not write.

A path is ours if a manifest, a journal or this machine's record lists it, or if it already holds
the bytes due. Ours are replaced and removed freely while they hold bytes that one of those lists,
and are rescued first if they do not. Anything else in the way is an error.

The order is journal, pages, descriptors, removals, manifest: after a kill at any point, every file
is listed somewhere.
"""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import cache, cached_property
from typing import NamedTuple

from packrat_tasks.errors import Problem, StaleLookError, fail_on
from packrat_tasks.limits import MAX_MANIFEST_BYTES, MAX_OUTPUT_BYTES
from packrat_tasks.model import Output, Workspace
from packrat_tasks.names import folded, from_disk, refused_here
from packrat_tasks.store import manifest
from packrat_tasks.store.cache import Cache
from packrat_tasks.store.ceilings import check_size, size_with_crlf
from packrat_tasks.store.folder import Folder, hash_output
from packrat_tasks.store.index import Index
from packrat_tasks.store.manifest import JOURNAL, MANIFEST, Manifest
from packrat_tasks.store.records import Records
from packrat_tasks.store.writer import Writer


class Changes(NamedTuple):
    written: list[str]
    removed: list[str]
    warnings: list[Problem]


class Claims:
    """Paths that Packrat has written, each with the hashes that it may hold unedited."""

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

    def on(self, path: str) -> dict[str, set[str]]:
        """The hashes claimed for a path, by the config that claims them."""
        found: dict[str, set[str]] = {}
        for start in (path[:end] for end in range(1, len(path))):
            if self._may_be_rival(start):
                for config, claims in self._claims_of(start):
                    if contents := claims.on(path):
                        found.setdefault(config, set()).update(contents)
        return found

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
        with suppress(OSError):
            names = (folded(from_disk(name)) for name in os.listdir(self._folder.full(below)))
            return {n.rpartition(".manifest.")[0] for n in names if n.endswith((MANIFEST, JOURNAL))}
        return set()

    def _read_claims(self, atlas: str) -> list[tuple[str, Claims]]:
        return [(m.config, Claims(self._folder, [m])) for m in self._folder.listings(atlas)]


class Outputs:
    """The files of one atlas."""

    def __init__(self, workspace: Workspace, atlas: str, cache: Cache) -> None:
        self.folder = Folder(workspace)
        self._workspace, self._atlas = workspace, atlas
        self._records = Records(cache, workspace)
        key = self._records.key("outputs", atlas)
        self.index = Index(cache, key, workspace.output, hash_output)

    def content(self, path: str) -> str | None:
        """The hash of what a path holds, if it is a file that can be read."""
        try:  # Reading `con.json` on Windows would wait for the keyboard.
            return None if refused_here(path) else self.index.digest(path)
        except OSError:
            return None

    def interrupted(self) -> bool:
        return self._journal() is not None

    def manifest_of(self, files: Iterable[Output]) -> Manifest:
        return Manifest(self._atlas, self._workspace.config, tuple(files))

    def write(self, writer: Writer, files: Sequence[Output], sources: Collection[str]) -> Changes:
        """Make the folder hold these files and their manifest, and no others of this atlas."""
        listing = self.manifest_of(files)
        due = (*files, manifest.as_output(listing))
        self._check_sizes(files, due[-1])
        stale = [file for file in due if self.content(file.path) != file.digest]
        if any(file.data is None for file in stale):
            raise StaleLookError(self.folder.shown(stale[0].path))

        art = self.folder.own_paths(sources)
        fail_on(self._too_new())
        targets = [*(file.path for file in stale), self._atlas + JOURNAL]
        fail_on(filter(None, (self._obstacle(path, art) for path in targets)))
        surplus = self._surplus(Claims(self.folder, [listing]), art)
        surplus = [path for path in surplus if not self._rivals.on(path)]
        written = [file.path for file in stale]
        journal = self._next_journal(files) if written or surplus else None
        warnings = self._taken_over() + self._rescue([*written, *surplus])

        self._drop_empty_folders(writer)
        for old, new in self.folder.respelled(self._claimed.paths(), [file.path for file in due]):
            writer.rename(old, new)
        # All are staged first, so that a game sees old and new files together only for a moment.
        steps = [(writer.stage(file.data or b""), file.path) for file in stale]
        last = [steps.pop()] if written[-1:] == [due[-1].path] else []
        if journal:
            writer.publish(writer.stage(journal), self._atlas + JOURNAL)
        for staged, path in [*steps, *((None, path) for path in surplus), *last]:
            writer.publish(staged, path)
        if journal or self.interrupted():
            writer.publish(None, self._atlas + JOURNAL)
        return Changes(written, surplus, warnings)

    def removable(self, spared: Claims | None = None) -> list[str]:
        """The atlas's files, with its manifest last so that a killed removal can go on."""
        paths = self._surplus(spared or Claims(self.folder))
        return sorted(paths, key=lambda path: path == self._atlas + MANIFEST)

    def remove(self, writer: Writer, spared: Claims | None = None) -> Changes:
        fail_on(self._too_new())
        paths = self.removable(spared)
        warnings = self._rescue(paths)
        self._drop_empty_folders(writer)
        for path in [*paths, self._atlas + JOURNAL] if self.interrupted() else paths:
            writer.remove(path)
        self._records.forget(self._atlas)
        return Changes([], paths, warnings)

    @cached_property
    def _listings(self) -> list[Manifest]:
        return self.folder.listings(self._atlas)

    @cached_property
    def _claimed(self) -> Claims:
        claims = Claims(self.folder, self._listings)
        record = self._records.get(self._atlas)
        for path, content in record.files.items() if record else ():
            claims.add(path, content)
        return claims

    @cached_property
    def _rivals(self) -> _Rivals:
        return _Rivals(self.folder, self._atlas)

    def _journal(self) -> Manifest | None:
        return self.folder.read_manifest(self._atlas + JOURNAL)

    def _known_contents(self, path: str) -> set[str]:
        return self._claimed.on(path).union(*self._rivals.on(path).values())

    def _obstacle(self, path: str, art: set[str]) -> Problem | None:
        shown, full_path = self.folder.shown(path), self.folder.full(path)
        if refused_here(path):
            cause = "Windows cannot give a file this name"
            return Problem(shown, cause, "Rename the file, tag or layer that it comes from")
        if not self.folder.holds(path):
            cause = "a link leads this output out of the output folder"
            return Problem(shown, cause, "Replace the link with a folder")
        if not os.path.lexists(full_path):
            return None
        if path in art:
            cause = f"this source stands where atlas {self._atlas} must write"
        elif os.path.isdir(full_path):
            cause = f"this folder stands where atlas {self._atlas} must write a file"
        elif configs := self._rivals.on(path).keys() - {self._workspace.config}:
            cause = f"atlas {self._atlas} would replace this output of {min(configs)}"
        elif not (self._known_contents(path) or (path.endswith(JOURNAL) and self._journal())):
            cause = f"Packrat did not write this file, and atlas {self._atlas} would replace it"
        else:
            return None
        return Problem(shown, cause, "Move it, rename the atlas, or set another `output`")

    def _check_sizes(self, files: Sequence[Output], listing: Output) -> None:
        if largest := max(files, key=lambda file: file.size, default=None):
            check_size(self.folder.shown(largest.path), largest.size, MAX_OUTPUT_BYTES)
        size = size_with_crlf(listing.data or b"")
        check_size(self.folder.shown(listing.path), size, MAX_MANIFEST_BYTES)

    def _too_new(self) -> list[Problem]:
        shown = self.folder.shown(self._atlas + MANIFEST)
        return [
            Problem(
                shown, f"a newer Packrat wrote this (version {item.version})", "Upgrade Packrat"
            )
            for item in self._listings
            if item.version > manifest.VERSION
        ]

    def _taken_over(self) -> list[Problem]:
        """Two configs that bake one atlas would undo each other's work at every run."""
        return [
            Problem(
                self.folder.shown(self._atlas + MANIFEST),
                f"this atlas was baked by {item.config}, and now by {self._workspace.config}",
                "If both still list it, rename one atlas or give each config its own `output`",
            )
            for item in self._listings[:1]
            if item.config != self._workspace.config
        ]

    def _surplus(self, spared: Claims, art: Collection[str] = ()) -> list[str]:
        return [
            path
            for path in self._claimed.paths()
            if not spared.on(path)
            and path not in art
            and self.folder.holds(path)
            and os.path.isfile(self.folder.full(path))
        ]

    def _rescue(self, paths: Iterable[str]) -> list[Problem]:
        present = (path for path in paths if os.path.isfile(self.folder.full(path)))
        contents = ((path, self.index.digest(path)) for path in present)
        return [
            self.folder.rescue(path, content)
            for path, content in contents
            if content not in self._claimed.on(path) and content not in self._known_contents(path)
        ]

    def _drop_empty_folders(self, writer: Writer) -> None:
        """A killed write may have left some, which only the present lists can tell."""
        writer.drop_empty_folders(filter(self.folder.holds, self._claimed.paths()))

    def _next_journal(self, files: Sequence[Output]) -> bytes:
        """Lists the new files, and those of an earlier write that was killed too."""
        earlier = self._journal()
        listed = {(f.path, f.digest): f for f in (*(earlier.files if earlier else ()), *files)}
        journal = manifest.render(self.manifest_of(listed.values()))
        mend = f"Run `doit clean` to drop what a killed build left of atlas {self._atlas}"
        check_size(self.folder.shown(self._atlas + JOURNAL), len(journal), MAX_MANIFEST_BYTES, mend)
        return journal
