"""What a format is."""

import posixpath
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from packrat_tasks.errors import Problem
from packrat_tasks.geometry import Rect
from packrat_tasks.model import Cast, FormatChoice, PackedAtlas

Check = Callable[[Cast], Iterable[Problem]]


class Option(NamedTuple):
    """A text option of a format."""

    default: str
    pattern: str
    expected: str  # the pattern in words


class Listed(NamedTuple):
    """A sprite as a descriptor gives it."""

    name: str
    image: str
    covered: Rect
    turned: bool
    facts: object  # all else that it says, which is the same wherever the sprite lies


class Exporter(NamedTuple):
    """A format. Each module of this package that is named in `FORMATS` has one as `EXPORTER`.

    `export` yields each descriptor's path from the output folder, and its text. `limits` gives,
    for each setting that the format's readers restrict, the values that they can draw, best first.
    `read_back` takes a descriptor's name and text, and may raise if that is not as it was written.
    `errors` and `warnings` judge the frames before they are packed. A format that `writes_sheets`
    has a descriptor for each sheet, below the atlas's name, and needs each sheet on one page.
    """

    suffix: str
    export: Callable[[PackedAtlas, FormatChoice], Iterable[tuple[str, str]]]
    read_back: Callable[[str, str], Iterable[Listed]]
    options: Mapping[str, Option] = {}
    limits: Mapping[str, tuple[object, ...]] = {}
    errors: tuple[Check, ...] = ()
    warnings: tuple[Check, ...] = ()
    writes_sheets: bool = False


def link(descriptor: str, target: str) -> str:
    """The path by which a descriptor refers to another output."""
    return posixpath.relpath(f"/{target}", posixpath.dirname(f"/{descriptor}"))
