"""A C99 header of read-only data for each page, valid as C++ too."""

import re
from collections.abc import Iterator

from packrat_tasks.errors import Problem
from packrat_tasks.exporters.base import Exporter, Listed, Option, link
from packrat_tasks.geometry import Rect
from packrat_tasks.model import STILL, Cast, FormatChoice, PackedAtlas, Sprite
from packrat_tasks.store.keys import digest

_HEADER = """\
/* Baked by Packrat. Change the sources or the settings, not this file. */
#ifndef {guard}
#define {guard}

#include <stddef.h>
#include <stdint.h>

#ifndef PACKRAT_FRAME_DEFINED
#define PACKRAT_FRAME_DEFINED

/* x, y, width, height: the rectangle as it lies on the page, turned clockwise if rotated.
 * offset_x: the margin trimmed from the left. offset_y: the margin trimmed from the BOTTOM.
 * index: the frame's place among those of its name, or -1 for a still. */
typedef struct PackratFrame {{
    const char *name;
    uint32_t x, y, width, height;
    uint32_t original_width, original_height;
    int32_t offset_x, offset_y;
    int32_t index;
    uint8_t rotated;
}} PackratFrame;

#if defined(__GNUC__) || defined(__clang__)
#define PACKRAT_UNUSED __attribute__((unused))
#else
#define PACKRAT_UNUSED
#endif

#endif

PACKRAT_UNUSED static const char {sheet}_image[] = {image};
PACKRAT_UNUSED static const uint32_t {sheet}_width = {width};
PACKRAT_UNUSED static const uint32_t {sheet}_height = {height};

PACKRAT_UNUSED static const PackratFrame {sheet}_frames[] = {{
{frames}}};

PACKRAT_UNUSED static const size_t {sheet}_frame_count = {count};

#endif
"""

# `?` could start a trigraph. Octal escapes end after three digits, where hexadecimal ones would
# swallow a following letter, and they do not depend on the compiler's source encoding.
_UNSAFE = re.compile(rb'["\\?]|[^ -~]')
_LONGEST_STRING = 4095  # that C99 promises to take


def export(atlas: PackedAtlas, choice: FormatChoice) -> Iterator[tuple[str, str]]:
    for number, page in enumerate(atlas.pages, 1):
        path = page.stem + choice.suffix
        sheet = f"{choice.options['prefix']}_sheet_{number}"
        # The path is in the guard so that two atlases with one prefix fail to compile together,
        # instead of the second being skipped in silence.
        guard = f"PACKRAT_{digest(f'{sheet} {path}'.encode())[:16].upper()}_H"
        yield (
            path,
            _HEADER.format(
                guard=guard,
                sheet=sheet,
                image=_literal(link(path, page.image)),
                width=page.width,
                height=page.height,
                frames="".join(map(_row, page.sprites)),
                count=len(page.sprites),
            ),
        )


def read_back(name: str, text: str) -> Iterator[Listed]:
    literal = r'"((?:[^"\\]|\\.)*)"'
    image = _text(re.findall(rf"_image\[\] = {literal}", text)[0])
    for written, numbers in re.findall(rf"\{{{literal}, ([-0-9, ]+)\}}", text):
        x, y, width, height, *facts, index, turned = map(int, numbers.split(","))
        full_name = _text(written) + ("" if index == STILL else f"_{index:04}")
        upright = (height, width) if turned else (width, height)
        yield Listed(full_name, image, Rect(x, y, width, height), bool(turned), (upright, facts))


def _unwritable_names(cast: Cast, choice: FormatChoice) -> Iterator[Problem]:
    """Only the names of tags and layers can be such."""
    for frame in cast.frames:
        if "\0" in frame.name or len(frame.name.encode()) > _LONGEST_STRING:
            cause = f"a C string cannot hold the name `{frame.name[:60]}`"
            mend = f"Use under {_LONGEST_STRING + 1} bytes and no NUL for the tag or layer"
            yield Problem(frame.source, cause, mend)


def _row(sprite: Sprite) -> str:
    frame, box = sprite.frame, sprite.frame.box
    below = frame.height - box.y - box.height
    numbers = (*sprite.covered, frame.width, frame.height, box.x, below, frame.number)
    return f"    {{{_literal(frame.name)}, {', '.join(map(str, numbers))}, {sprite.turned:d}}},\n"


def _literal(text: str) -> str:
    def escape(found: re.Match[bytes]) -> bytes:
        return b"\\" + found[0] if found[0] in b'"\\?' else b"\\%03o" % found[0][0]

    return f'"{_UNSAFE.sub(escape, text.encode()).decode()}"'


def _text(literal: str) -> str:
    def unescape(found: re.Match[bytes]) -> bytes:
        return found[1] if len(found[1]) == 1 else bytes([int(found[1], 8)])

    return re.sub(rb"\\([0-7]{3}|.)", unescape, literal.encode()).decode()


EXPORTER = Exporter(
    ".h",
    export,
    read_back,
    options={"prefix": Option("packrat", r"[A-Za-z_][A-Za-z0-9_]*", "a C identifier")},
    errors=(_unwritable_names,),
)
