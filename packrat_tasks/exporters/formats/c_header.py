"""A C99 header of read-only data for each page, valid as C++ too."""

from collections.abc import Iterator

from packrat_tasks.base.errors import Problem
from packrat_tasks.exporters.base import (
    NOTICE,
    TOP_DOWN,
    Descriptors,
    Exporter,
    GpuNeeds,
    Option,
    link,
)
from packrat_tasks.exporters.formats import c_meshes, c_tables
from packrat_tasks.exporters.formats.c_text import guard, literal, prefix_of, unwritable_strings
from packrat_tasks.exporters.measures import bottom_margin
from packrat_tasks.exporters.meshes import has_meshes
from packrat_tasks.exporters.refusals import own_durations
from packrat_tasks.model.art import FrameSet
from packrat_tasks.model.atlas import PackedAtlas, Page, Sprite
from packrat_tasks.model.settings import FormatChoice, Settings
from packrat_tasks.outputs.paths import EditionPaths, OutputPath

_NOTICE = f"/* {NOTICE} */\n"

_COMMON = """\
#include <stddef.h>
#include <stdint.h>

#ifndef PACKRAT_FRAME_DEFINED
#define PACKRAT_FRAME_DEFINED

/* x, y, width, height: the rectangle as it lies on the page, turned clockwise if rotated.
 * offset_x: the margin trimmed from the left. offset_y: the margin trimmed from the BOTTOM.
 * index: the frame's place among those of its name, or -1 for a still. */
typedef struct PackratFrame {
    const char *name;
    uint32_t x, y, width, height;
    uint32_t original_width, original_height;
    int32_t offset_x, offset_y;
    int32_t index;
    uint8_t rotated;
} PackratFrame;

#if defined(__GNUC__) || defined(__clang__)
#define PACKRAT_UNUSED __attribute__((unused))
#else
#define PACKRAT_UNUSED
#endif

#endif
"""

_HEADER = """\
{notice}#ifndef {guard}
#define {guard}

{common}
PACKRAT_UNUSED static const char {sheet}_image[] = {image};
PACKRAT_UNUSED static const uint32_t {sheet}_width = {width};
PACKRAT_UNUSED static const uint32_t {sheet}_height = {height};

PACKRAT_UNUSED static const PackratFrame {sheet}_frames[] = {{
{frames}}};

PACKRAT_UNUSED static const size_t {sheet}_frame_count = {count};
{meshes}
#endif
"""


def export(atlas: PackedAtlas, choice: FormatChoice, paths: EditionPaths) -> Descriptors:
    prefix, numbered = prefix_of(choice, atlas.name), enumerate(atlas.pages, 1)
    meshed = has_meshes(atlas)
    headers = dict(
        _header(page, f"{prefix}_sheet_{n}", paths.descriptor(choice.suffix, page.number), meshed)
        for n, page in numbered
    )
    # The tables go in the header that is named after the atlas. With one page, that is the page's.
    path, wanted = paths.descriptor(choice.suffix), c_tables.are_wanted(choice)
    yield from (header for header in headers.items() if not (wanted and header[0] == path))
    if wanted:
        start = headers.get(path) or _NOTICE + (c_tables.includes(atlas, path, headers) or _COMMON)
        yield path, start + c_tables.tables(atlas, choice, headers)


def _unwritable_names(frame_set: FrameSet, choice: FormatChoice) -> Iterator[Problem]:
    return unwritable_strings((frame.name, frame.source) for frame in frame_set.frames)


def _own_durations(frame_set: FrameSet, choice: FormatChoice) -> Iterator[Problem]:
    if choice.options["tables"]:
        yield from own_durations(frame_set, choice)


def _header(page: Page, sheet: str, path: OutputPath, meshed: bool) -> tuple[OutputPath, str]:
    """The path and the text of a page's header. `sheet` is the prefix of its symbols.

    If any page has a mesh, all are `meshed`, so a game compiles wherever its sprites are put.
    """
    return path, _HEADER.format(
        notice=_NOTICE,
        # The path is in the guard so that two atlases with one prefix fail to compile together,
        # instead of the second being skipped in silence.
        guard=guard(f"{sheet} {path.plain}"),
        common=_COMMON,
        sheet=sheet,
        image=literal(link(path, page.image)),
        width=page.width,
        height=page.height,
        frames="".join(map(_row, page.sprites)),
        count=len(page.sprites),
        meshes=c_meshes.of_page(page, sheet) if meshed else "",
    )


def _row(sprite: Sprite) -> str:
    frame, box = sprite.frame, sprite.frame.box
    below = bottom_margin(frame)
    numbers = (*sprite.covered, frame.width, frame.height, box.x, below, frame.number)
    return f"    {{{literal(frame.name)}, {', '.join(map(str, numbers))}, {sprite.turned:d}}},\n"


def _gpu(choice: FormatChoice, settings: Settings) -> GpuNeeds:
    """raylib takes mipmaps for a third of the page. Other shapes have more, and can crash it."""
    if choice.options["engine"] != "raylib":
        return GpuNeeds()
    sides = {"power_of_two": (True,), "square": (True,)} if settings.mipmaps else {}
    return GpuNeeds(("bc3.dds",), {**TOP_DOWN, **sides})


EXPORTER = Exporter(
    ".h",
    export,
    options={
        "prefix": Option(
            "packrat", r"([A-Za-z_]|\{atlas\})([A-Za-z0-9_]|\{atlas\})*", "a C identifier"
        ),
        "tables": Option(False),
        "enum": Option(False),
        "slices": Option(False),
        "engine": Option("any", choices=("any", "raylib")),
    },
    errors=(_unwritable_names, c_tables.name_problems, _own_durations),
    is_shipped=False,
    gpu=_gpu,
)
