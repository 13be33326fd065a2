"""The `rename` setting."""

import re
from collections.abc import Sequence

from packrat_tasks.model.art import Source


def renamed(source: Source, pairs: Sequence[tuple[str, str]]) -> Source:
    for pattern, replacement in pairs:
        source = source._replace(name=re.sub(pattern, replacement, source.name))
    return source
