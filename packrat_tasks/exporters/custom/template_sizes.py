"""The limits on one value of a template, and what can be told of its size before it is made.

Most operations make a small multiple of what they are given, so they can be measured afterwards.
Those here take a width, or repeat one argument for each part of another.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from math import log2
from string import Formatter
from typing import Any

from packrat_tasks.base.errors import CauseError
from packrat_tasks.model.limits import MAX_TEMPLATE_CHARACTERS, MAX_TEMPLATE_NUMBER_BITS

_CHARACTERS_IN_AN_ITEM = 8  # as much memory as a place in a list takes


class RefusalError(CauseError):
    """The template asked for something that it cannot have."""

    def __init__(self, cause: str, fix: str, line: int | None = None) -> None:
        super().__init__(cause, fix)
        self.line = line


def check_length(length: int) -> None:
    if length > MAX_TEMPLATE_CHARACTERS:
        cause = f"it makes more text than the limit of {MAX_TEMPLATE_CHARACTERS:,} characters"
        raise RefusalError(cause, "Look for a width, a loop or a repetition that runs away")


def check_bits(bits: float) -> None:
    if bits > MAX_TEMPLATE_NUMBER_BITS:
        cause = f"it makes a number over the limit of {MAX_TEMPLATE_NUMBER_BITS:,} bits"
        raise RefusalError(cause, "Correct the arithmetic")


def foresee(operation: str, args: Sequence[object], kwargs: Mapping[str, object]) -> None:
    """Refuse a `|filter` or a `.method` that would pass a limit. Its subject is first in `args`."""
    if check := _CHECKS.get(operation):
        with suppress(TypeError, ValueError):  # The operation tells better what is wrong.
            check(*args, **kwargs)


def _padding(text: object, width: int = 0, *_: object) -> None:
    check_length(width)


def _to_bytes(number: int, length: int = 0, *_: object, **__: object) -> None:
    check_length(length)


def _indent(text: object, width: int | str = 4, *_: object, **__: object) -> None:
    check_length((str(text).count("\n") or 1) * (len(width) if isinstance(width, str) else width))


def _expand_tabs(text: str, tabsize: int = 8) -> None:
    check_length(text.count("\t") * tabsize)


def _replace(text: object, old: object, new: object, count: int | None = None) -> None:
    places = str(text).count(str(old))
    check_length(len(str(new)) * (places if count is None or count < 0 else min(places, count)))


def _join(items: Any, d: object = "", attribute: object = None) -> None:
    are_written = attribute is None and not isinstance(items, dict)
    check_length((len(items) - 1) * len(str(d)) + (_least_length(items, {}) if are_written else 0))


def _write_out(value: object, indent: int | str | None = None) -> None:
    check_length(_least_length(value, {}) + (indent if isinstance(indent, int) else 0))


def _batch(items: object, linecount: int, fill_with: object = None) -> None:
    check_length(0 if fill_with is None else linecount * _CHARACTERS_IN_AN_ITEM)


def _round(number: object, precision: int = 0, method: object = None) -> None:
    check_bits(abs(precision) * log2(10))  # It works with that power of ten.


def _percent_format(text: object, /, *values: object, **_: object) -> None:
    """A field takes a value for each `*` among its widths, and then the one that it writes."""
    specs, given = [], iter(values)
    for field in re.finditer(r"%(?:%|(?:\([^()]*\))?([-+ #*.\d]*))", str(text)):
        if field[1] is not None:
            specs.append(re.sub(r"\*", lambda _: str(next(given, "")), field[1]))
            next(given, None)
    _widths(specs)


def _brace_format(text: str, /, *values: object, **named: object) -> None:
    """A field takes the value that it writes, and then one for each `{}` among its widths."""
    specs, unnamed = [], iter(values)
    by_name = {str(number): value for number, value in enumerate(values)} | named

    def take(name: str) -> str:
        value = by_name.get(name) if name else next(unnamed, None)
        return str(value) if isinstance(value, int | str) else ""

    for _, name, spec, _ in Formatter().parse(text):
        if name is not None:
            take(name)
            specs.append(re.sub(r"{(.*?)}", lambda inner: take(inner[1]), spec or ""))
    _widths(specs)


def _widths(specs: Iterable[str]) -> None:
    check_length(sum(map(int, re.findall(r"\d+", " ".join(specs)))))


def _least_length(value: object, known: dict[int, int]) -> int:
    """Of a value as text. A list may hold another many times over, yet each is walked once."""
    if not isinstance(value, list | tuple | dict):
        return len(value) if isinstance(value, str) else 1
    if id(value) not in known:
        known[id(value)] = 0  # It may hold itself.
        items = value.values() if isinstance(value, dict) else value
        known[id(value)] = sum(_least_length(item, known) or 1 for item in items)
    return known[id(value)]


_CHECKS: dict[str, Callable[..., None]] = {
    **dict.fromkeys(("|center", ".center", ".ljust", ".rjust", ".zfill"), _padding),
    **dict.fromkeys(("|string", "|json", "|tojson", "|lua", "|c"), _write_out),
    **dict.fromkeys(("|replace", ".replace"), _replace),
    "|indent": _indent,
    "|batch": _batch,
    "|round": _round,
    "|join": _join,
    "|format": _percent_format,
    ".join": lambda separator, items: _join(items, separator),
    ".format": _brace_format,
    ".format_map": lambda text, named: _brace_format(text, **named),
    ".expandtabs": _expand_tabs,
    ".to_bytes": _to_bytes,
}
