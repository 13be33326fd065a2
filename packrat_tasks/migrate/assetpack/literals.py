"""Reads the plain values in a JavaScript file, without running it."""

import re
from collections.abc import Iterator
from typing import Any

COMPUTED: Any = object()
"""Stands for a value that only running the file would give."""
OTHERS = "..."
"""The key of an object that has computed keys besides those that were read."""

_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\.|[^`\\])*`"""
    r"|\.\.\.|\d*\.?\d+(?![\w$])|[\w$]+|\S",
    re.DOTALL,
)
_WORDS = {"true": True, "false": False, "null": None, "undefined": None}
_OPENING, _CLOSING = ("(", "[", "{"), (")", "]", "}")
_ENDINGS = (",", ";", "", "as", "satisfies", "const", "let", "var", "export", *_CLOSING)


class Script:
    def __init__(self, text: str) -> None:
        tokens = [t for t in _TOKEN.findall(text) if not t.startswith(("//", "/*"))]
        self._tokens: list[str] = [*tokens, "", "", ""]
        self._resolving: set[str] = set()

    def object_with(self, *keys: str) -> dict[str, Any] | None:
        """The first object that has one of these keys."""
        objects = (self._object(at) for at, token in enumerate(self._tokens) if token == "{")
        return next((found for found in objects if not found.keys().isdisjoint(keys)), None)

    def options_of(self, *functions: str) -> dict[str, Any] | None:
        """What the first call of one of these is given, or None if there is no call."""
        for at, token in enumerate(self._tokens):
            if token in functions and self._tokens[at + 1] == "(":
                return {} if self._tokens[at + 2] == ")" else as_object(self._value(at + 2))
        return None

    def _value(self, at: int) -> Any:
        token = self._tokens[at]
        if token == "{":
            return self._object(at)
        if token == "[":
            return [self._value(start) for start in self._items(at)]
        if self._tokens[at + 1] not in _ENDINGS:
            return COMPUTED
        if token[1:] and token[0] in "\"'`":
            return COMPUTED if "${" in token else re.sub(r"\\(.)", r"\1", token[1:-1])
        if re.fullmatch(r"[0-9]*\.?[0-9]+", token):
            return float(token) if "." in token else int(token)
        return _WORDS[token] if token in _WORDS else self._constant(token)

    def _constant(self, name: str) -> Any:
        tokens = self._tokens
        places = [at for at, t in enumerate(tokens) if t == name and tokens[at - 1] == "const"]
        if len(places) != 1 or name in self._resolving or "=" not in tokens[places[0] :]:
            return COMPUTED
        self._resolving.add(name)
        value = self._value(tokens.index("=", places[0]) + 1)
        self._resolving.remove(name)
        return value

    def _object(self, at: int) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for start in self._items(at):
            key, after = self._tokens[start : start + 2]
            if key == "...":
                found |= as_object(self._value(start + 1))
            elif after == ":":
                found[key.strip("\"'")] = self._value(start + 2)
            elif after in (",", "}"):
                found[key] = self._constant(key)
            else:
                found[OTHERS] = COMPUTED
        return found

    def _items(self, opening: int) -> Iterator[int]:
        """Where each item between this bracket and its partner starts."""
        depth = 0
        for at in range(opening, len(self._tokens) - 3):
            token = self._tokens[at]
            depth += (token in _OPENING) - (token in _CLOSING)
            if not depth:
                return
            is_before_item = depth == 1 and (at == opening or token == ",")
            if is_before_item and self._tokens[at + 1] not in _CLOSING:
                yield at + 1


def as_object(value: Any) -> dict[str, Any]:
    if value is None or isinstance(value, bool):
        return {}
    return value if isinstance(value, dict) else {OTHERS: COMPUTED}
