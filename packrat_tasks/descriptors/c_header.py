"""The C headers that Packrat writes."""

import re

from packrat_tasks.descriptors.fields import Field
from packrat_tasks.descriptors.records import ParsedAtlas, ParsedFrame, page_of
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
    return ParsedAtlas([page_of(source, _unescape(image[1]), frames)])


def _frame(name: str, row: Field) -> ParsedFrame:
    """The rectangle is as it lies on the page, and the offset counts from the bottom."""
    x, y, width, height, full_width, full_height, left, bottom, index, rotated = row.integers(10)
    width, height = (height, width) if rotated else (width, height)
    box = Rect(left, full_height - bottom - height, width, height)
    rotation = 90 if rotated else 0
    return ParsedFrame(indexed(name, index), row, (x, y), rotation, box, (full_width, full_height))


def _unescape(literal: str) -> str:
    def byte(escape: re.Match[bytes]) -> bytes:
        return bytes([int(escape[1], 8)]) if escape[1] else escape[2]

    data = re.sub(rb"\\(?:([0-3][0-7]{2})|(.))", byte, literal.encode())
    return data.decode(errors="replace")
