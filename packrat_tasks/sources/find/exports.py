"""The export that lies beside an editor's own file, and is baked in its place."""

import os
import posixpath
from contextlib import suppress

from packrat_tasks.base.names import folded, from_disk, joined
from packrat_tasks.outputs.recognition import without_outputs
from packrat_tasks.sources.decode.types import EXPORT_EXTENSIONS


class Exports:
    """Looks at the disk, so an export counts even if the atlas does not take it."""

    def __init__(self, root: str) -> None:
        self.found: dict[str, str] = {}  # each path that was asked about and has one
        self._root = root
        self._folders: dict[str, dict[str, str]] = {}

    def beside(self, path: str) -> str | None:
        """The path of the export that has this file's name, if any."""
        folder, name = posixpath.split(path)
        if folder not in self._folders:
            self._folders[folder] = self._by_stem(joined(self._root, folder))
        export = self._folders[folder].get(folded(name.rpartition(".")[0]))
        return export and posixpath.join(folder, export)

    def of(self, path: str) -> str | None:
        """The same, noting that the export wins."""
        if export := self.beside(path):
            self.found[path] = export
        return export

    @staticmethod
    def _by_stem(folder: str) -> dict[str, str]:
        exports: dict[str, str] = {}
        with suppress(OSError):
            for name in without_outputs(folder, sorted(map(from_disk, os.listdir(folder)))):
                stem, _, extension = folded(name).rpartition(".")
                if extension in EXPORT_EXTENSIONS:
                    exports[stem] = exports[stem.removesuffix(".9")] = name
        return exports


def described(exported: dict[str, str]) -> dict[str, list[str]]:
    """What `doit info` says of the files that are not read."""
    lines = [f"{export} wins over {path}" for path, export in sorted(exported.items())]
    return {"exports": lines} if lines else {}
