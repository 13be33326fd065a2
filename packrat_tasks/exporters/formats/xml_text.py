"""Writing users' names in XML 1.0."""

import re
from collections.abc import Iterable, Iterator

from packrat_tasks.base.errors import Problem
from packrat_tasks.exporters.refusals import Named, check_atlas_name, unwritable
from packrat_tasks.model.atlas import PackedAtlas

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'

NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")  # not even as `&#1;`
_HOLDER = "XML, which allows no control characters"
# A parser would turn a plain tab or line break in an attribute into a space.
_ESCAPES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"} | {c: f"&#{ord(c)};" for c in "\t\n\r"}
)


def escaped(text: str) -> str:
    """Text for an element, or for an attribute in double quotes."""
    return text.translate(_ESCAPES)


def unwritable_names(names: Iterable[Named]) -> Iterator[Problem]:
    return unwritable(names, NOT_IN_XML.search, _HOLDER)


def check_page_names(atlas: PackedAtlas) -> None:
    check_atlas_name(atlas, NOT_IN_XML, _HOLDER)
