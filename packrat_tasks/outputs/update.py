"""Writing and removing an atlas's outputs, as far as `ownership` allows.

The order is journal, pages, descriptors, removals, manifest. So wherever a build is killed, either
the journal or the manifest lists every file.
"""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from types import MappingProxyType
from typing import NamedTuple

from packrat_tasks.base.errors import FileChangedError, Problem, fail_on
from packrat_tasks.base.names import is_below, joined, refused_here, relative
from packrat_tasks.base.text import BadTextError, read_text
from packrat_tasks.cache.keys import digest
from packrat_tasks.model.art import Sources
from packrat_tasks.model.atlas import Output
from packrat_tasks.model.limits import MAX_CONFIG_BYTES
from packrat_tasks.model.settings import IMPORTED_FROM, Workspace
from packrat_tasks.outputs import former_folders, manifest
from packrat_tasks.outputs.folder import OutputFiles
from packrat_tasks.outputs.manifest import JOURNAL, MANIFEST, OWNER, Manifest
from packrat_tasks.outputs.ownership import ListedPaths, Ownership, Verdict
from packrat_tasks.outputs.recognition import is_page
from packrat_tasks.outputs.writer import Writer
from packrat_tasks.pages.encode import ENCODERS


class Changes(NamedTuple):
    written: list[str]
    removed: list[str]
    warnings: list[Problem]


class Outputs(OutputFiles):
    adopted: Mapping[str, str] = MappingProxyType({})
    """Another tool's files, by hash, that count as this atlas's because they have been rescued."""

    def with_manifest(self, files: Sequence[Output]) -> list[Output]:
        """All the files that an atlas should have: these, any owner file, and the manifest."""
        owner = f"{self._workspace.owner}\n".encode(errors="surrogateescape")
        owner_file = Output(self._atlas + OWNER, len(owner), digest(owner), owner)
        manifest_file = manifest.as_output(self._manifest_of(files))
        return [*files, *([owner_file] if self._workspace.owner else []), manifest_file]

    def write(
        self,
        writer: Writer,
        expected: Sequence[Output],
        sources: Sources,
        searched: Collection[str],
    ) -> Changes:
        """Make the folder hold what `with_manifest` gave, and no other files of this atlas.

        `searched` are the folders in which the sources were looked for.
        """
        journal_path = self._atlas + JOURNAL
        differing = self.differing({file.path: file.digest for file in expected})
        stale = {file.path: file.data for file in expected if file.path in differing}
        if missing := [path for path, data in stale.items() if data is None]:
            raise FileChangedError(self.folder.shown(missing[0]))

        art = set(self.folder.sources_inside(sources.paths, sources.folders).values())
        paths = [file.path for file in expected]
        fail_on(self._too_new() or self._other_project())
        replaced = self._replaceable(stale | {journal_path: b""}, art)
        if any(is_below(self._workspace.output, os.path.normpath(path)) for path in searched):
            new_art = set(self._saved_over_pages(replaced))
            fail_on(self._obstacle(path, new_art) for path in sorted(new_art))
        obsolete, edited = self._obsolete(ListedPaths(self.folder, unhashed=[*art, *paths]))
        journal = self._next_journal(expected) if stale or obsolete else None
        warnings = [*self._taken_over(), *self._rescue(replaced | obsolete)]
        warnings += map(self._kept_warning, edited)

        self._drop_empty_folders(writer)
        for old, new in self.folder.case_changes(self._ownership.candidates, paths):
            writer.rename(old, new)
        # Staging all files first means that old and new ones are mixed only for a moment.
        staged: dict[str, str | None] = {path: writer.stage(d or b"") for path, d in stale.items()}
        staged |= dict.fromkeys(obsolete)
        if journal:
            staged[journal_path] = writer.stage(journal)
        # None removes a file. The owner file and the journal go first, and the manifest last.
        order = {self._atlas + OWNER: -2, journal_path: -1, expected[-1].path: 1}
        for path in sorted(staged, key=lambda path: order.get(path, 0)):
            writer.publish(staged[path], path)
        if journal or self.interrupted():
            writer.publish(None, journal_path)
        return Changes(list(stale), list(obsolete), warnings)

    def check(self, expected: Sequence[Output], sources: Sources) -> None:
        """Fail as `write` would if a file is in the way, but change nothing."""
        differing = self.differing({file.path: file.digest for file in expected})
        art = set(self.folder.sources_inside(sources.paths, sources.folders).values())
        fail_on(self._too_new() or self._other_project())
        self._replaceable({f.path: f.data for f in expected if f.path in differing}, art)

    def has_written(self, path: str) -> bool:
        """Whether this project wrote the file at a path, as it is now."""
        return self._verdict(path, None) is Verdict.WRITTEN

    def removable(self, expected: Sequence[Output]) -> list[str]:
        """The files that a bake would remove if it wrote these."""
        wanted = ListedPaths(self.folder, unhashed=(file.path for file in expected))
        return list(self._obsolete(wanted)[0])

    def remove(
        self, writer: Writer | None, spared: ListedPaths | None = None, *, edited_too: bool = False
    ) -> Changes:
        """Remove the atlas. The manifest goes last, so that an interrupted removal can be resumed.

        Without a writer, this only reports what would be removed.
        """
        fail_on(self._too_new())
        if self._ownership.other_project:
            return Changes([], [], [])
        obsolete, edited = self._obsolete(spared or ListedPaths(self.folder))
        if edited_too:
            obsolete, edited = obsolete | dict.fromkeys(edited, Verdict.EDITED), []
        order = {self._atlas + MANIFEST: 1, self._atlas + OWNER: 2}
        paths = sorted(obsolete, key=lambda path: (order.get(path, 0), path))
        if writer is None:
            return Changes([], paths, [])
        warnings = [*self._rescue(obsolete), *map(self._kept_warning, edited)]
        self._drop_empty_folders(writer)
        journal = self._atlas + JOURNAL
        has_journal = self.interrupted() and self._ownership.of(journal, b"") is Verdict.WRITTEN
        for path in [*paths, journal] if has_journal else paths:
            writer.remove(path)
        self._records.forget(self._atlas)
        return Changes([], paths, warnings)

    def forget(self, writer: Writer) -> None:
        """Drop an atlas that only the cache knows of, and any empty folders that it left."""
        self._drop_empty_folders(writer)
        self._records.forget(self._atlas)

    @cached_property
    def _ownership(self) -> Ownership:
        recorded = {**self._records.files(self._atlas), **self.adopted}
        return Ownership(self._workspace, self._atlas, self.content, recorded)

    def _manifest_of(self, files: Iterable[Output]) -> Manifest:
        return Manifest(self._atlas, self._workspace.config, tuple(files), self._workspace.project)

    def _replaceable(self, new: Mapping[str, bytes | None], art: set[str]) -> dict[str, Verdict]:
        """The verdicts on the files that exist at these paths. Fails unless all may be replaced."""
        fail_on(filter(None, map(self._bad_path, new)))
        present = (path for path in new if os.path.lexists(self.folder.full(path)))
        found = {path: self._verdict(path, new[path]) for path in present}
        blocked = (path for path in found if path in art or found[path] is Verdict.FOREIGN)
        fail_on(self._obstacle(path, art) for path in blocked)
        return found

    def _verdict(self, path: str, expected: bytes | None) -> Verdict:
        """`output` may have changed and the file kept its place, far from its old manifest."""
        verdict = self._ownership.of(path, expected)
        for former in self._former_folders if verdict is Verdict.FOREIGN else ():
            there = Outputs(former, self._atlas, self._cache)
            way = relative(self.folder.full(path), former.output)
            if there.folder.contains(way) and there._ownership.of(way) is Verdict.WRITTEN:
                return Verdict.WRITTEN
        return verdict

    @cached_property
    def _former_folders(self) -> list[Workspace]:
        return former_folders.of(self._workspace, self._cache)

    def _saved_over_pages(self, files: Mapping[str, Verdict]) -> Iterator[str]:
        """In a folder of art, an image that was saved under a page's name is a new sprite."""
        for path, verdict in files.items():
            is_image = path.endswith(tuple(encoder.extension for encoder in ENCODERS.values()))
            if verdict is Verdict.EDITED and is_image and not is_page(self.folder.full(path)):
                yield path

    def _obsolete(self, wanted: ListedPaths) -> tuple[dict[str, Verdict], list[str]]:
        """The atlas's unwanted files: those to remove, and those that stay as they were edited."""
        ownership, folder = self._ownership, self.folder
        paths = (p for p in ownership.candidates if p not in wanted.paths)
        paths = (p for p in paths if not wanted.hashes_of(p) and folder.contains(p))
        paths = (p for p in paths if os.path.lexists(folder.full(p)))
        found = {path: ownership.of(path) for path in paths if not ownership.is_shared(path)}
        manifest_file = self._atlas + MANIFEST  # If it stayed, it would still list the others.
        edited = [p for p in found if found[p] is Verdict.EDITED and p != manifest_file]
        return {p: v for p, v in found.items() if not (v is Verdict.FOREIGN or p in edited)}, edited

    def _bad_path(self, path: str) -> Problem | None:
        if refused_here(path):
            cause = "Windows cannot give a file this name"
            fix = "Rename the file, tag or layer that it comes from"
        elif not self.folder.contains(path):
            cause = "because of a link, this output would be written outside the output folder"
            fix = "Replace the link with a folder"
        else:
            return None
        return Problem(self.folder.shown(path), cause, fix)

    def _obstacle(self, path: str, art: set[str]) -> Problem:
        full_path = self.folder.full(path)
        fix = "Move it, rename the atlas, or set another `output`"
        if self._workspace.has_name_patterns:
            fix = "Move it, or change `page_name`, `descriptor_name` or `output`"
        if path in art:
            cause = f"this is a source, and atlas {self._atlas} would overwrite it"
        elif os.path.islink(full_path):
            cause = f"this is a link, but atlas {self._atlas} must write a file here"
        elif os.path.isdir(full_path):
            cause = f"this is a folder, but atlas {self._atlas} must write a file here"
        elif config := self._ownership.other_owner(path):
            cause = f"atlas {self._atlas} would replace this output of {config}"
        else:
            cause = f"Packrat did not write this file, and atlas {self._atlas} would replace it"
            if not self.adopted and self._has_imports():
                fix = "If it is the old atlas's, run `packrat import --replace`. Otherwise move it"
        return Problem(self.folder.shown(path), cause, fix)

    def _has_imports(self) -> bool:
        with suppress(FileNotFoundError, BadTextError):
            config = joined(self._workspace.root, os.path.basename(self._workspace.config))
            return IMPORTED_FROM in read_text(config, MAX_CONFIG_BYTES)
        return False

    def _other_project(self) -> list[Problem]:
        if not (config := self._ownership.other_project):
            return []
        cause = f"another project, {config}, has baked an atlas named {self._atlas} here"
        fix = "Rename one of the two atlases and bake its project, or give each its own `output`"
        return [Problem(self.folder.shown(self._atlas + MANIFEST), cause, fix)]

    def _too_new(self) -> list[Problem]:
        shown = self.folder.shown(self._atlas + MANIFEST)
        newer = (m.version for m in self._ownership.manifests if m.version > manifest.VERSION)
        cause = "a newer Packrat wrote this (version {})"
        return [Problem(shown, cause.format(version), "Upgrade Packrat") for version in newer]

    def _taken_over(self) -> list[Problem]:
        """Switching between configs is allowed, but two that are both in use would clash."""
        return [
            Problem(
                self.folder.shown(self._atlas + MANIFEST),
                f"this atlas was baked by {item.config}, and now by {self._workspace.config}",
                "If you need both at once, rename one atlas or give each config its own `output`",
            )
            for item in self._ownership.manifests[:1]
            if item.config != self._workspace.config
        ]

    def _kept_warning(self, path: str) -> Problem:
        cause = f"this is no longer an output of atlas {self._atlas}, but was edited, so it stays"
        return Problem(self.folder.shown(path), cause, "Delete it, unless it is your own")

    def _rescue(self, files: Mapping[str, Verdict]) -> list[Problem]:
        return [
            self.folder.rescue(path, self.hashes.digest(path), is_edited=verdict is Verdict.EDITED)
            for path, verdict in files.items()
            if verdict is not Verdict.WRITTEN
        ]

    def _drop_empty_folders(self, writer: Writer) -> None:
        """A killed write may have left some, which only the current manifest and journal show."""
        one_of_each = {path.rpartition("/")[0]: path for path in self._ownership.candidates}
        writer.drop_empty_folders(filter(self.folder.contains, one_of_each.values()))

    def _next_journal(self, expected: Sequence[Output]) -> bytes | None:
        """List the new files, along with those of any earlier write that was killed."""
        *files, manifest_file = expected
        if (earlier := self.folder.read_manifest(self._atlas + JOURNAL)) is None:
            return manifest_file.data
        files = [file for file in files if file.path != self._atlas + OWNER]
        listed = {(file.path, file.digest): file for file in (*earlier.files, *files)}
        return manifest.render(self._manifest_of(listed.values()))
