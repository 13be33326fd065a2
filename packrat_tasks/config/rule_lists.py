"""Changing one list of `sprite` rules in a config's text, in whichever way it is written."""

import re
import tomllib
from collections.abc import Mapping
from typing import Any

import tomlkit
from tomlkit.items import Array, InlineTable

from packrat_tasks.config.statements import Keys, Statement, statements_of

_LINE_WIDTH = 100


def with_rule(text: str, path: Keys, rule: Mapping[str, Any]) -> str:
    """Add a rule at the end of the list, which need not exist yet."""
    return _list_at(text, path).add(rule)


def with_value(text: str, path: Keys, number: int, key: str, value: Any) -> str:
    """Set a key of the rule with this index. None removes the key."""
    return _list_at(text, path).set(number, key, value)


def without_rule(text: str, path: Keys, number: int) -> str:
    return _list_at(text, path).remove(number)


def with_empty_list(text: str, path: Keys) -> str:
    """Write `sprite = []` under a table's heading, if it has one."""
    statements = statements_of(text)
    for at, statement in enumerate(statements):
        if statement.is_heading and statement.table == path[:-1]:
            return _inserted(statements, at + 1, f"{path[-1]} = []\n")
    return text


def _list_at(text: str, path: Keys) -> "_Headed | _Inline":
    statements = statements_of(text)
    for at, statement in enumerate(statements):
        below = path[len(statement.table) :]
        is_above = below and statement.table + below == path
        if is_above and not (statement.is_heading or statement.is_empty):
            item: Any = tomlkit.parse(statement.text)
            for key in below:
                item = item.get(key, {})
                if isinstance(item, Array | InlineTable):
                    return _Inline(statements, at, below)
    return _Headed(statements, path)


class _Headed:
    """Rules that each start with `[[atlas.NAME.sprite]]`."""

    def __init__(self, statements: list[Statement], path: Keys) -> None:
        self._statements, self._path = statements, path
        self._headings = [at for at, s in enumerate(statements) if s.is_heading and s.table == path]

    def add(self, rule: Mapping[str, Any]) -> str:
        statements, path = self._statements, self._path
        heading = f"[[{tomlkit.key(list(path)).as_string()}]]"
        for at in self._headings:  # A lone rule may have single brackets.
            if not statements[at].text.lstrip().startswith("[["):
                statements[at] = statements[at].rewritten(f"{heading}\n")
        inside = path if self._headings else path[:-1]
        used = [
            at
            for at, s in enumerate(statements)
            if s.table[: len(inside)] == inside and not s.is_empty
        ]
        lines = "".join(_line(key, value) for key, value in rule.items())
        return _inserted(
            statements, used[-1] + 1 if used else len(statements), f"\n{heading}\n{lines}"
        )

    def set(self, number: int, key: str, value: Any) -> str:
        statements, lines = self._statements, self._lines_of(number)
        for at in lines[1:]:
            if key in tomllib.loads(statements[at].text):
                line = tomlkit.parse(statements[at].text)
                if value is not None:
                    line[key] = value
                statements[at] = statements[at].rewritten("" if value is None else line.as_string())
                return _joined(statements)
        indent = re.split(r"\S", statements[lines[-1]].text, maxsplit=1)[0]
        return _inserted(statements, lines[-1] + 1, indent + _line(key, value))

    def remove(self, number: int) -> str:
        statements, lines = self._statements, self._lines_of(number)
        for at in lines:
            statements[at] = statements[at].rewritten("")
        if lines[0] and statements[lines[0] - 1].text.isspace():
            del statements[lines[0] - 1]
        return _joined(statements)

    def _lines_of(self, number: int) -> list[int]:
        """The indices of a rule's heading and of its keys."""
        lines = [self._headings[number]]
        for at, statement in enumerate(self._statements[lines[0] + 1 :], lines[0] + 1):
            if statement.is_heading:
                break
            if not statement.is_empty:
                lines.append(at)
        return lines


class _Inline:
    """Rules in one statement, as `sprite = [{ match = "a" }]`."""

    def __init__(self, statements: list[Statement], at: int, below: Keys) -> None:
        self._statements, self._at = statements, at
        self._document = tomlkit.parse(statements[at].text)
        table: Any = self._document
        for key in below[:-1]:
            table = table.setdefault(key, tomlkit.inline_table())
        if not isinstance(rules := table.get(below[-1]), Array):
            table[below[-1]] = tomlkit.array(f"[{rules.as_string() if rules else ''}]")
        self._rules = table[below[-1]]

    def add(self, rule: Mapping[str, Any]) -> str:
        self._rules.append(_inline(rule))
        return self._text()

    def set(self, number: int, key: str, value: Any) -> str:
        if key in self._rules[number] and value is not None:
            self._rules[number][key] = value
        else:
            self._rules[number] = _inline({**self._rules[number].unwrap(), key: value})
        return self._text()

    def remove(self, number: int) -> str:
        del self._rules[number]
        return self._text()

    def _text(self) -> str:
        statements, at = self._statements, self._at
        statements[at] = statements[at].rewritten(self._document.as_string())
        return _joined(statements)


def _inline(rule: Mapping[str, Any]) -> Any:
    table = tomlkit.inline_table()
    table.update({key: value for key, value in rule.items() if value is not None})
    return tomlkit.value(f"{{ {table.as_string()[1:-1]} }}")


def _line(key: str, value: Any) -> str:
    item = tomlkit.item(value)
    if isinstance(item, Array) and len(f"{key} = {item.as_string()}") > _LINE_WIDTH:
        item.multiline(True)
    return f"{key} = {item.as_string()}\n"


def _inserted(statements: list[Statement], at: int, text: str) -> str:
    return _joined(statements[:at]).removesuffix("\n") + f"\n{text}{_joined(statements[at:])}"


def _joined(statements: list[Statement]) -> str:
    return "".join(statement.text for statement in statements)
