"""Changing an atlas's outputs, as far as `ownership` allows.

The order is journal, pages, descriptors, removals, manifest: after a kill at any point, every file
is listed somewhere.
"""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from packrat_tasks.base.errors import Problem, StaleScanError, fail_on
from packrat_tasks.base.names import is_below, refused_here
from packrat_tasks.cache.file_hashes import FileHashes
from packrat_tasks.cache.keys import digest
from packrat_tasks.cache.records import Records
from packrat_tasks.cache.store import Cache
from packrat_tasks.model.atlas import Output
from packrat_tasks.model.limits import MAX_MANIFEST_BYTES, MAX_OUTPUT_BYTES
from packrat_tasks.model.settings import Workspace
from packrat_tasks.outputs import manifest
from packrat_tasks.outputs.folder import Folder, hash_output
from packrat_tasks.outputs.manifest import JOURNAL, MANIFEST, OWNER, Manifest
from packrat_tasks.outputs.ownership import Claims, Ownership, Verdict
from packrat_tasks.outputs.recognition import is_page
from packrat_tasks.outputs.size_limits import check_size, size_with_crlf
from packrat_tasks.outputs.writer import Writer
from packrat_tasks.pages.encode import ENCODERS


class Changes(NamedTuple):
    written: list[str]
    removed: list[str]
    warnings: list[Problem]


class Outputs:
    """The files of one atlas."""

    def __init__(self, workspace: Workspace, atlas: str, cache: Cache) -> None:
        self.folder = Folder(workspace)
        self._workspace, self._atlas = workspace, atlas
        self._records = Records(cache, workspace)
        key = self._records.key("outputs", atlas)
        self.index = FileHashes(cache, key, workspace.output, hash_output)

    def content(self, path: str) -> str | None:
        """The hash of what a path holds, if it is a file that can be read."""
        try:  # Reading `con.json` on Windows would wait for the keyboard.
            return None if refused_here(path) else self.index.digest(path)
        except OSError:
            return None

    def interrupted(self) -> bool:
        return os.path.lexists(self.folder.full(self._atlas + JOURNAL))

    def due(self, files: Sequence[Output]) -> list[Output]:
        """An atlas's files, and last those that say whose they are."""
        owner = f"{self._workspace.owner}\n".encode(errors="surrogateescape")
        owner_file = Output(self._atlas + OWNER, len(owner), digest(owner), owner)
        listing = manifest.as_output(self._manifest_of(files))
        return [*files, *([owner_file] if self._workspace.owner else []), listing]

    def write(
        self,
        writer: Writer,
        files: Sequence[Output],
        sources: Collection[str],
        places: Collection[str],
    ) -> Changes:
        """Make the folder hold these files and their manifest, and no others of this atlas.

        `places` are the folders in which the sources were looked for.
        """
        due, journal_path = self.due(files), self._atlas + JOURNAL
        self._check_sizes(files, due[-1])
        stale = {file.path: file.data for file in due if self.content(file.path) != file.digest}
        if lacking := [path for path, data in stale.items() if data is None]:
            raise StaleScanError(self.folder.shown(lacking[0]))

        art = set(self.folder.own_paths(sources).values())
        fail_on(self._too_new() or self._other_project())
        replaced = self._replaceable(stale | {journal_path: b""}, art)
        if any(is_below(self._workspace.output, os.path.normpath(place)) for place in places):
            drawn = set(self._drawn_over(replaced))
            fail_on(self._obstacle(path, drawn) for path in sorted(drawn))
        surplus, left = self._surplus(self._claims([*art, *(file.path for file in due)]))
        journal = self._next_journal(files) if stale or surplus else None
        warnings = [*self._taken_over(), *self._rescue(replaced | surplus), *map(self._left, left)]

        self._drop_empty_folders(writer)
        for old, new in self.folder.respelled(self._ownership.candidates(), [f.path for f in due]):
            writer.rename(old, new)
        # All are staged first, so that a game sees old and new files together only for a moment.
        steps: dict[str, str | None] = {path: writer.stage(d or b"") for path, d in stale.items()}
        steps |= dict.fromkeys(surplus) | ({journal_path: writer.stage(journal)} if journal else {})
        ranks = {self._atlas + OWNER: -2, journal_path: -1, due[-1].path: 1}
        for path in sorted(steps, key=lambda path: ranks.get(path, 0)):
            writer.publish(steps[path], path)
        if journal or self.interrupted():
            writer.publish(None, journal_path)
        return Changes(list(stale), list(surplus), warnings)

    def removable(self, due: Sequence[Output]) -> list[str]:
        """The atlas's files that a bake would remove, were these the files due."""
        return list(self._surplus(self._claims(file.path for file in due))[0])

    def remove(
        self, writer: Writer | None, spared: Claims | None = None, *, edited_too: bool = False
    ) -> Changes:
        """Remove the atlas, its manifest last so that a killed removal can go on.

        Without a writer, this only says what would go.
        """
        fail_on(self._too_new())
        if self._ownership.other_project:
            return Changes([], [], [])
        surplus, left = self._surplus(spared or Claims(self.folder))
        if edited_too:
            surplus, left = surplus | dict.fromkeys(left, Verdict.EDITED), []
        ranks = {self._atlas + MANIFEST: 1, self._atlas + OWNER: 2}
        paths = sorted(surplus, key=lambda path: (ranks.get(path, 0), path))
        if writer is None:
            return Changes([], paths, [])
        warnings = [*self._rescue(surplus), *map(self._left, left)]
        self._drop_empty_folders(writer)
        journal = self._atlas + JOURNAL
        has_journal = self.interrupted() and self._ownership.of(journal, b"") is Verdict.WRITTEN
        for path in [*paths, journal] if has_journal else paths:
            writer.remove(path)
        self._records.forget(self._atlas)
        return Changes([], paths, warnings)

    def forget(self, writer: Writer) -> None:
        """For an atlas that only the cache knows of. A killed removal may have left its folders."""
        self._drop_empty_folders(writer)
        self._records.forget(self._atlas)

    @cached_property
    def _ownership(self) -> Ownership:
        record = self._records.get(self._atlas)
        return Ownership(self._workspace, self._atlas, self.index, record.files if record else {})

    def _manifest_of(self, files: Iterable[Output]) -> Manifest:
        return Manifest(self._atlas, self._workspace.config, tuple(files), self._workspace.project)

    def _replaceable(self, due: Mapping[str, bytes | None], art: set[str]) -> dict[str, Verdict]:
        """The files that lie at these paths. Fails unless all of them may be replaced."""
        fail_on(filter(None, map(self._bad_path, due)))
        present = (path for path in due if os.path.lexists(self.folder.full(path)))
        found = {path: self._ownership.of(path, due[path]) for path in present}
        barred = (path for path in found if path in art or found[path] is Verdict.FOREIGN)
        fail_on(self._obstacle(path, art) for path in barred)
        return found

    def _drawn_over(self, files: Mapping[str, Verdict]) -> Iterator[str]:
        """Among the art, a picture that was saved under a page's name is a new sprite."""
        for path, verdict in files.items():
            is_image = path.endswith(tuple(encoder.extension for encoder in ENCODERS.values()))
            if verdict is Verdict.EDITED and is_image and not is_page(self.folder.full(path)):
                yield path

    def _claims(self, paths: Iterable[str]) -> Claims:
        claims = Claims(self.folder)
        for path in paths:
            claims.add(path, "")
        return claims

    def _surplus(self, wanted: Claims) -> tuple[dict[str, Verdict], list[str]]:
        """The atlas's other files: those to remove, and those that stay as they were edited."""
        ownership = self._ownership
        paths = (p for p in ownership.candidates() if not wanted.on(p) and self.folder.holds(p))
        paths = (p for p in paths if os.path.lexists(self.folder.full(p)))
        found = {path: ownership.of(path) for path in paths if not ownership.is_shared(path)}
        listing = self._atlas + MANIFEST  # Left behind, it would go on claiming the others.
        left = [p for p, verdict in found.items() if verdict is Verdict.EDITED and p != listing]
        return {p: v for p, v in found.items() if not (v is Verdict.FOREIGN or p in left)}, left

    def _bad_path(self, path: str) -> Problem | None:
        if refused_here(path):
            cause = "Windows cannot give a file this name"
            fix = "Rename the file, tag or layer that it comes from"
        elif not self.folder.holds(path):
            cause = "a link leads this output out of the output folder"
            fix = "Replace the link with a folder"
        else:
            return None
        return Problem(self.folder.shown(path), cause, fix)

    def _obstacle(self, path: str, art: set[str]) -> Problem:
        full_path = self.folder.full(path)
        if path in art:
            cause = f"this source stands where atlas {self._atlas} must write"
        elif os.path.islink(full_path):
            cause = f"this link stands where atlas {self._atlas} must write a file"
        elif os.path.isdir(full_path):
            cause = f"this folder stands where atlas {self._atlas} must write a file"
        elif config := self._ownership.other_owner(path):
            cause = f"atlas {self._atlas} would replace this output of {config}"
        else:
            cause = f"Packrat did not write this file, and atlas {self._atlas} would replace it"
        fix = "Move it, rename the atlas, or set another `output`"
        return Problem(self.folder.shown(path), cause, fix)

    def _other_project(self) -> list[Problem]:
        if not (config := self._ownership.other_project):
            return []
        cause = f"another project, {config}, has baked an atlas named {self._atlas} here"
        fix = "Rename one of the two atlases and bake its project, or give each its own `output`"
        return [Problem(self.folder.shown(self._atlas + MANIFEST), cause, fix)]

    def _too_new(self) -> list[Problem]:
        shown = self.folder.shown(self._atlas + MANIFEST)
        return [
            Problem(
                shown, f"a newer Packrat wrote this (version {item.version})", "Upgrade Packrat"
            )
            for item in self._ownership.listings
            if item.version > manifest.VERSION
        ]

    def _taken_over(self) -> list[Problem]:
        """A project may switch between configs, but two that it means to use together clash."""
        return [
            Problem(
                self.folder.shown(self._atlas + MANIFEST),
                f"this atlas was baked by {item.config}, and now by {self._workspace.config}",
                "If you need both at once, rename one atlas or give each config its own `output`",
            )
            for item in self._ownership.listings[:1]
            if item.config != self._workspace.config
        ]

    def _left(self, path: str) -> Problem:
        cause = f"this is no longer an output of atlas {self._atlas}, but was edited, so it stays"
        return Problem(self.folder.shown(path), cause, "Delete it, unless it is your own")

    def _rescue(self, files: Mapping[str, Verdict]) -> list[Problem]:
        return [
            self.folder.rescue(path, self.index.digest(path), is_edited=verdict is Verdict.EDITED)
            for path, verdict in files.items()
            if verdict is not Verdict.WRITTEN
        ]

    def _check_sizes(self, files: Sequence[Output], listing: Output) -> None:
        if largest := max(files, key=lambda file: file.size, default=None):
            check_size(self.folder.shown(largest.path), largest.size, MAX_OUTPUT_BYTES)
        size = size_with_crlf(listing.data or b"")
        check_size(self.folder.shown(listing.path), size, MAX_MANIFEST_BYTES)

    def _drop_empty_folders(self, writer: Writer) -> None:
        """A killed write may have left some, which only the present lists can tell."""
        writer.drop_empty_folders(filter(self.folder.holds, self._ownership.candidates()))

    def _next_journal(self, files: Sequence[Output]) -> bytes:
        """Lists the new files, and those of an earlier write that was killed too."""
        earlier = self.folder.read_manifest(self._atlas + JOURNAL)
        listed = {(f.path, f.digest): f for f in (*(earlier.files if earlier else ()), *files)}
        journal = manifest.render(self._manifest_of(listed.values()))
        fix = f"Run `doit clean` to drop what a killed build left of atlas {self._atlas}"
        check_size(self.folder.shown(self._atlas + JOURNAL), len(journal), MAX_MANIFEST_BYTES, fix)
        return journal
