"""Writing users' names as C strings and identifiers, and rows as arrays."""

import re
from collections.abc import Iterable, Iterator

from packrat_tasks.base.errors import Problem
from packrat_tasks.cache.keys import digest
from packrat_tasks.exporters.base import for_atlas
from packrat_tasks.exporters.refusals import Named, unwritable
from packrat_tasks.model.settings import FormatChoice

_LONGEST_STRING = 4095  # the most bytes that every C99 compiler accepts

# `?` could start a trigraph. Octal escapes end after three digits, where hexadecimal ones would
# swallow a following letter, and they do not depend on the compiler's source encoding.
_UNSAFE = re.compile(rb'["\\?]|[^ -~]')
_NOT_IN_AN_IDENTIFIER = re.compile(r"[^A-Za-z0-9_]|^(?![^0-9])")


def literal(text: str) -> str:
    def escape(found: re.Match[bytes]) -> bytes:
        return b"\\" + found[0] if found[0] in b'"\\?' else b"\\%03o" % found[0][0]

    return f'"{_UNSAFE.sub(escape, text.encode()).decode()}"'


def unwritable_strings(names: Iterable[Named]) -> Iterator[Problem]:
    """Report names that a C string cannot hold. Only Aseprite files give such names."""

    def is_bad(name: str) -> bool:
        return "\0" in name or len(name.encode()) > _LONGEST_STRING

    holder = f"a C string, which allows no NUL and at most {_LONGEST_STRING} bytes"
    return unwritable(names, is_bad, holder)


def identifier(name: str) -> str:
    """Punctuation becomes `_` and non-ASCII its code point. A leading digit gets a `_`."""

    def replace(found: re.Match[str]) -> str:
        return "_" if found[0].isascii() else f"U{ord(found[0]):04X}"

    return _NOT_IN_AN_IDENTIFIER.sub(replace, name)


def constant(prefix: str, name: str) -> str:
    return identifier(f"{prefix}_{name}").upper()


def prefix_of(choice: FormatChoice, atlas: str) -> str:
    """What the names in an atlas's headers start with."""
    return identifier(for_atlas(choice.options["prefix"], atlas))


def array(declaration: str, rows: Iterable[str], placeholder: str) -> str:
    """C has no empty array, so one with no rows gets a placeholder."""
    body = ",\n    ".join(rows) or placeholder
    return f"PACKRAT_UNUSED static const {declaration}[] = {{\n    {body}\n}};\n"


def guard(identity: str) -> str:
    """The name of an include guard that is unique to this text."""
    return f"PACKRAT_{digest(identity.encode())[:16].upper()}_H"
