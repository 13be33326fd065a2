"""A descriptor's values, each knowing where it stands, so that an error can name it."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, NoReturn

from packrat_tasks.base.errors import PackratError, Problem
from packrat_tasks.config.values import spelled
from packrat_tasks.model.geometry import Rect

CORRECT = "Correct it, or export the atlas again"

_LARGEST = 1e9
_NOISE = 1e-3  # what arithmetic in floats leaves on a whole number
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
    """Each reader of the value refuses one of another kind. Numbers and flags may be text."""

    file: Path
    path: str  # empty for the whole file
    value: object

    def problem(self, cause: str, fix: str = CORRECT) -> Problem:
        subject = f"`{self.path}`" if self.path else "the descriptor"
        return Problem(str(self.file), f"{subject} {cause}", fix)

    def refuse(self, cause: str, fix: str = CORRECT) -> NoReturn:
        raise PackratError([self.problem(cause, fix)])

    def expect(self, kind: str) -> NoReturn:
        self.refuse(f"is {quoted(self.value)}, not {kind}")

    def get(self, key: str) -> "Field | None":
        value = self._table().get(key)
        return None if value is None else self._child(key, value)

    def need(self, key: str) -> "Field":
        return self.get(key) or self._child(key, None).refuse(
            "is missing", "Add it, or export the atlas again"
        )

    def part(self, key: str) -> "Field":
        """A table that may be left out."""
        return self.get(key) or self._child(key, Table())

    def present(self, *keys: str) -> list["Field"]:
        return [field for key in keys if (field := self.get(key))]

    def says(self, *keys: str) -> bool:
        """Whether any of these flags is there and set."""
        return any(field.flag() for field in self.present(*keys))

    def stated(self, *keys: str) -> bool | None:
        """As `says`, but None if none of the flags is there."""
        return self.says(*keys) if self.present(*keys) else None

    def entries(self) -> Iterator[tuple[str, "Field"]]:
        table = self._table()
        for key, value in (*table.items(), *table.repeats):
            field = Field(self.file, f"{self.path}[{quoted(key)}]", value)
            yield field._replace(value=key).text(), field

    def items(self, key: str | None = None) -> list["Field"]:
        """The members of this list, or of one below it that may be left out."""
        if key is not None:
            return [item for field in self.present(key) for item in field.items()]
        if not isinstance(self.value, list):
            self.expect("a list")
        return [Field(self.file, f"{self.path}[{n}]", item) for n, item in enumerate(self.value)]

    def text(self) -> str:
        return self.value if isinstance(self.value, str) else self.expect("text")

    def flag(self) -> bool:
        if self.value in (True, False):
            return bool(self.value)
        word = self.value.strip().lower() if isinstance(self.value, str) else ""
        return _FLAGS[word] if word in _FLAGS else self.expect("true or false")

    def number(self) -> float:
        value = self.value
        if isinstance(value, str):
            with suppress(ValueError):
                value = float(value)
        if isinstance(value, bool) or not isinstance(value, int | float):
            self.expect("a number")
        return value if abs(value) <= _LARGEST else self.expect("a number of sensible size")

    def whole(self) -> int:
        number = self.number()
        is_whole = abs(number - round(number)) < _NOISE
        return round(number) if is_whole else self.expect("a whole number")

    def floor(self, key: str) -> int:
        """An offset or an original size, which may be left out or hold part of a pixel."""
        return math.floor(field.number() + _NOISE) if (field := self.get(key)) else 0

    def pair(self, first: str, second: str) -> tuple[int, int]:
        return self.need(first).whole(), self.need(second).whole()

    def rect(self) -> Rect:
        return Rect(*self.pair("x", "y"), *self.pair("w", "h"))

    def split(self, count: int) -> list["Field"]:
        """The numbers in text such as `1, 2` or `{{1,2},{3,4}}`."""
        parts = self.text().split(",")
        if len(parts) != count:
            self.expect(f"{count} numbers with commas between them")
        return [self._replace(value=part.strip("{} \t\n")) for part in parts]

    def words(self) -> list["Field"]:
        """The numbers in text such as `1 2 3`."""
        return self._replace(value=self.text().split()).items()

    def wholes(self, count: int) -> list[int]:
        return [part.whole() for part in self.split(count)]

    def whole_pair(self) -> tuple[int, int]:
        first, second = self.wholes(2)
        return first, second

    def _table(self) -> Table:
        return self.value if isinstance(self.value, Table) else self.expect("a table of fields")

    def _child(self, key: str, value: object) -> "Field":
        return Field(self.file, f"{self.path}.{key}" if self.path else key, value)


def quoted(value: object) -> str:
    """A value as an error shows it, which is briefly."""
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "a table"
    return spelled(value)
