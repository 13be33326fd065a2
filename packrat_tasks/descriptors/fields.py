"""The values in a descriptor, each with its location, so that an error can name it."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, NoReturn

from packrat_tasks.base.errors import PackratError, Problem
from packrat_tasks.base.text import without_secrets
from packrat_tasks.model.geometry import Rect

CORRECT = "Correct it, or export the atlas again"

_LARGEST = 1e9
_NOISE = 1e-3  # the rounding error that a whole number may have
_FLAGS = {"true": True, "false": False, "1": True, "0": False}


class Table(dict[str, object]):
    """A mapping that also remembers repeated keys: two frames may have one name."""

    __slots__ = ("repeats",)

    def __init__(self, pairs: Iterable[tuple[str, object]] = ()) -> None:
        self.repeats: list[tuple[str, object]] = []
        for key, value in pairs:
            self[key] = value

    def __setitem__(self, key: str, value: object) -> None:
        if key in self:
            self.repeats.append((key, value))
        else:
            super().__setitem__(key, value)


class Field(NamedTuple):
    """One value. Its accessors raise PackratError if it has the wrong type.

    Numbers and flags may be written as text, as they always are in XML.
    """

    file: Path
    path: str  # such as `frames["hero"].frame.x`; empty for the whole file
    value: object

    def problem(self, cause: str, fix: str = CORRECT) -> Problem:
        subject = f"`{self.path}`" if self.path else "the descriptor"
        return Problem(str(self.file), f"{subject} {cause}", fix)

    def fail(self, cause: str, fix: str = CORRECT) -> NoReturn:
        raise PackratError([self.problem(cause, fix)])

    def wrong_type(self, kind: str) -> NoReturn:
        self.fail(f"is {quoted(self.value)}, not {kind}")

    def with_table(self, pairs: Iterable[tuple[str, object]]) -> "Field":
        """This field, holding a table that a reader has put together."""
        return self._replace(value=Table(pairs))

    def get(self, key: str) -> "Field | None":
        value = self._as_table().get(key)
        return None if value is None else self._child(key, value)

    def require(self, key: str) -> "Field":
        return self.get(key) or self._child(key, None).fail(
            "is missing", "Add it, or export the atlas again"
        )

    def table(self, key: str) -> "Field":
        """The table under a key, or an empty one if the key is missing."""
        return self.get(key) or self._child(key, Table())

    def get_all(self, *keys: str) -> list["Field"]:
        """The fields of those keys that are present."""
        return [field for key in keys if (field := self.get(key))]

    def is_set(self, *keys: str) -> bool:
        """Whether any of these flags is present and true."""
        return any(field.flag() for field in self.get_all(*keys))

    def optional_flag(self, *keys: str) -> bool | None:
        """Like `is_set`, but None if none of the flags is present."""
        return self.is_set(*keys) if self.get_all(*keys) else None

    def entries(self) -> Iterator[tuple[str, "Field"]]:
        table = self._as_table()
        for key, value in (*table.items(), *table.repeats):
            field = Field(self.file, f"{self.path}[{quoted(key)}]", value)
            yield field._replace(value=key).text(), field

    def items(self, key: str | None = None) -> list["Field"]:
        """The items of this list or, given a key, of the optional list under it."""
        if key is not None:
            return [item for field in self.get_all(key) for item in field.items()]
        if not isinstance(self.value, list):
            self.wrong_type("a list")
        return [Field(self.file, f"{self.path}[{n}]", item) for n, item in enumerate(self.value)]

    def text(self) -> str:
        return self.value if isinstance(self.value, str) else self.wrong_type("text")

    def flag(self) -> bool:
        if self.value in (True, False):
            return bool(self.value)
        word = self.value.strip().lower() if isinstance(self.value, str) else ""
        return _FLAGS[word] if word in _FLAGS else self.wrong_type("true or false")

    def number(self) -> float:
        value = self.value
        if isinstance(value, str):
            with suppress(ValueError):
                value = float(value)
        if isinstance(value, bool) or not isinstance(value, int | float):
            self.wrong_type("a number")
        return value if abs(value) <= _LARGEST else self.wrong_type("a number of sensible size")

    def integer(self) -> int:
        number = self.number()
        is_whole = abs(number - round(number)) < _NOISE
        return round(number) if is_whole else self.wrong_type("a whole number")

    def floor(self, key: str) -> int:
        """The number under a key, rounded down, or 0 if the key is missing."""
        return math.floor(field.number() + _NOISE) if (field := self.get(key)) else 0

    def pair(self, first: str, second: str) -> tuple[int, int]:
        return self.require(first).integer(), self.require(second).integer()

    def point(self) -> tuple[float, float]:
        return self.require("x").number(), self.require("y").number()

    def rect(self) -> Rect:
        return Rect(*self.pair("x", "y"), *self.pair("w", "h"))

    def split(self, count: int) -> list["Field"]:
        """The numbers in text such as `1, 2` or `{{1,2},{3,4}}`."""
        parts = self.text().split(",")
        if len(parts) != count:
            self.wrong_type(f"{count} numbers with commas between them")
        return [self._replace(value=part.strip("{} \t\n")) for part in parts]

    def words(self) -> list["Field"]:
        """The numbers in text such as `1 2 3`."""
        return self._replace(value=self.text().split()).items()

    def listed(self) -> list["Field"]:
        """The numbers in text such as `1, 2, 3` or `{1, 2}, {3, 4}`, however many there are."""
        return self._replace(value=re.findall(r"[^\s,{}]+", self.text())).items()

    def integers(self, count: int) -> list[int]:
        return [part.integer() for part in self.split(count)]

    def integer_pair(self) -> tuple[int, int]:
        first, second = self.integers(2)
        return first, second

    def _as_table(self) -> Table:
        return self.value if isinstance(self.value, Table) else self.wrong_type("a table of fields")

    def _child(self, key: str, value: object) -> "Field":
        return Field(self.file, f"{self.path}.{key}" if self.path else key, value)


def quoted(value: object) -> str:
    """A value in short form, for a message."""
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "a table"
    text = without_secrets(json.dumps(value, ensure_ascii=False, default=str))
    return text if len(text) <= 60 else f"{text[:57]}..."
