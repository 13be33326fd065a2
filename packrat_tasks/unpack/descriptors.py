"""Loading the descriptor to unpack, with those that it links to, and checking their frames."""

import os
import re
from collections.abc import Sequence
from math import prod
from pathlib import Path

from packrat_tasks.base.errors import BadArtError, Problem
from packrat_tasks.descriptors import NAME_A_DESCRIPTOR, parse_descriptor
from packrat_tasks.descriptors.animations import listed_in
from packrat_tasks.descriptors.fields import Field
from packrat_tasks.descriptors.records import (
    ParsedAnimation,
    ParsedAtlas,
    ParsedFrame,
    ParsedPage,
    frames_of,
)
from packrat_tasks.descriptors.syntax import parse_json
from packrat_tasks.model import limits
from packrat_tasks.model.geometry import Rect
from packrat_tasks.outputs.paths import BEFORE_SUFFIX
from packrat_tasks.sources.decode.checks import check_size
from packrat_tasks.unpack.aseprite import apply_slices_and_names
from packrat_tasks.unpack.files import find, read


def read_atlas(descriptor: Path, anims: Path | None = None) -> ParsedAtlas:
    """`anims` is a file of Phaser's animations."""
    source = Field(descriptor, "", None)
    paths, seen = [descriptor], {os.path.realpath(descriptor)}
    pages: list[ParsedPage] = []
    warnings: list[Problem] = []
    has_indexes = False
    lists: list[Sequence[ParsedAnimation] | None] = []
    for path in paths:  # Linked descriptors are appended as they are found.
        atlas = parse_descriptor(path, read(path, limits.MAX_DESCRIPTOR_BYTES))
        pages += map(apply_slices_and_names, atlas.pages)
        warnings += atlas.warnings
        lists.append(atlas.animations)
        has_indexes |= atlas.has_indexes
        for linked in (find([link]) for link in atlas.links):
            if (real := os.path.realpath(linked)) not in seen:
                seen.add(real)
                paths.append(linked)
    pages = [p._replace(frames=list(map(_normalise_blank, p.frames))) for p in pages if p.frames]
    if not pages:
        source.fail("lists no frames", NAME_A_DESCRIPTOR)
    frames = frames_of(pages)
    for frame in frames:
        _check_frame(frame)
    pixels = sum(prod(frame.largest_size) for frame in frames)
    if pixels > limits.MAX_SOURCE_PIXELS:
        cause = f"has {pixels:,} pixels in its frames, over the limit of"
        source.fail(f"{cause} {limits.MAX_SOURCE_PIXELS:,}", "Split the atlas")
    if anims := anims or (_anims_beside(descriptor) if lists == [None] else None):
        lists.append(_read_anims(anims, warnings))
    animations = [each for own in lists for each in own or ()]
    is_listed = any(own is not None for own in lists)
    return ParsedAtlas(pages, warnings, (), has_indexes, animations if is_listed else None)


def _anims_beside(descriptor: Path) -> Path | None:
    """`ui.anims.json` for `ui.json` or `ui.phaser.json`, whatever hashes their names hold."""
    if descriptor.suffix != ".json":
        return None
    stem = re.sub(rf"{BEFORE_SUFFIX}(\.phaser)?$", "", descriptor.stem, count=1)
    is_own = re.compile(rf"{re.escape(stem)}{BEFORE_SUFFIX}\.anims\.json").fullmatch
    return min((p for p in descriptor.parent.glob("*.anims.json") if is_own(p.name)), default=None)


def _read_anims(path: Path, warnings: list[Problem]) -> Sequence[ParsedAnimation]:
    source = Field(path, "", None)
    text = read(path, limits.MAX_DESCRIPTOR_BYTES).decode("utf-8-sig", errors="replace")
    if (found := listed_in(parse_json(source, text), warnings)) is None:
        source.fail("has no `anims`", "Name a file of Phaser's animations as --animations")
    return found


def _normalise_blank(frame: ParsedFrame) -> ParsedFrame:
    """A blank frame has no place on the page, and its PNG needs at least one pixel."""
    if not (frame.box.width and frame.box.height):
        frame = frame._replace(position=(0, 0), box=Rect(0, 0, 0, 0))
    return frame._replace(size=(frame.size[0] or 1, frame.size[1] or 1))


def _check_frame(frame: ParsedFrame) -> None:
    if min(*frame.position, frame.box.width, frame.box.height, *frame.size) < 0:
        frame.field.fail("has a negative position or size")
    try:
        check_size(*frame.largest_size)
    except BadArtError as error:
        frame.field.fail(f"belongs to a sprite that is too large: {error.cause}")
