"""One project on its way to an atlas's table, with an account of each of its settings."""

import os
import posixpath
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, TypeVar, cast

from packrat_tasks.base.errors import CauseError, Problem
from packrat_tasks.base.names import folded, from_disk, joined, relative
from packrat_tasks.config.settings import SETTINGS
from packrat_tasks.migrate.records import Finding, Status
from packrat_tasks.migrate.texture_packer.project_file import SAVE_AGAIN

T = TypeVar("T")

SPRITE, EACH = "globalSpriteSettings.", "individualSpriteSettings."
_KEYED_BY_USER = ("individualSpriteSettings", "fileLists", "dataFileNames")


class Values:
    """A table of the project file. A dotted key reaches into the tables that it holds."""

    def __init__(self, values: object, name: str = "") -> None:
        if not isinstance(values, dict):
            raise wrong_value(name)
        self.values: dict[str, Any] = values

    def has(self, key: str) -> bool:
        return self._find(key) is not None

    def get(self, key: str, default: T) -> T:
        """The value, which must be of the same kind as the default."""
        if (value := self._find(key)) is None:
            return default
        if isinstance(default, float) and type(value) is int:
            return cast(T, value)
        if type(value) is not type(default):
            raise wrong_value(key)
        if isinstance(default, tuple) and len(cast(tuple[float], value)) != len(default):
            raise wrong_value(key)
        return value

    def texts(self, key: str) -> list[str]:
        items = self.get(key, list[Any]())
        if not all(isinstance(item, str) for item in items):
            raise wrong_value(key)
        return items

    def tables(self, key: str) -> dict[str, "Values"]:
        return {name: Values(each, key) for name, each in self.get(key, dict[str, Any]()).items()}

    def scale(self, key: str) -> float:
        if not 0.01 <= (scale := self.get(key, 1.0)) <= 100:
            raise CauseError(f"`{key}` is {scale:g}", "Use a scale from 0.01 to 100")
        return scale

    def _find(self, key: str) -> Any:
        value: Any = self.values
        for part in key.split("."):
            if not isinstance(value, dict):
                raise wrong_value(key)
            if (value := value.get(part)) is None:
                break
        return value


class Translation(Values):
    def __init__(self, root: str, origin: str, values: dict[str, Any]) -> None:
        super().__init__(values)
        self.root, self.origin = root, origin
        self.problems: list[Problem] = []
        self.settings: dict[str, Any] = {}
        self._notes: dict[str, Finding] = {}

    def copy(self) -> "Translation":
        other = Translation(self.root, self.origin, self.values)
        other._notes = dict(self._notes)
        return other

    @property
    def version(self) -> tuple[int, ...]:
        """TexturePacker's. The first releases of version 3 did not write it."""
        numbers = re.findall("[0-9]{1,9}", self.get("texturePackerVersion", ""))
        return tuple(map(int, numbers[:2])) or (3, 0)

    def path(self, written: str) -> str:
        """A path of the project file, from the root. One on a foreign drive stays as it is."""
        path = written.replace("\\", "/")
        if is_foreign(path):
            return path
        return relative(os.path.join(self.root, os.path.dirname(self.origin), path), self.root)

    def found(self, path: str) -> str:
        """A path from the root as it is spelt on disk.

        Windows and macOS open a file whatever its case, and macOS however its accents are
        composed. So a project from there may spell it otherwise than a checkout does.
        """
        folder, name = posixpath.split(path)
        if not name or is_foreign(path) or os.path.lexists(self.on_disk(path)):
            return path
        folder, alike = self.found(folder), list[str]()
        with suppress(OSError):
            names = map(from_disk, os.listdir(self.on_disk(folder)))
            alike = [each for each in names if folded(each) == folded(name)]
        return posixpath.join(folder, alike[0] if len(alike) == 1 else name)

    def on_disk(self, path: str) -> str:
        return joined(self.root, path)

    def carry(self, keys: str, detail: str = "", **settings: Any) -> None:
        """Set Packrat's settings for some keys, which are parted by spaces."""
        self.note(keys, "carried over", detail, settings)

    def pass_over(self, keys: str, why: str) -> None:
        """For keys that have no effect in this project."""
        self._notes |= {k: Finding(k, "carried over", why, has_effect=False) for k in keys.split()}

    def approximate(self, keys: str, detail: str, **settings: Any) -> None:
        self.note(keys, "approximated", detail, settings)

    def leave(self, keys: str, detail: str) -> None:
        self.note(keys, "unsupported", detail, {})

    def refuse(self, cause: str, fix: str) -> None:
        """An error after which the rest of the project can still be checked."""
        self.problems.append(Problem(self.origin, cause, fix))

    def note(self, keys: str, status: Status, detail: str, settings: Mapping[str, Any]) -> None:
        """A note on a table holds for all its keys that have none of their own."""
        self.settings |= settings
        detail = detail or "as " + ", ".join(f"`{key}`" for key in settings)
        self._notes |= {key: Finding(key, status, detail) for key in keys.split()}

    def table(self) -> dict[str, Any]:
        """What differs from Packrat's defaults, in the order of the manual."""
        return {
            key: self.settings[key]
            for key, row in SETTINGS.items()
            if self.settings.get(key) not in (None, [], row.default)
        }

    def findings(self) -> list[Finding]:
        found: dict[str, Finding] = {}
        tables = {key: self.get(key, dict[str, Any]()) for key in _KEYED_BY_USER if self.has(key)}
        values = self.values | {key: list(table.values()) for key, table in tables.items()}
        for key in dict.fromkeys(_leaves("", values)):
            parts = key.split(".")
            starts = (".".join(parts[:count]) for count in range(len(parts), 0, -1))
            if name := next((start for start in starts if start in self._notes), None):
                found[name] = self._notes[name]
            else:
                found[key] = Finding(key, "unsupported", "Packrat does not know this setting")
        return list(found.values())

    def carry_if_empty(self, key: str) -> None:
        """For a list or a table whose entries' keys are accounted for one by one."""
        if not self.values.get(key):
            self.pass_over(key, "it is empty")


def is_foreign(path: str) -> bool:
    """Whether it starts with a Windows drive or share, on a system that has none."""
    return os.name != "nt" and bool(re.match(r"[A-Za-z]:/|//", path))


def compact(pair: tuple[int, int]) -> int | list[int]:
    return pair[0] if pair[0] == pair[1] else list(pair)


def wrong_value(key: str) -> CauseError:
    return CauseError(f"`{key}` has a value of the wrong kind", SAVE_AGAIN)


def _leaves(key: str, value: object) -> Iterator[str]:
    """The dotted keys of all values. The entries of a list share theirs."""
    if isinstance(value, dict) and value:
        for name, inner in value.items():
            yield from _leaves(f"{key}.{name}" if key else name, inner)
    elif isinstance(value, list) and value:
        for entry in value:
            yield from _leaves(key, entry)
    else:
        yield key
