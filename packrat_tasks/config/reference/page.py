"""The key tables of docs/settings.md."""

import re

from packrat_tasks.config.reference.defaults import DEFAULTS
from packrat_tasks.config.reference.meanings import SECTIONS, UNSET
from packrat_tasks.config.values import spelled

_HEAD = "| Key | Default | Meaning |\n|---|---|---|\n"


def with_tables(page: str) -> str:
    """The page with the first key table below each section's heading written anew."""
    for heading, meanings in SECTIONS.items():
        start = page.index(_HEAD, page.index(f"\n## {heading}\n")) + len(_HEAD)
        rest = re.sub(r"\A(\|.*\n)*", "", page[start:])
        page = page[:start] + "".join(map(_row, meanings, meanings.values())) + rest
    return page


def _row(key: str, meaning: str) -> str:
    default = f"`{spelled(DEFAULTS[key])}`" if key in DEFAULTS else UNSET.get(key, "none")
    return f"| `{key}` | {default} | {meaning} |\n"
