"""What a format is."""

import posixpath
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

from packrat_tasks.base.errors import Problem
from packrat_tasks.model.art import FrameSet
from packrat_tasks.model.atlas import PackedAtlas
from packrat_tasks.model.settings import FormatChoice
from packrat_tasks.outputs.paths import EditionPaths, OutputPath

Check = Callable[[FrameSet, FormatChoice], Iterable[Problem]]
Descriptors = Iterator[tuple[OutputPath, str]]

NOTICE = "Baked by Packrat. Change the sources or the settings, not this file."
SUFFIX_PATTERN = r'[^0-9\0-\x1f/\\:*?"<>|][^\0-\x1f/\\]*'
STRAIGHT_ALPHA = ("auto", "clear", "keep", "bleed")  # for readers that always premultiply


class Option(NamedTuple):
    """An option of a format: true or false if its default is, and otherwise text.

    One whose name ends in `_suffix` is the ending of further files that the format writes.
    """

    default: str | bool
    pattern: str = r"(?s).+"
    expected: str = "text in quotes"  # the pattern in words
    choices: tuple[str, ...] = ()  # if there are only so many values


class Input(NamedTuple):
    """Something of the user's that shapes a format's text. It stands among the format's options.

    Only its digest goes into keys and records.
    """

    kind: Literal["template", "exporter"]
    name: str  # a template's path from the config's folder, or the name of a plugin's format
    digest: str
    text: str = ""
    problem: Problem | None = None  # why it could not be read


class Listed(NamedTuple):
    """A sprite's name, and the image that a descriptor puts it on."""

    name: str
    image: str


class Exporter(NamedTuple):
    """A format. Each module of this package that is named in `FORMATS` has one as `EXPORTER`.

    `export` yields each descriptor's path, which it takes from the `EditionPaths`, and its text.
    A format with `parts` writes files for single sheets or frames: that function gives each one's
    name and suffix, and its source's path. A format that `writes_sheets` writes only those, one for
    each sheet, and needs each sheet on one page.

    `limits` gives, for each setting that the format's readers restrict, the values that they can
    draw, best first. `turn` is the way that they expect a rotated sprite to lie, if they care.
    `errors` judge the frames before they are packed. `read_back` lets `packrat init` find the pages
    that a descriptor names. `inputs` are added
    to the options that the user chose, and `defaults` gives values for settings left unset.

    If its engine `premultiplies` a page on loading it, colour under alpha 0 is of no use to it.
    If it `wraps` a page whose sides are powers of two, filtering blends the opposite edges.
    If it `plays_by_index`, it knows an animation only as the frames that share a name.

    With `hashed_names`, only a descriptor that `is_shipped` gets a hash in its name.

    A format that `is_common` says nothing that differs among variants and image types. It is
    exported once, to the atlas's plain name and its suffix, and no budget counts it.
    """

    suffix: str
    export: Callable[[PackedAtlas, FormatChoice, EditionPaths], Descriptors]
    read_back: Callable[[str, str], Iterable[Listed]] | None = None
    options: Mapping[str, Option] = {}
    limits: Mapping[str, tuple[object, ...]] = {}
    turn: Literal["clockwise", "anticlockwise"] | None = "clockwise"
    errors: tuple[Check, ...] = ()
    parts: Callable[[FrameSet, FormatChoice], list[tuple[str, str]]] | None = None
    writes_sheets: bool = False
    premultiplies: bool = False
    wraps: bool = False
    plays_by_index: bool = False
    is_shipped: bool = True
    is_common: bool = False
    inputs: Mapping[str, Input] = {}
    defaults: Callable[[FormatChoice], Mapping[str, object]] = lambda _: {}


def read_back(format_name: str, name: str, text: str) -> Iterator[Listed]:
    from pathlib import Path

    from packrat_tasks.descriptors import parse_descriptor

    for page in parse_descriptor(Path(name), text.encode(), format_name).pages:
        yield from (Listed(frame.name, page.images[0].text()) for frame in page.frames)


def link(descriptor: OutputPath, target: str) -> str:
    """The path by which a descriptor refers to another output."""
    return posixpath.relpath(f"/{target}", posixpath.dirname(f"/{descriptor.start}"))


def for_atlas(option: str, atlas: str) -> str:
    """An option's text with an atlas's name for `{atlas}`, so that one value serves many."""
    return option.replace("{atlas}", atlas)
