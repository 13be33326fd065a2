"""The key tables of docs/settings.md."""

import re

from packrat_tasks.config.settings import SECTIONS, Setting
from packrat_tasks.config.values import as_toml

_HEAD = "| Key | Default | Meaning |\n|---|---|---|\n"


def with_tables(page: str) -> str:
    """The page with the first key table below each section's heading written anew."""
    for heading, rows in SECTIONS.items():
        start = page.index(_HEAD, page.index(f"\n## {heading}\n")) + len(_HEAD)
        rest = re.sub(r"\A(\|.*\n)*", "", page[start:])
        page = page[:start] + "".join(map(_row, rows)) + rest
    return page


def _row(row: Setting) -> str:
    default = row.unset if row.default is None else f"`{as_toml(row.default)}`"
    return f"| `{row.name}` | {default} | {row.help} |\n"
