"""The text of imported tables. A comment on each heading tells what it was imported from."""

import json
import re
import textwrap
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

import tomlkit

from packrat_tasks.migrate.records import Table
from packrat_tasks.model.settings import IMPORTED_FROM

_WIDTH = 100
_HEADING = re.compile(rf'(?m)^[ \t]*(\[.*\])[ \t]*{IMPORTED_FROM} (".*")')


def atlas_text(name: str, table: Table, argument: str, unsupported: Sequence[str]) -> str:
    origin = json.dumps(argument, ensure_ascii=not argument.isprintable())
    lines = [f"[atlas.{tomlkit.key(name).as_string()}]  {IMPORTED_FROM} {origin}"]
    if unsupported:
        words = f"Not carried over: {', '.join(filter(str.isprintable, unsupported))}"
        lines += (f"# {row}" for row in textwrap.wrap(words, _WIDTH - 2, break_long_words=False))
    return "\n".join(lines) + "\n" + keys_text(table)


def origins(text: str) -> dict[str, str]:
    """The file or folder that each imported table came from, by the table's name."""
    found: dict[str, str] = {}
    for heading, argument in _HEADING.findall(text):
        with suppress(ValueError):  # The comment has been edited.
            found |= dict.fromkeys(tomllib.loads(heading).get("atlas", ()), json.loads(argument))
    return found


def keys_text(table: Table) -> str:
    starts = ((f"{tomlkit.key(key).as_string()} = ", value) for key, value in table.items())
    return "".join(f"{start}{_value(value, len(start))}\n" for start, value in starts)


def _value(value: object, column: int = 0, indent: str = "") -> str:
    """A list that is too long for its line goes on lines of its own."""
    if isinstance(value, Mapping):
        pairs = [
            f"{tomlkit.key(key).as_string()} = {_value(item, column + len(key) + 5, indent)}"
            for key, item in value.items()
        ]
        return f"{{ {', '.join(pairs)} }}" if pairs else "{}"
    if not isinstance(value, list | tuple):
        return tomlkit.item(value).as_string()
    inner = indent + "  "
    items = [_value(item, len(inner), inner) for item in value]
    if column + len(line := f"[{', '.join(items)}]") <= _WIDTH:
        return line
    rows = items if isinstance(value[0], Mapping) else _filled(items, _WIDTH - len(inner))
    return "[\n" + "".join(f"{inner}{row},\n" for row in rows) + f"{indent}]"


def _filled(items: Sequence[str], width: int) -> Iterator[str]:
    row = items[0]
    for item in items[1:]:
        if len(row) + len(item) + 3 > width:
            yield row
            row = item
        else:
            row += f", {item}"
    yield row
