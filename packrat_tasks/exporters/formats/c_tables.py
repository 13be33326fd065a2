"""The optional parts of the `c` format: tables for the whole atlas, and enums that index them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import count

from packrat_tasks.base.errors import Problem
from packrat_tasks.exporters.base import link
from packrat_tasks.exporters.formats import c_meshes
from packrat_tasks.exporters.formats.c_text import (
    array,
    constant,
    guard,
    literal,
    prefix_of,
    unwritable_strings,
)
from packrat_tasks.exporters.measures import borders, frames_of, pivot_in_pixels
from packrat_tasks.exporters.meshes import has_meshes
from packrat_tasks.exporters.refusals import animation_names, check_atlas_name, clashes, frame_names
from packrat_tasks.exporters.slices import FrameSlice, blaming_slices, slice_texts, slices_by_cel
from packrat_tasks.model.art import FrameSet
from packrat_tasks.model.atlas import PackedAtlas
from packrat_tasks.model.settings import FormatChoice
from packrat_tasks.outputs.paths import OutputPath

_TYPES = """\
#ifndef PACKRAT_TABLES_DEFINED
#define PACKRAT_TABLES_DEFINED

typedef struct PackratPage {
    const char *image;
    uint32_t width, height;
} PackratPage;

/* page counts from 0. duration is in milliseconds.
 * The pivot is in pixels from the untrimmed TOP left, and 0, 0 unless one is set.
 * nine_slice: the left, top, right and bottom borders, or all 0. */
typedef struct PackratSprite {
    const PackratFrame *frame;
    uint32_t page;
    uint32_t duration;
    float pivot_x, pivot_y;
    uint32_t nine_slice[4];
} PackratSprite;

/* sprites: one cycle, as places in the table of sprites. duration: of that cycle.
 * repeat: how often it plays, or 0 for ever. */
typedef struct PackratAnimation {
    const char *name;
    const uint32_t *sprites;
    uint32_t length;
    uint32_t duration;
    uint32_t repeat;
} PackratAnimation;

#endif
"""
_SLICE_TYPES = """\
#ifndef PACKRAT_SLICES_DEFINED
#define PACKRAT_SLICES_DEFINED

/* The rectangle and the pivot are in pixels from the sprite's untrimmed TOP left.
 * The pivot is x, y unless one is set. data: the text of its user data, or "". */
typedef struct PackratSlice {
    const char *name;
    int32_t x, y;
    uint32_t width, height;
    int32_t pivot_x, pivot_y;
    const char *data;
} PackratSlice;

typedef struct PackratSliceList {
    const PackratSlice *slices;
    uint32_t count;
} PackratSliceList;

#endif
"""
_NO_SLICE = "{NULL, 0, 0, 0, 0, 0, 0, NULL}"
_NO_SPRITE = "{NULL, 0, 0, 0, 0, {0, 0, 0, 0}}"
_NO_ANIMATION = "{NULL, NULL, 0, 0, 0}"
_NOT_IN_AN_INCLUDE = re.compile(r'"|\?\?')  # An #include has trigraphs, but no escapes.


def are_wanted(choice: FormatChoice) -> bool:
    return any(choice.options[option] for option in ("tables", "enum", "slices"))


def includes(atlas: PackedAtlas, path: OutputPath, headers: Iterable[OutputPath]) -> str:
    check_atlas_name(atlas, _NOT_IN_AN_INCLUDE, "an #include")
    return "".join(f'#include "{link(path, h.plain)}"\n' for h in headers)


def tables(atlas: PackedAtlas, choice: FormatChoice, headers: Mapping[OutputPath, str]) -> str:
    """The text that follows the pages' headers.

    Its include guard is a hash of those headers, so this file changes whenever one of them does.
    A build system then needs to depend on only this file, however many pages there are.
    """
    prefix = prefix_of(choice, atlas.name)
    name = guard("".join([prefix, atlas.name, *headers.values()]))
    counts = {"PAGES": atlas.pages, "SPRITES": atlas.sprites, "ANIMATIONS": atlas.animations}
    parts = [
        f"\n#ifndef {name}\n#define {name}\n",
        _TYPES,
        "".join(f"#define {prefix.upper()}_NUM_{k} {len(v)}\n" for k, v in counts.items()),
    ]
    if choice.options["enum"]:
        parts += _enum(f"{prefix}_sprite", [s.frame.full_name for s in atlas.sprites])
        parts += _enum(f"{prefix}_animation", [a.name for a in atlas.animations])
    steps = (", ".join(map(str, animation.frames)) for animation in atlas.animations)
    parts += [
        array(f"PackratPage {prefix}_pages", _pages(atlas, prefix), "{NULL, 0, 0}"),
        array(f"PackratSprite {prefix}_sprites", _sprites(atlas, prefix), _NO_SPRITE),
        array(f"uint32_t {prefix}_steps", steps, "0"),
        array(f"PackratAnimation {prefix}_animations", _animations(atlas, prefix), _NO_ANIMATION),
    ]
    if choice.options["slices"]:
        parts += _slice_tables(atlas, prefix)
    if has_meshes(atlas):
        parts.append(c_meshes.table(atlas, prefix))
    return "\n".join([*parts, "#endif\n"])


def name_problems(frame_set: FrameSet, choice: FormatChoice) -> Iterator[Problem]:
    if are_wanted(choice):
        yield from unwritable_strings(animation_names(frame_set))
        yield from blaming_slices(unwritable_strings(slice_texts(frame_set, choice)))
    if choice.options["enum"]:
        for kind, names in (
            ("sprite", frame_names(frame_set)),
            ("animation", animation_names(frame_set)),
        ):
            yield from clashes(names, "a C constant that ends in", partial(constant, kind))


def _enum(prefix: str, names: list[str]) -> list[str]:
    members = ",\n".join(f"    {constant(prefix, name)}" for name in names)
    return [f"enum {prefix}_id {{\n{members}\n}};\n"] if names else []


def _pages(atlas: PackedAtlas, prefix: str) -> Iterator[str]:
    for number, page in enumerate(atlas.pages, 1):
        yield f"{{{prefix}_sheet_{number}_image, {page.width}, {page.height}}}"


def _sprites(atlas: PackedAtlas, prefix: str) -> Iterator[str]:
    rows = [count() for _ in atlas.pages]
    for frame, page, *_ in atlas.sprites:
        row = f"&{prefix}_sheet_{page + 1}_frames[{next(rows[page])}]"
        x, y = pivot_in_pixels(frame)
        sides = "{}, {}, {}, {}".format(*borders(frame))
        yield f"{{{row}, {page}, {frame.duration}, {x}f, {y}f, {{{sides}}}}}"


def _slice_tables(atlas: PackedAtlas, prefix: str) -> list[str]:
    by_cel, rows, lists = slices_by_cel(atlas), list[str](), []
    for sprite in atlas.sprites:
        own = by_cel[sprite.frame.cel]
        lists.append(f"{{&{prefix}_slices[{len(rows)}], {len(own)}}}" if own else "{NULL, 0}")
        rows += map(_slice, own)
    return [
        _SLICE_TYPES,
        array(f"PackratSlice {prefix}_slices", rows, _NO_SLICE),
        array(f"PackratSliceList {prefix}_sprite_slices", lists, "{NULL, 0}"),
    ]


def _slice(item: FrameSlice) -> str:
    numbers = ", ".join(map(str, (*item.bounds, *(item.pivot or item.bounds[:2]))))
    return f"{{{literal(item.name)}, {numbers}, {literal(item.data)}}}"


def _animations(atlas: PackedAtlas, prefix: str) -> Iterator[str]:
    start = 0
    for animation in atlas.animations:
        name, frames, repeat = animation.name, animation.frames, animation.repeat
        total = sum(frame.duration for frame in frames_of(atlas, animation))
        yield f"{{{literal(name)}, &{prefix}_steps[{start}], {len(frames)}, {total}, {repeat}}}"
        start += len(frames)
