"""The C headers that Packrat writes."""

import re
from collections.abc import Iterator

from packrat_tasks.descriptors.fields import Field
from packrat_tasks.descriptors.records import ParsedAtlas, ParsedFrame, Triangle, mesh, page_of
from packrat_tasks.model.art import indexed
from packrat_tasks.model.geometry import Rect

_STRING = r'"((?:[^"\\]|\\.)*)"'


def read(source: Field, text: str) -> ParsedAtlas:
    if not (image := re.search(rf"_image\[\] = {_STRING}", text)):
        if "PACKRAT_TABLES_DEFINED" in text:  # It holds only tables, and includes the pages.
            return ParsedAtlas([])
        source.fail("names no image")
    rows = re.findall(rf"\{{{_STRING}, ([-0-9, ]+)\}}", text)
    frames = [_frame(_unescape(name), source._replace(value=row)) for name, row in rows]
    if meshes := list(_meshes(source, text)):
        if len(meshes) != len(frames):
            source.fail("does not have a row of meshes for each frame")
        frames = [frame._replace(mesh=own) for frame, own in zip(frames, meshes, strict=True)]
    return ParsedAtlas([page_of(source, _unescape(image[1]), frames)])


def _frame(name: str, row: Field) -> ParsedFrame:
    """The rectangle is as it lies on the page, and the offset counts from the bottom."""
    x, y, width, height, full_width, full_height, left, bottom, index, rotated = row.integers(10)
    width, height = (height, width) if rotated else (width, height)
    box = Rect(left, full_height - bottom - height, width, height)
    rotation = 90 if rotated else 0
    return ParsedFrame(indexed(name, index), row, (x, y), rotation, box, (full_width, full_height))


def _meshes(source: Field, text: str) -> Iterator[list[Triangle]]:
    """Each frame has a line of `_meshes` and, if it has a mesh, one of each of the other arrays."""

    def lines(array: str) -> list[str]:
        body = re.search(rf"(?ms)^PACKRAT_UNUSED [\w ]+_\d+_{array}\[\] = \{{(.*?)^\}};", text)
        return body[1].strip().splitlines() if body else []

    shapes = zip(lines("vertices"), lines("triangles"), strict=False)
    for row in lines("meshes"):
        own = next(shapes, ("", "")) if "&" in row else ("", "")
        vertices, indices = (source._replace(value=line).listed() for line in own)
        yield mesh([n for place, n in enumerate(vertices) if place % 4 >= 2], indices, source)


def _unescape(literal: str) -> str:
    def byte(escape: re.Match[bytes]) -> bytes:
        return bytes([int(escape[1], 8)]) if escape[1] else escape[2]

    data = re.sub(rb"\\(?:([0-3][0-7]{2})|(.))", byte, literal.encode())
    return data.decode(errors="replace")
