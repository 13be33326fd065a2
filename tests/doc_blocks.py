"""The code blocks of the pages under docs/, so that tests run what readers copy."""

import re

from game import REPO


def blocks(page):
    text = (REPO / "docs" / page).read_text(encoding="utf-8")
    return re.findall(r"(?ms)^```\w*\n(.*?)^```$", text)


def block_of(page, file):
    """The block whose first line is a comment that names the file."""
    (found,) = (block for block in blocks(page) if file in block.partition("\n")[0].split())
    return found
