"""The `rename` setting."""

import re
from collections.abc import Sequence

from packrat_tasks.model.art import Source

_EXTENSION = re.compile(r"(?<=[^/])\.[A-Za-z][A-Za-z0-9]*$")


def without_extension(name: str) -> str:
    """Under `keep_extension`, a new name may have another extension, or none."""
    return _EXTENSION.sub("", name)


def renamed(source: Source, pairs: Sequence[tuple[str, str]]) -> Source:
    for pattern, replacement in pairs:
        source = source._replace(name=re.sub(pattern, replacement, source.name))
    return source
