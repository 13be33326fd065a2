"""What all kinds of plugin share: finding one, telling its code apart, and blaming it."""

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import NamedTuple

from packrat_tasks.base.errors import PackratError, Problem


class Origin(NamedTuple):
    """Where a format or an image type comes from."""

    kind: str  # "format" or "image type"
    entry: EntryPoint

    @property
    def package(self) -> str:
        return self.entry.module.partition(".")[0]

    @property
    def title(self) -> str:
        dist = self.entry.dist
        return f"{dist.name} {dist.version}" if dist else self.package

    def fault(self, cause: str, fix: str = "Fix or upgrade that plugin") -> PackratError:
        cause = f"its {self.kind} `{self.entry.name}` {cause}"
        return PackratError([Problem(self.title, cause, fix)])

    @contextmanager
    def blamed(self, verb: str) -> Iterator[None]:
        """Turn what the plugin raises into one line, with the last place in its own code."""
        try:
            yield
        except (Exception, SystemExit) as error:
            places = [
                f" at {os.path.basename(frame.f_code.co_filename)}:{line}"
                for frame, line in traceback.walk_tb(error.__traceback__)
                if frame.f_globals.get("__name__", "").partition(".")[0] == self.package
            ]
            what = f"{type(error).__name__}: {error}".rstrip(". :")
            raise self.fault(f"{verb}{''.join(places[-1:])}: {what}") from None

    def code(self) -> bytes:
        """Its version and its source, which an editable install changes without a version."""
        top = sys.modules[self.package]
        folders = getattr(top, "__path__", ())
        files = [f for folder in folders for f in sorted(Path(folder).rglob("*.py"), key=_parts)]
        files = files if folders else [Path(top.__file__ or "")]
        sources = (file.read_bytes().replace(b"\r\n", b"\n") for file in files if file.is_file())
        return b"\0".join([self.title.encode(), self.entry.value.encode(), *sources])


def names_in(group: str) -> set[str]:
    return {entry.name.lower() for entry in entry_points(group=group)}


def origin_of(kind: str, group: str, name: str) -> Origin:
    """Raises PackratError unless exactly one plugin has this name."""
    origins = [Origin(kind, e) for e in entry_points(group=group) if e.name.lower() == name]
    if not origins:
        raise PackratError([Problem(name, f"no plugin has this {kind} now", "Install it again")])
    origin, *rivals = sorted(origins, key=lambda origin: origin.title)
    if rivals:
        raise origin.fault(f"is registered by {rivals[0].title} too", "Uninstall one of them")
    return origin


def _parts(file: Path) -> tuple[str, ...]:
    return file.parts  # Paths themselves sort without regard to case on Windows.
