"""Telling a descriptor's format by its content, and following its links to further pages."""

import os
from math import prod
from pathlib import Path

from packrat_tasks.base.errors import BadArtError, PackratError, Problem
from packrat_tasks.base.files import is_lfs_pointer
from packrat_tasks.base.text import BadTextError, decode_text
from packrat_tasks.model import limits
from packrat_tasks.model.geometry import Rect
from packrat_tasks.sources.decode.images import check_size
from packrat_tasks.unpack import cocos2d, libgdx, starling, syntax, texture_packer
from packrat_tasks.unpack.fields import Field
from packrat_tasks.unpack.files import find, read
from packrat_tasks.unpack.records import ParsedAtlas, ParsedFrame, ParsedPage, frames_of

_KNOWN = "Name the atlas's JSON, libGDX .atlas, Starling .xml or cocos2d .plist"


def read_atlas(descriptor: Path) -> ParsedAtlas:
    """Read a descriptor and those that it links to. Check the frames' positions and sizes."""
    source = Field(descriptor, "", None)
    paths, seen = [descriptor], {os.path.realpath(descriptor)}
    pages: list[ParsedPage] = []
    warnings: list[Problem] = []
    has_indexes = False
    for path in paths:  # Linked descriptors are appended as they are found.
        data = read(path, limits.MAX_DESCRIPTOR_BYTES)
        atlas = _parsed(Field(path, "", None), data)
        pages += atlas.pages
        warnings += atlas.warnings
        has_indexes |= atlas.has_indexes
        for linked in (find([link]) for link in atlas.links):
            if (real := os.path.realpath(linked)) not in seen:
                seen.add(real)
                paths.append(linked)
    pages = [p._replace(frames=list(map(_normalise_blank, p.frames))) for p in pages if p.frames]
    if not pages:
        source.fail("lists no frames", _KNOWN)
    frames = frames_of(pages)
    for frame in frames:
        _check_frame(frame)
    pixels = sum(prod(frame.largest_size) for frame in frames)
    if pixels > limits.MAX_SOURCE_PIXELS:
        cause = f"has {pixels:,} pixels in its frames, over the limit of"
        source.fail(f"{cause} {limits.MAX_SOURCE_PIXELS:,}", "Split the atlas")
    return ParsedAtlas(pages, warnings, has_indexes=has_indexes)


def _parsed(source: Field, data: bytes) -> ParsedAtlas:
    if is_lfs_pointer(data):
        source.fail("is a Git LFS pointer", "Run `git lfs pull`")
    if data.startswith(b"bplist"):
        return cocos2d.read(syntax.parse_plist(source, data))
    try:
        text = decode_text(data)
    except BadTextError as error:
        cause = f"is an image, or text whose {error.cause}"
        source.fail(cause, f"{_KNOWN}, saved as UTF-8")
    opening = text.lstrip()[:1]
    if opening == "<":
        if "<plist" in text:
            return cocos2d.read(syntax.parse_plist(source, text))
        root = syntax.parse_xml(source, text)
        if root.tag == "TextureAtlas" or root.find("SubTexture") is not None:
            return starling.read(source, root)
    elif libgdx.SIGNATURE.search(text):
        return libgdx.read(source, text)
    elif opening in ("{", "[") or '"frames"' in text:
        return texture_packer.read(syntax.parse_json(source, text))
    cause = "is in no format that Packrat unpacks" if opening else "is empty"
    raise PackratError([source.problem(cause, _KNOWN)])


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
