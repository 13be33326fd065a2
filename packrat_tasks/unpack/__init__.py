"""An atlas from any tool, back to loose sprites.

A reader for each format turns a descriptor into `records`. Nothing is written until those, the
pages and the folder have all been checked.
"""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from packrat_tasks.base.errors import Problem
from packrat_tasks.unpack import cutting, files, folder, markers, naming, rules
from packrat_tasks.unpack.descriptors import read_atlas
from packrat_tasks.unpack.records import frames_of, with_frames

_MOST_WARNINGS = 20  # of each kind


class Unpacked(NamedTuple):
    sprites: int
    rules: Path | None
    had_extensions: bool
    had_indexes: bool
    warnings: list[Problem]


def unpack(
    descriptor: Path,
    target: Path,
    *,
    image: Path | None = None,
    premultiplied: bool | None = None,
    rectangles: bool = False,
) -> Unpacked:
    atlas = read_atlas(descriptor)
    pages = files.with_files(atlas.pages, image)
    if premultiplied is not None:
        pages = [page._replace(premultiplied=premultiplied) for page in pages]
    pages, grown = cutting.checked(
        pages, alpha_known=premultiplied is not None, rectangles=rectangles
    )
    frames = frames_of(pages)
    names, renamed = naming.source_names(frames)
    frames, unmarked = markers.settled(frames, names)
    pages = with_frames(pages, frames)
    text, unfit = rules.rules_for(os.path.basename(os.path.abspath(target)), frames, names)
    paths = [
        name + (markers.MARK if frame.pad else "") + naming.PNG
        for name, frame in zip(names, frames, strict=True)
    ]
    rules_path = f"{descriptor.name}.rules.toml"

    folder.check_vacant(target, [*paths, rules_path] if text else paths)

    def contents() -> Iterator[tuple[str, bytes]]:
        yield from zip(paths, cutting.sprites(pages), strict=True)
        if text:
            yield rules_path, text.encode(errors="replace")

    folder.fill(target, contents())
    return Unpacked(
        len(frames),
        target / rules_path if text else None,
        any(frame.name.endswith(naming.PNG) for frame in frames),
        atlas.has_indexes,
        [
            *_first(atlas.warnings, "things stay in the descriptor"),
            *_first(renamed, "frames were renamed"),
            *_first(grown, "frames grew"),
            *_first([*unmarked, *unfit], "values stay in the descriptor"),
        ],
    )


def _first(warnings: Sequence[Problem], kind: str) -> list[Problem]:
    if (more := len(warnings) - _MOST_WARNINGS) <= 1:
        return list(warnings)
    last = warnings[_MOST_WARNINGS]._replace(cause=f"{more:,} more {kind}")
    return [*warnings[:_MOST_WARNINGS], last]
