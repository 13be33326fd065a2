"""Settles each of AssetPack's options for one atlas, and records how sure that is."""

import json
from typing import Any, TypeVar, cast

from packrat_tasks.migrate.assetpack.literals import COMPUTED, OTHERS
from packrat_tasks.migrate.records import Finding, Status

T = TypeVar("T")


class Choices:
    def __init__(self, options: dict[str, Any]) -> None:
        self.findings: list[Finding] = []
        self._options, self._used = options, {OTHERS}

    def note(self, setting: str, status: Status, detail: str) -> None:
        self._used.add(setting)
        self.findings.append(Finding(setting, status, detail))

    def peek(self, key: str, default: T) -> T:
        """The config's value if it is plain, and otherwise the default."""
        return cast(T, self._options[key]) if self._is_plain(key, default) else default

    def take(self, key: str, default: T, seen: T | None = None) -> T:
        """What the old outputs show comes first, then the config, and then AssetPack's default."""
        value = self.peek(key, default) if seen is None else seen
        shown = json.dumps(value, default=lambda _: "computed")
        if seen is not None:
            self.note(key, "carried over", f"{shown}, as in the old outputs")
        elif self._is_plain(key, default):
            self.note(key, "carried over", shown)
        elif key in self._options or OTHERS in self._options:
            self.note(key, "approximated", f"no config gives it plainly; guessed {shown}")
        else:
            self.note(key, "carried over", f"{shown}, AssetPack's default")
        return value

    def unused(self) -> list[str]:
        return [key for key in self._options if key not in self._used]

    def _is_plain(self, key: str, default: object) -> bool:
        value = self._options.get(key)
        if isinstance(value, dict) and COMPUTED in value.values():
            return False
        if key == "compression":
            return isinstance(value, bool | dict)
        is_number = type(default) is float and type(value) is int
        return is_number or type(value) is type(default)
