"""The code blocks of the README and of docs/, so that tests run what readers copy."""

import re
import textwrap
from typing import NamedTuple

from support.game import REPO

DOCS = REPO / "docs"
PAGES = [  # Pages go by their paths from docs/.
    "../README.md",
    *sorted(path.relative_to(DOCS).as_posix() for path in DOCS.rglob("*.md")),
]
_FENCED = re.compile(r"(?ms)^ *```(\w*)\n(.*?)^ *```$")


class Block(NamedTuple):
    page: str
    language: str
    text: str


def prose(path):
    """A Markdown file without its blocks."""
    return _FENCED.sub("", path.read_text("utf-8"))


def every_block(*pages):
    """Those of these pages, or of all."""
    return [
        Block(page, language, textwrap.dedent(text))
        for page in pages or PAGES
        for language, text in _FENCED.findall((DOCS / page).read_text("utf-8"))
    ]


def blocks(page):
    return [block.text for block in every_block(page)]


def block_with(page, words):
    """The one block that holds these words."""
    (found,) = (block for block in blocks(page) if words in block)
    return found


def block_of(page, file):
    """The block whose first line is a comment that names the file."""
    (found,) = (block for block in blocks(page) if file in block.partition("\n")[0].split())
    return found
