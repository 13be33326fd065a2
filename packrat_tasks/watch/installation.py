"""Noticing that Packrat, or a library that affects its outputs, has changed since the start.

Cache keys include the version of the code, which is worked out at the start, and no module is
imported once the code on disk differs. So whatever this process caches has the right key.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path

from packrat_tasks.bake.atlas_key import LIBRARIES
from packrat_tasks.base.errors import Problem, fail_on
from packrat_tasks.cache.keys import digest, toolchain
from packrat_tasks.watch.dodo import is_user_code
from packrat_tasks.watch.stamps import Stamps

_PACKRAT = "packrat_tasks"
_PLUGIN_GROUPS = ("packrat.exporters", "packrat.images")


class RefusedImport(SystemExit):
    """Not an Exception, which a decoder would blame on the art. It ends a thread quietly."""


class _Package:
    def __init__(self, name: str, origin: str) -> None:
        folder = Path(origin).parent
        # A library is identified by its version, and Packrat and its plugins by their source.
        self._site = folder.parent if Path(origin).stem == "__init__" else folder
        files = map(str, folder.rglob("*.py")) if name == _PACKRAT else [origin]
        self._stamps = Stamps(files)
        self._contents = {path: _content(path) for path in self._stamps.paths}
        self._dist_infos = [] if name == _PACKRAT else _dist_infos(self._site, name)

    def has_changed(self) -> bool:
        if not all(map(os.path.exists, self._dist_infos)):
            return True
        touched = Stamps(self._stamps.changes())
        if any(_content(path) != self._contents[path] for path in touched.paths):
            return True
        self._stamps.paths.update(touched.paths)
        return False


class Installation:
    def __init__(self) -> None:
        entries = (e for group in _PLUGIN_GROUPS for e in entry_points(group=group))
        plugins = (entry.module.partition(".")[0] for entry in entries)
        toolchain(LIBRARIES)  # so that the keys are those of the code that is running
        libraries = ({"pillow": "PIL"}.get(library, library) for library in LIBRARIES)
        self._packages = {
            name: _Package(name, spec.origin)
            for name in (_PACKRAT, *libraries, "jinja2", *plugins)
            # The user's own modules are imported again with the dodo file.
            if (spec := find_spec(name)) and spec.origin and not is_user_code(spec.origin)
        }
        self._changed: str | None = None

    def check(self) -> None:
        """Raises PackratError after an upgrade."""
        changed = (name for name, package in self._packages.items() if package.has_changed())
        if name := self._changed or next(changed, None):
            what = "Packrat" if name == _PACKRAT else name
            cause = f"{what} was upgraded, changed or removed, so the watcher has stopped"
            fail_on([Problem("watch", cause, "Start it again")])

    @contextmanager
    def guarding_imports(self) -> Iterator[None]:
        sys.meta_path.insert(0, self)
        try:
            yield
        finally:
            sys.meta_path.remove(self)

    def find_spec(self, module: str, *_: object) -> None:
        """Python calls this before each import. It finds nothing, but may refuse the import."""
        name = module.partition(".")[0]
        if name in self._packages and self._packages[name].has_changed():
            self._changed = name
            raise RefusedImport


def _content(path: str) -> str | None:
    with suppress(OSError):
        return digest(Path(path).read_bytes())
    return None


def _dist_infos(site: Path, package: str) -> list[Path]:
    """The folders that describe a package's distribution, whose names hold its version."""
    records = site.glob("*.dist-info/RECORD")
    starts = (f"\n{package}/".encode(), f"\n{package}.py,".encode())
    return [r.parent for r in records if any(map((b"\n" + r.read_bytes()).__contains__, starts))]
