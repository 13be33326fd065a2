"""The Lua modules that Packrat writes."""

import re

from packrat_tasks.descriptors.fields import Field
from packrat_tasks.descriptors.records import ParsedAtlas, ParsedFrame, fractions, mesh, page_of
from packrat_tasks.model.geometry import Rect

_IMAGE = re.compile(r'^  \{image = "(.*?)"', re.MULTILINE)
_FRAME = re.compile(r'^  frames\["([^"]*)"\] = \{(.*)\}', re.MULTILINE)
_FIELD = re.compile(r"(\w+) = (?:\{([^}]*)\}|([^,]+))")  # an inner table's text, or a value


def read(source: Field, text: str) -> ParsedAtlas:
    pages = [page_of(source, _unescape(image), []) for image in _IMAGE.findall(text)]
    for name, body in _FRAME.findall(text):
        record = _table(source, body)
        page = record.require("page")
        if not 0 < page.integer() <= len(pages):
            page.wrong_type("the number of a page")
        pages[page.integer() - 1].frames.append(_frame(_unescape(name), record))
    return ParsedAtlas(pages)


def _table(source: Field, body: str) -> Field:
    return source.with_table((key, inner or value) for key, inner, value in _FIELD.findall(body))


def _frame(name: str, record: Field) -> ParsedFrame:
    """The rectangle is as it lies on the page."""
    rotated = record.is_set("rotated")
    box = Rect(*record.pair("left", "top"), *record.pair("width", "height")).turned(rotated)
    size = record.pair("original_width", "original_height")
    pivot = borders = None
    if across := record.get("pivot_x"):
        pivot = fractions(across.number(), record.require("pivot_y").number(), size)
    if sides := record.get("nine_slice"):
        nine_slice = _table(sides, sides.text())
        borders = (*nine_slice.pair("left", "top"), *nine_slice.pair("right", "bottom"))
    rotation = 90 if rotated else 0
    frame = ParsedFrame(name, record, record.pair("x", "y"), rotation, box, size, pivot, borders)
    if triangles := record.get("triangles"):
        corners = record.require("verticesUV").listed()
        return frame._replace(mesh=mesh(corners, triangles.listed(), triangles, first=1))
    return frame


def _unescape(literal: str) -> str:
    return re.sub(r"\\(\d{3})", lambda escape: chr(int(escape[1])), literal)
