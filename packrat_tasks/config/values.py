"""The kinds of value that a key can take. Each says what it expects, and reads a value.

Where the meaning is clear, any letter case is accepted, and so are quotes around a number.
"""

import json
import os
import re
import warnings
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any, Protocol

from packrat_tasks.base.names import composed
from packrat_tasks.base.text import without_secrets
from packrat_tasks.model.geometry import Grid
from packrat_tasks.model.limits import MAX_MAPS, MAX_VARIANTS
from packrat_tasks.model.maps import MapChoice
from packrat_tasks.model.settings import ListedAnimation
from packrat_tasks.outputs.paths import PAGE_PLACEHOLDER, PLACEHOLDER
from packrat_tasks.pages.encode import CONTAINERS, ENCODERS, find_encoder

BYTES_PATTERN = r"([0-9]{1,18}(?:\.[0-9]+)?)\s*(?:([kmgtKMGT])([iI]?))?[bB]?"
SLASHES = 'Write paths with "/": in quotes, a backslash starts an escape'


class WrongValueError(Exception):
    """The value is not of its kind. The argument, if any, is a better fix than the usual one."""


class Kind(Protocol):
    expected: str  # in words, for messages

    def read(self, value: object) -> object: ...


class Choice:
    """One of a few words or booleans."""

    def __init__(self, values: tuple[str | bool, ...]) -> None:
        self.values, self.expected = values, one_of(map(as_toml, values))

    def read(self, value: object) -> str | bool:
        word = _word(value).lower()
        for choice in self.values:
            if word == str(choice).lower():
                return choice
        raise WrongValueError


class Integer:
    def __init__(self, least: int, most: int) -> None:
        self.least, self.most = least, most
        self.expected = f"a whole number from {least} to {most}"

    def read(self, value: object) -> int:
        number = _number(value, self.least, self.most)
        if not number.is_integer():
            raise WrongValueError
        return int(number)


class Size:
    def __init__(self, side: Integer) -> None:
        self.side = side
        self.expected = f"{side.expected}, or two of them as [width, height]"

    def read(self, value: object) -> tuple[int, int]:
        sides = value if isinstance(value, list | tuple) else (value, value)
        if len(sides) != 2:
            raise WrongValueError
        return self.side.read(sides[0]), self.side.read(sides[1])


class Number:
    def __init__(self, least: float, most: float) -> None:
        self.least, self.most = least, most
        self.expected = f"a number from {least} to {most}"

    def read(self, value: object) -> float:
        return _number(value, self.least, self.most)


class Row:
    """A list with a number for each name."""

    def __init__(self, names: str, item: Integer | Number, unit: str) -> None:
        self.length, self.item = len(names.split()), item
        self.expected = f"[{names}] in {unit}, each {item.expected}"

    def read(self, value: object) -> tuple[float, ...]:
        if len(as_list(value)) != self.length:
            raise WrongValueError
        return tuple(map(self.item.read, as_list(value)))


class Bytes:
    """A size such as "500 MB" or "2 GiB", or a count of bytes."""

    def __init__(self, least: int) -> None:
        self.least, floor = least, f", of at least {least // 1000} kB" if least >= 1000 else ""
        self.expected = f'a size such as "500 MB" or "2 GiB"{floor}'

    def read(self, value: object) -> int:
        if found := re.fullmatch(BYTES_PATTERN, _word(value)):
            power = " kmgt".index((found[2] or " ").lower())
            size = round(float(found[1]) * (1024 if found[3] else 1000) ** power)
            if size >= self.least and (power or "." not in found[1]):
                return min(size, 1 << 60)
        raise WrongValueError


class Text:
    def __init__(self, expected: str, pattern: str) -> None:
        self.expected, self.pattern = expected, pattern

    def read(self, value: object) -> str:
        if not isinstance(value, str) or not re.fullmatch(self.pattern, value):
            raise WrongValueError
        return value


class Name:
    """A name or a glob. A control character in one comes from a backslash, as in "art\\tiles"."""

    def __init__(self, expected: str) -> None:
        self.expected = expected

    def read(self, value: object) -> str:
        if not isinstance(value, str) or not value:
            raise WrongValueError
        if min(value) < " ":
            raise WrongValueError(SLASHES)
        return value


class Path(Name):
    """A path or a glob of paths, with its backslashes turned into `/`."""

    def read(self, value: object) -> str:
        path = super().read(os.fspath(value) if isinstance(value, os.PathLike) else value)
        if path.isspace():
            raise WrongValueError
        return path.replace("\\", "/")


class NamePattern(Path):
    """A path below the output folder, with placeholders."""

    def __init__(self) -> None:
        super().__init__('a pattern in quotes, such as "img/{atlas}-{n}{variant}"')

    def read(self, value: object) -> str:
        pattern = super().read(value).removeprefix("./")
        plain = re.sub(PLACEHOLDER, "x", pattern)
        if "{" in plain or "}" in plain:
            raise WrongValueError("Use only {atlas}, {match}, {variant}, {n} and {n1} in braces")
        if len(re.findall(PAGE_PLACEHOLDER, pattern)) + pattern.endswith("/") > 1:
            raise WrongValueError("Give the page's number once")
        if re.search(r"^[/~]|^.:|(^|/)\.|^$", plain):
            raise WrongValueError("Use a path below `output`, with no part that starts with a dot")
        if ending := re.search(r"(?i)\.(png|webp|avif|jpe?g|json|xml|atlas|plist)$", plain):
            raise WrongValueError(f"Leave out `{ending[0]}`, as Packrat adds the ending")
        return pattern


class Replacements:
    expected = 'pairs of a regular expression and its replacement: [["^pieces/", "piece-"]]'

    def read(self, value: object) -> tuple[tuple[str, str], ...]:
        pairs = as_list(value)
        return tuple(map(self._pair, [pairs] if pairs and isinstance(pairs[0], str) else pairs))

    def _pair(self, value: object) -> tuple[str, str]:
        match value:
            case [str(pattern), str(replacement)]:
                if re.search(r"\$[0-9]", replacement) and "(" in pattern:
                    raise WrongValueError("Write a group as '\\1', in single quotes, and not as $1")
                if min(pattern + replacement, default=" ") < " ":
                    raise WrongValueError("Put text that has a backslash in single quotes")
                try:
                    with warnings.catch_warnings(action="error"):  # as for `[[:digit:]]`
                        re.sub(pattern, replacement, "")
                except (re.error, IndexError, OverflowError, Warning) as error:
                    raise WrongValueError(f"Correct {as_toml(value)}: {error}") from None
                return pattern, replacement
        raise WrongValueError


class Maps:
    expected = 'a table such as { normal = "{name}_n" } or { normal = { layer = "normals" } }'

    def read(self, value: object) -> tuple[MapChoice, ...]:
        if not isinstance(value, Mapping) or len(value) > MAX_MAPS:
            raise WrongValueError
        return tuple(self._map(str(name), value[name]) for name in sorted(value))

    def _map(self, name: str, value: object) -> MapChoice:
        if not re.fullmatch("[a-z][a-z0-9_]*", name):
            raise WrongValueError("Name a map with small letters, digits and `_`, as `normal`")
        match value:
            case {"layer": str(layer), **others} if layer and not others:
                return MapChoice(name, "", layer)
            case str(pattern) if pattern != "{name}":
                if re.search("[{}]", re.sub(r"\{(name|folder)\}", "", pattern)) or not pattern:
                    raise WrongValueError("Use only {name} and {folder} in braces")
                return MapChoice(name, pattern, "")
        raise WrongValueError


class OneOrMany:
    """A list of texts or numbers, or one alone."""

    def __init__(self, item: Name | Integer) -> None:
        self.item, self.expected = item, f"{item.expected}, or a list of them"

    def read(self, value: object) -> tuple[object, ...]:
        return tuple(self.item.read(item) for item in as_list(value))


class Image(Choice):
    """A type of page, alone or in a table with its container. It reads as `bc7` or `bc7.ktx`."""

    def __init__(self) -> None:
        super().__init__(tuple(dict.fromkeys(e.encoding or name for name, e in ENCODERS.items())))
        self.container = Choice(tuple(sorted(set().union(*CONTAINERS.values()))))
        self.expected += ', or a table such as { type = "bc7", container = "ktx" }'

    def read(self, value: object) -> str:
        table = value if isinstance(value, Mapping) else {"type": value}
        if "type" not in table or not table.keys() <= {"type", "container"}:
            raise WrongValueError('Write it as { type = "bc7", container = "ktx" }')
        name = _word(table["type"]).lower()
        if name not in self.values and (name in ENCODERS or not find_encoder(name)):
            raise WrongValueError
        if "container" not in table:
            return name
        if name not in CONTAINERS:
            raise WrongValueError(f"Leave out `container`, which is for {one_of(CONTAINERS)}")
        if (container := _word(table["container"]).lower()) not in CONTAINERS[name]:
            raise WrongValueError(f"Put {name} in {one_of(map(as_toml, CONTAINERS[name]))}")
        return f"{name}.{container}"

    @staticmethod
    def ending(name: str) -> str:
        """That of its files, as far as it is known before a container is chosen."""
        return name if name in CONTAINERS or not (row := find_encoder(name)) else row.extension


class Distinct:
    """One value or a few, no two of which give the same file names."""

    def __init__(self, item: Number | Choice, name: Callable[[Any], str]) -> None:
        self.item, self._name = item, name
        self.expected = f"{item.expected}, or a list of up to {MAX_VARIANTS} of them"

    def read(self, value: object) -> tuple[object, ...]:
        items = tuple(map(self.item.read, as_list(value)))
        if not 0 < len(items) <= MAX_VARIANTS:
            raise WrongValueError
        if len(set(map(self._name, items))) < len(items):
            raise WrongValueError("Drop one of the two that would give files the same name")
        return items


class Table:
    """Some of a few keys."""

    def __init__(self, **kinds: Kind) -> None:
        self.kinds = kinds
        self.expected = f"a table with any of {one_of(kinds)}"

    def read(self, value: object) -> dict[str, object]:
        if not isinstance(value, Mapping) or not value.keys() <= self.kinds.keys():
            raise WrongValueError
        table = {}
        for key, kind in self.kinds.items():
            try:
                if key in value:
                    table[key] = kind.read(value[key])
            except WrongValueError:
                raise WrongValueError(f"For `{key}`, use {kind.expected}") from None
        return table


class Durations:
    def __init__(self, item: Integer) -> None:
        self.item, self.expected = item, f"{item.expected}, or a list with one for each frame"

    def read(self, value: object) -> tuple[int, ...]:
        return tuple(map(self.item.read, as_list(value)))


class Animations:
    """By name, a list of frames or a table that holds one."""

    expected = 'a table such as { blink = ["open", "shut", "open"] }'

    def __init__(self) -> None:
        self.table = Table(
            frames=OneOrMany(Name("a frame's name in quotes")),
            direction=Choice(("forward", "reverse", "pingpong", "pingpong_reverse")),
            repeat=Integer(0, 65_535),
            duration=Durations(Integer(1, 65_535)),
        )

    def read(self, value: object) -> tuple[ListedAnimation, ...]:
        if not isinstance(value, Mapping) or "" in value:
            raise WrongValueError
        return tuple(self._one(composed(str(name)), each) for name, each in value.items())

    def _one(self, name: str, value: object) -> ListedAnimation:
        try:
            given = value if isinstance(value, Mapping) else {"frames": value}
            table: dict[str, Any] = self.table.read(given)
        except WrongValueError as error:
            fix = error.args[0] if error.args else f"Use {self.table.expected}"
            raise WrongValueError(f"Correct `{name}`. {fix}") from None
        if "frames" not in table:
            raise WrongValueError(f"Give `{name}` its `frames`")
        frames, durations = tuple(map(composed, table.pop("frames"))), table.pop("duration", ())
        if len(durations) not in (0, 1, len(frames)):
            raise WrongValueError(f"Give `{name}` one `duration`, or one for each of its frames")
        durations *= len(frames) if len(durations) == 1 else 1
        return ListedAnimation(name, frames, durations=durations, **table)


class Cells:
    """The size of a grid's cells, alone or in a table with the gaps around them."""

    def __init__(self, size: Size, gap: Integer) -> None:
        self.size, self.table = size, Table(size=size, margin=gap, spacing=gap)
        self.expected = f"{size.expected}, or a table: {{ size = 16, margin = 0, spacing = 1 }}"

    def read(self, value: object) -> Grid:
        if not isinstance(value, Mapping):
            return Grid(self.size.read(value))
        table: dict[str, Any] = self.table.read(value)
        if "size" not in table:
            raise WrongValueError("Add the `size` of one cell")
        return Grid(**table, is_exact=False)


class Either:
    def __init__(self, first: Kind, second: Kind) -> None:
        self.first, self.second = first, second
        self.expected = f"{first.expected}, or {second.expected}"

    def read(self, value: object) -> object:
        try:
            return self.first.read(value)
        except WrongValueError:
            return self.second.read(value)


def as_list(value: object) -> list[object]:
    return list(value) if isinstance(value, list | tuple) else [value]


def expand_home(path: str) -> str:
    return os.path.expanduser(path).replace(os.sep, "/") if path.startswith("~/") else path


def as_toml(value: object) -> str:
    """A value as TOML writes it."""
    text = without_secrets(json.dumps(value, ensure_ascii=False, default=str, skipkeys=True))
    return text if len(text) <= 60 else f"{text[:57]}..."


def one_of(words: Iterable[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} or {last}" if others else last


def _word(value: object) -> str:
    return value.strip() if isinstance(value, str) else as_toml(value)


def _number(value: Any, least: float, most: float) -> float:
    with suppress(TypeError, ValueError, OverflowError):
        if not isinstance(value, bool) and least <= float(value) <= most:
            return float(value) + 0.0  # so that 0, 0.0 and -0.0 give the same outputs
    raise WrongValueError


FLAG = Choice((True, False))
