"""`packrat unpack`: cutting an atlas from any tool back into loose sprites.

Nothing is written until the descriptor, the pages and the target folder have all been checked.
"""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from packrat_tasks.base.errors import Problem
from packrat_tasks.descriptors.records import frames_of, with_frames
from packrat_tasks.unpack import animations, cutting, files, folder, naming, nine_patch, rules
from packrat_tasks.unpack.descriptors import read_atlas

_MAX_WARNINGS = 20  # of each kind


class Unpacked(NamedTuple):
    sprites: int
    rules: Path | None  # the file of `sprite` rules, if any were needed
    had_extensions: bool  # whether frames' names had any
    rename: str | None  # as TOML, for those that are not .png
    had_indexes: bool  # whether libGDX regions had indexes
    warnings: list[Problem]


def unpack(
    descriptor: Path,
    target: Path,
    *,
    image: Path | None = None,
    premultiplied: bool | None = None,
    rectangles: bool = False,
    anims: Path | None = None,
) -> Unpacked:
    atlas = read_atlas(descriptor, anims)
    pages = files.find_images(atlas.pages, image)
    if premultiplied is not None:
        pages = [page._replace(premultiplied=premultiplied) for page in pages]
    pages, grown = cutting.check_pages(
        pages, alpha_known=premultiplied is not None, rectangles=rectangles
    )
    frames = frames_of(pages)
    names, renamed = naming.source_names(frames)
    frames, dropped_pads = nine_patch.drop_unmarkable_pads(frames, names)
    pages = with_frames(pages, frames)
    own_name = os.path.basename(os.path.abspath(target))
    tables, frames, left_out = animations.tables_for(own_name, pages, names, atlas.animations)
    has_extensions = any(naming.ending_of(frame.name) for frame in frames)
    text, dropped_values = rules.rules_for(own_name, frames, names, tables, has_extensions)
    paths = [
        name + (nine_patch.SUFFIX if frame.pad else "") + naming.PNG
        for name, frame in zip(names, frames, strict=True)
    ]
    rules_path = f"{descriptor.name}.rules.toml"

    folder.check_free(target, [*paths, rules_path] if text else paths)

    def contents() -> Iterator[tuple[str, bytes]]:
        yield from zip(paths, cutting.sprites(pages), strict=True)
        if text:
            yield rules_path, text.encode(errors="replace")

    folder.write_all(target, contents())
    return Unpacked(
        len(frames),
        target / rules_path if text else None,
        has_extensions,
        rules.rename_for(frames, names) if has_extensions else None,
        atlas.has_indexes,
        [
            *_shorten(atlas.warnings, "things in the descriptor were not unpacked"),
            *_shorten(renamed, "frames were renamed"),
            *_shorten(left_out, "animations differ"),
            *_shorten(grown, "frames grew"),
            *_shorten([*dropped_pads, *dropped_values], "values could not be carried over"),
        ],
    )


def _shorten(warnings: Sequence[Problem], summary: str) -> list[Problem]:
    """Replace the tail of a long list of warnings with one that counts them."""
    if (more := len(warnings) - _MAX_WARNINGS) <= 1:
        return list(warnings)
    last = warnings[_MAX_WARNINGS]._replace(cause=f"{more:,} more {summary}")
    return [*warnings[:_MAX_WARNINGS], last]
