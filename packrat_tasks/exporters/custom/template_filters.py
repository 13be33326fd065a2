"""Packrat's template filters, which write values and names safely in JSON, XML, C and Lua."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, is_dataclass
from math import isfinite

from packrat_tasks.base.errors import CauseError
from packrat_tasks.exporters.formats.c_text import identifier, literal
from packrat_tasks.exporters.formats.json_text import encode
from packrat_tasks.exporters.formats.lua import lua_string
from packrat_tasks.exporters.formats.xml_text import NOT_IN_XML, escaped
from packrat_tasks.model.art import Frame


def filters(frames: Sequence[Frame]) -> dict[str, Callable[..., object]]:
    names = _Names(frames)
    return {"json": _json, "lua": _lua, "c": _c, "xml": names.xml, "identifier": names.identifier}


def _json(value: object) -> str:
    if isinstance(value, list | tuple | range):
        return f"[{', '.join(map(_json, value))}]"
    if (table := _as_table(value)) is not None:
        return f"{{{', '.join(f'{encode(str(k))}: {_json(v)}' for k, v in table.items())}}}"
    return _scalar(value, encode, "null")


def _lua(value: object) -> str:
    if isinstance(value, list | tuple | range):
        return f"{{{', '.join(map(_lua, value))}}}"
    if (table := _as_table(value)) is not None:
        return f"{{{', '.join(f'[{_lua(k)}] = {_lua(v)}' for k, v in table.items())}}}"
    return _scalar(value, lua_string, "nil")


def _c(value: object) -> str:
    if isinstance(value, list | tuple | range):
        return f"{{{', '.join(map(_c, value))}}}"
    return _scalar(int(value) if isinstance(value, bool) else value, literal, "NULL")


def _as_table(value: object) -> Mapping[object, object] | None:
    if is_dataclass(value):
        pairs = ((field.name, getattr(value, field.name)) for field in fields(value))
        # As in the built-in formats, only a sprite that has a mesh says anything of it.
        return {name: item for name, item in pairs if item or name != "mesh"}
    return value if isinstance(value, dict) else None


def _scalar(value: object, string: Callable[[str], str], nothing: str) -> str:
    if value is None:
        return nothing
    if isinstance(value, str):
        return string(value)
    if isinstance(value, int) or (isinstance(value, float) and isfinite(value)):
        return encode(value)
    shown = str(value)[:40]  # An undefined name raises its own error here.
    raise CauseError(f"this filter cannot write {shown}", "Give it text, a number or a list")


class _Names:
    """The filters that can reject a sprite's name. Their errors name its source file."""

    def __init__(self, frames: Sequence[Frame]) -> None:
        self._frames = frames
        self._first_names: dict[tuple[int, str], str] = {}

    def xml(self, value: object) -> str:
        text = _scalar(value, str, "")
        if NOT_IN_XML.search(text):
            raise CauseError(f"XML cannot hold the name {self._with_source(text)}", "Rename it")
        return escaped(text).replace("'", "&#39;")

    def identifier(self, value: object, case: str | None = None, *, _use: int = 0) -> str:
        """`_use` says which use of the filter this is. Within one, no two names may clash."""
        if case not in (None, "upper", "lower"):
            raise CauseError(f"`identifier` has no case {case!r}", 'Use "upper" or "lower"')
        name = _scalar(value, str, "")
        word = getattr(identifier(name), case)() if case else identifier(name)
        if (first := self._first_names.setdefault((_use, word), name)) != name:
            names = f"{self._with_source(first)} and {self._with_source(name)}"
            raise CauseError(f"{names} both give the identifier {word}", "Rename one of them")
        return word

    def _with_source(self, name: str) -> str:
        files = (frame.source for frame in self._frames if name in (frame.full_name, frame.name))
        return f"`{name}` ({file})" if (file := next(files, None)) else f"`{name}`"
