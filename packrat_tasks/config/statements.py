"""A config's text as its statements, so that one can be changed and every other byte left alone.

tomlkit, given a whole file, joins tables that stand apart, and takes the comment above a heading
for a part of the table before it.
"""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

Keys = tuple[str, ...]

_TOKEN = re.compile(
    r'''"""(?:\\.|[^\\])*?"{3,5}|'{3}.*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|#[^\r\n]*|[][{}\n]''',
    re.DOTALL,
)


class Statement(NamedTuple):
    """A heading, a key with its value, or a line with neither."""

    text: str  # with any comment, and the end of its last line
    table: Keys  # of the heading that it is, or that it stands under

    @property
    def is_heading(self) -> bool:
        return self.text.lstrip().startswith("[")

    @property
    def is_empty(self) -> bool:
        return self.text.lstrip()[:1] in ("", "#")

    def rewritten(self, text: str) -> "Statement":
        """Comments that the new text lacks get lines of their own above it."""
        lost = Counter(_comments(self.text)) - Counter(_comments(text))
        return self._replace(text="".join(f"{comment}\n" for comment in lost.elements()) + text)


def statements_of(text: str) -> list[Statement]:
    """The text must be valid TOML."""
    statements = []
    table: Keys = ()
    for part in _split(text):
        if Statement(part, table).is_heading:
            table, inner = (), tomllib.loads(part)
            while inner and isinstance(inner, dict):
                ((key, inner),) = inner.items()
                table += (key,)
        statements.append(Statement(part, table))
    return statements


def _split(text: str) -> Iterator[str]:
    start = depth = 0
    for token in _TOKEN.finditer(text):
        depth += (token[0] in ("[", "{")) - (token[0] in ("]", "}"))
        if token[0] == "\n" and not depth:
            yield text[start : token.end()]
            start = token.end()
    if text[start:]:
        yield text[start:]


def _comments(text: str) -> list[str]:
    return [token for token in _TOKEN.findall(text) if token.startswith("#")]
