"""The `Exporter` record that describes a format, and helpers that all formats use."""

import posixpath
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

from packrat_tasks.base.errors import Problem
from packrat_tasks.model.art import FrameSet
from packrat_tasks.model.atlas import PackedAtlas
from packrat_tasks.model.settings import FormatChoice, Settings
from packrat_tasks.outputs.paths import EditionPaths, OutputPath

Check = Callable[[FrameSet, FormatChoice], Iterable[Problem]]
Descriptors = Iterator[tuple[OutputPath, str]]

NOTICE = "Baked by Packrat. Change the sources or the settings, not this file."
SUFFIX_PATTERN = r'[^0-9\0-\x1f/\\:*?"<>|][^\0-\x1f/\\]*'
STRAIGHT_ALPHA = ("auto", "clear", "keep", "bleed")  # for engines that always premultiply


class GpuNeeds(NamedTuple):
    """What an engine needs of pages for the GPU.

    Attributes:
        images: The types that it loads, such as `bc7.ktx`, or None for all.
        limits: They replace the format's own `limits` of the same settings, for these pages.
        refusal: Why the atlas's other settings rule these pages out: a cause and a fix.
    """

    images: Collection[str] | None = None
    limits: Mapping[str, tuple[object, ...]] = {}
    refusal: tuple[str, str] | None = None


IN_KTX = ("astc.ktx", "bc7.ktx", "bc3.ktx", "etc2.ktx")
IN_DDS = ("bc7.dds", "bc3.dds")
TOP_DOWN = {"bottom_up": (False,)}


def no_gpu_pages(choice: FormatChoice, settings: Settings) -> GpuNeeds:
    return GpuNeeds(images=())


class Option(NamedTuple):
    """An option of a format: a flag if its default is a bool, and otherwise text.

    An option whose name ends in `_suffix` is the suffix of other files that the format writes.
    """

    default: str | bool
    pattern: str = r"(?s).+"
    expected: str = "text in quotes"  # the pattern in words
    choices: tuple[str, ...] = ()  # if only these values are allowed


class Input(NamedTuple):
    """A user's template or plugin. It is stored among the format's options.

    Only its digest goes into keys and records.
    """

    kind: Literal["template", "exporter"]
    name: str  # a template's path from the config's folder, or the name of a plugin's format
    digest: str
    text: str = ""
    problem: Problem | None = None  # why it could not be read


class Exporter(NamedTuple):
    """A format. Each module that `FORMATS` names has one, as `EXPORTER`.

    Attributes:
        export: Yields each descriptor's path, taken from the `EditionPaths`, and its text.
        limits: For each setting that the engine restricts, the values it can draw, best first.
        turn: The direction in which the engine expects sprites to be rotated, if it matters.
        errors: Checks that run on the frames before they are packed.
        parts: For a format with a file for each sheet or frame, those files' names and sources.
        writes_sheets: It writes only sheets, and a sheet must be on one page.
        uses_parts: Whether these options leave it with `parts`, or gather them into pages' files.
        reads_extensions: Whether with these options it writes the extensions of sources' files.
        premultiplies: The engine premultiplies pages on loading, so colour under alpha 0 is lost.
        wraps: The engine repeats power-of-two pages, so filtering blends their opposite edges.
        plays_by_index: The engine knows an animation only as the frames that share a name.
        is_shipped: The game loads it at run time, so `hashed_names` puts a hash in its name.
        is_common: It is the same for all variants and image types, so it is written once, under
            the atlas's plain name. Budgets do not count it.
        inputs: Added to the options that the user chose.
        defaults: Gives values for settings that the user left unset.
        gpu: What the engine needs of pages for the GPU. A format of no one engine allows any.
    """

    suffix: str
    export: Callable[[PackedAtlas, FormatChoice, EditionPaths], Descriptors]
    options: Mapping[str, Option] = {}
    limits: Mapping[str, tuple[object, ...]] = {}
    turn: Literal["clockwise", "anticlockwise"] | None = "clockwise"
    errors: tuple[Check, ...] = ()
    parts: Callable[[FrameSet, FormatChoice], list[tuple[str, str]]] | None = None
    writes_sheets: bool = False
    uses_parts: Callable[[FormatChoice], bool] = lambda _: True
    reads_extensions: Callable[[FormatChoice], bool] = lambda _: False
    premultiplies: bool = False
    wraps: bool = False
    plays_by_index: bool = False
    is_shipped: bool = True
    is_common: bool = False
    inputs: Mapping[str, Input] = {}
    defaults: Callable[[FormatChoice], Mapping[str, object]] = lambda _: {}
    gpu: Callable[[FormatChoice, Settings], GpuNeeds] = lambda *_: GpuNeeds()


def link(descriptor: OutputPath, target: str, escape: Callable[[str], str] = str) -> str:
    """How a descriptor refers to another output. `page_link` is not escaped, as it may be a URL."""
    if descriptor.page_link is not None and target.endswith(descriptor.page_endings):
        return descriptor.page_link + escape(posixpath.basename(target))
    return escape(posixpath.relpath(f"/{target}", posixpath.dirname(f"/{descriptor.start}")))


def for_atlas(option: str, atlas: str) -> str:
    """An option's text with an atlas's name for `{atlas}`, so that one value serves many."""
    return option.replace("{atlas}", atlas)
