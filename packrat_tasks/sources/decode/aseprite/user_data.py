"""The user data chunk, read straight into the form that Aseprite's JSON export gives it."""

import math
from contextlib import suppress
from typing import Any

from packrat_tasks.model.tags import UserData
from packrat_tasks.sources.decode.aseprite.cursor import Cursor

_UNSUPPORTED = "[unsupported type]"

_BOOL, _TEXT, _LIST, _MAP = 0x01, 0x0D, 0x11, 0x12
_NUMBERS = {2: "b", 3: "B", 4: "h", 5: "H", 6: "i", 7: "I", 8: "q", 9: "Q", 0x0B: "f", 0x0C: "d"}
# The sizes of a null, a fixed-point number, a point, a size, a rectangle and a UUID.
_UNEXPORTED = {0: 0, 0x0A: 4, 0x0E: 8, 0x0F: 8, 0x10: 16, 0x13: 16}


class _UnreadableError(Exception):
    """A property of unknown length, which hides all that follows it."""


def read_user_data(chunk: Cursor, extensions: dict[int, str]) -> UserData:
    """Read a chunk. `extensions` names, by id, those that may own properties."""
    (flags,) = chunk.fields("<I")
    text = chunk.text() if flags & 1 else ""
    colour = chunk.take(4) if flags & 2 else bytes(4)
    user = {
        "color": f"#{colour.hex()}" if colour[3] else "",
        "data": text,
        "properties": _properties(chunk, extensions) if flags & 4 else {},
    }
    return {key: value for key, value in user.items() if value}


def _properties(chunk: Cursor, extensions: dict[int, str]) -> dict[str, Any]:
    """The user's own properties, then a map for each extension."""
    maps: dict[int, dict[str, Any]] = {}
    with suppress(_UnreadableError):
        for _ in range(*chunk.fields("<4xI")):
            (owner,) = chunk.fields("<I")
            maps[owner] = _value(chunk, _MAP)
    own = maps.pop(0, {})
    return own | {
        extensions.get(owner, f"extension {owner}"): found for owner, found in maps.items() if found
    }


def _value(chunk: Cursor, kind: int) -> Any:
    if kind == _BOOL:
        return chunk.take(1) != b"\0"
    if kind == _TEXT:
        return chunk.text()
    if kind in _NUMBERS:
        (number,) = chunk.fields(f"<{_NUMBERS[kind]}")
        return number if math.isfinite(number) else _UNSUPPORTED
    if kind == _MAP:
        found = {}
        for _ in range(*chunk.fields("<I")):
            name = chunk.text()
            found[name] = _value(chunk, chunk.fields("<H")[0])
        return dict(sorted(found.items()))
    if kind == _LIST:
        count, common_kind = chunk.fields("<IH")
        for _ in range(count):
            _value(chunk, common_kind or chunk.fields("<H")[0])
    elif kind in _UNEXPORTED:
        chunk.take(_UNEXPORTED[kind])
    else:
        raise _UnreadableError
    return _UNSUPPORTED
