"""The `.tpinfo` of Defold's TexturePacker extension, which is protobuf text."""

import codecs
import re

from packrat_tasks.descriptors.fields import Field, Table
from packrat_tasks.descriptors.records import (
    ParsedAtlas,
    ParsedFrame,
    ParsedPage,
    Point,
    Triangle,
    fractions,
    mesh,
)
from packrat_tasks.model.geometry import Rect

SIGNATURE = re.compile(r"^pages[ \t]*:?[ \t]*\{", re.MULTILINE)

_REPEATED = ("pages", "sprites", "vertices", "indices")
_GAP = re.compile(r"(?:[\s,;]|#.*)*+")
_ITEM = re.compile(
    r"""\} | (?P<key>\w++) \s*+ :?+ \s*+
    (?: (?P<opens>\{) | "(?P<text>(?:[^"\\\n]|\\.)*+)" | \[(?P<list>[^]]*+)\] | (?P<word>[-+.\w]+) )
    """,
    re.VERBOSE,
)
_ESCAPE = re.compile(rb"\\(?:[0-3][0-7]{2}|[0-7]{1,2}|x[0-9a-fA-F]{2}|[abfnrtv\\'\"])")


def read(source: Field, text: str) -> ParsedAtlas:
    pages = []
    for page in _parse(source, text).items("pages"):
        size, frames = page.require("size"), list(map(_frame, page.items("sprites")))
        stated = size, size.pair("width", "height")
        pages.append(ParsedPage(page, [page.require("name")], stated, frames))
    return ParsedAtlas(pages)


def _parse(source: Field, text: str) -> Field:
    tables, at = [Table()], 0
    while (gap := _GAP.match(text, at)) and gap.end() < len(text):
        item = _ITEM.match(text, gap.end())
        if not item or not (item["key"] or tables[1:]):
            line = text.count("\n", 0, gap.end()) + 1
            source.fail(f"is not valid protobuf text at line {line}")
        at, key = item.end(), item["key"]
        if not key:
            tables.pop()
            continue
        value = _value(item)
        if key in _REPEATED and isinstance(known := tables[-1].setdefault(key, []), list):
            known += value if isinstance(value, list) else [value]
        else:
            tables[-1][key] = value
        if isinstance(value, Table):
            tables.append(value)
    if tables[1:]:
        source.fail("ends before its last `}`")
    return source._replace(value=tables[0])


def _value(item: re.Match[str]) -> object:
    if item["opens"]:
        return Table()
    if item["list"] is not None:
        return item["list"].replace(",", " ").split()
    if item["text"] is None:
        return item["word"]
    data = _ESCAPE.sub(  # An escape stands for one byte of UTF-8.
        lambda found: codecs.decode(found[0], "unicode_escape").encode("latin-1"),
        item["text"].encode(errors="replace"),
    )
    return data.decode(errors="replace")


def _frame(record: Field) -> ParsedFrame:
    """As in the extension, a sprite with no pivot has it in its centre."""
    place, rotated = record.require("frame_rect"), record.is_set("rotated")
    box = Rect(*record.require("corner_offset").pair("x", "y"), *place.pair("width", "height"))
    size, pivot = record.require("untrimmed_size").pair("width", "height"), record.get("pivot")
    frame = ParsedFrame(
        record.require("name").text(),
        place,
        place.pair("x", "y"),
        90 if rotated else 0,
        box.turned(rotated),
        size,
        fractions(*pivot.point(), size) if pivot else (0.5, 0.5),
    )
    return frame._replace(mesh=_mesh(record, frame))


def _mesh(record: Field, frame: ParsedFrame) -> list[Triangle]:
    """A sprite with no mesh is written as its box's four corners."""
    numbers = [corner.require(key) for corner in record.items("vertices") for key in "xy"]
    triangles = mesh(numbers, record.items("indices"), record.get("indices") or record)
    (left, top, right, bottom), (x, y) = frame.box.edges, frame.position
    used = {corner for triangle in triangles for corner in triangle}
    if used == {(left, top), (right, top), (left, bottom), (right, bottom)}:
        return []

    def on_page(corner: Point) -> Point:
        if frame.rotation:
            return x + bottom - corner[1], y + corner[0] - left
        return x + corner[0] - left, y + corner[1] - top

    return [(on_page(a), on_page(b), on_page(c)) for a, b, c in triangles]
