"""The Lua modules that Packrat writes."""

import re

from packrat_tasks.descriptors.fields import Field
from packrat_tasks.descriptors.records import ParsedAtlas, ParsedFrame, fractions, page_of
from packrat_tasks.model.geometry import Rect

_IMAGE = re.compile(r'^  \{image = "(.*?)"', re.MULTILINE)
_FRAME = re.compile(r'^  frames\["([^"]*)"\] = \{(.*?)(?:, nine_slice = \{(.*)\})?\}', re.MULTILINE)
_FIELD = re.compile(r"(\w+) = ([^,]+)")


def read(source: Field, text: str) -> ParsedAtlas:
    pages = [page_of(source, _unescape(image), []) for image in _IMAGE.findall(text)]
    for name, *tables in _FRAME.findall(text):
        record, nine_slice = (source.with_table(_FIELD.findall(table)) for table in tables)
        page = record.require("page")
        if not 0 < page.integer() <= len(pages):
            page.wrong_type("the number of a page")
        pages[page.integer() - 1].frames.append(_frame(_unescape(name), record, nine_slice))
    return ParsedAtlas(pages)


def _frame(name: str, record: Field, nine_slice: Field) -> ParsedFrame:
    """The rectangle is as it lies on the page."""
    rotated = record.is_set("rotated")
    box = Rect(*record.pair("left", "top"), *record.pair("width", "height")).turned(rotated)
    size = record.pair("original_width", "original_height")
    pivot = borders = None
    if across := record.get("pivot_x"):
        pivot = fractions(across.number(), record.require("pivot_y").number(), size)
    if nine_slice.value:
        borders = (*nine_slice.pair("left", "top"), *nine_slice.pair("right", "bottom"))
    rotation = 90 if rotated else 0
    return ParsedFrame(name, record, record.pair("x", "y"), rotation, box, size, pivot, borders)


def _unescape(literal: str) -> str:
    return re.sub(r"\\(\d{3})", lambda escape: chr(int(escape[1])), literal)
