"""An atlas from any tool, back to loose sprites.

A reader for each format turns a descriptor into `records`. Nothing is written until those, the
pages and the folder have all been checked.
"""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from packrat_tasks.errors import Problem
from packrat_tasks.unpacking import cutting, folder, markers, naming, rules
from packrat_tasks.unpacking.descriptors import read_atlas
from packrat_tasks.unpacking.records import frames_of, with_frames


class Unpacked(NamedTuple):
    sprites: int
    rules: Path | None
    had_extensions: bool
    warnings: list[Problem]


def unpack(
    descriptor: Path, target: Path, *, premultiplied: bool | None = None, rectangles: bool = False
) -> Unpacked:
    atlas = read_atlas(descriptor)
    pages = atlas.pages
    if premultiplied is not None:
        pages = [page._replace(premultiplied=premultiplied) for page in pages]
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
    cutting.check_pages(pages, alpha_known=premultiplied is not None, rectangles=rectangles)

    def files() -> Iterator[tuple[str, bytes]]:
        yield from zip(paths, cutting.sprites(pages), strict=True)
        if text:
            yield rules_path, text.encode(errors="replace")

    folder.fill(target, files())
    return Unpacked(
        len(frames),
        target / rules_path if text else None,
        any(frame.name.endswith(naming.PNG) for frame in frames),
        [*atlas.warnings, *renamed, *unmarked, *unfit],
    )
