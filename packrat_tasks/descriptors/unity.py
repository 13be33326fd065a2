"""The `.tpsheet` of Unity's TexturePacker Importer.

It has no untrimmed size, so each frame is only its box, and its pivot counts within that.
"""

import re
from urllib.parse import unquote

from packrat_tasks.descriptors.fields import Field, Table
from packrat_tasks.descriptors.records import (
    ParsedAtlas,
    ParsedFrame,
    ParsedPage,
    Point,
    Triangle,
    mesh,
)
from packrat_tasks.model.geometry import Rect

SIGNATURE = re.compile(r"^:format=[0-9]+\s*$", re.MULTILINE)

_FIRST_WITH_BORDERS = 40300
_ESCAPE = re.compile("%(23|25|3A|3B)")


def read(source: Field, text: str) -> ParsedAtlas:
    lines = re.split(r"\r\n|\r|\n", text)
    pairs = (line[1:].partition("=")[::2] for line in lines if line.startswith(":"))
    head = source._replace(value=Table(pairs))
    size = head.require("size")
    width, height = size._replace(value=size.text().replace("x", ",")).integer_pair()
    frames = [
        _frame(Field(source.file, f"line {number}", line), head, height)
        for number, line in enumerate(lines, 1)
        if line.strip() and not line.startswith(("#", ":"))
    ]
    alpha = head.get("alphahandling")
    premultiplied = alpha.text() == "PremultiplyAlpha" if alpha else None
    page = ParsedPage(
        source, head.get_all("texture"), (size, (width, height)), frames, premultiplied
    )
    fix = "Name it as `texture`, and unpack again into another folder"
    return ParsedAtlas(
        [page], [f.problem("is not unpacked", fix) for f in head.get_all("normalmap")]
    )


def _frame(line: Field, head: Field, page_height: int) -> ParsedFrame:
    name, *words = line.text().split(";")
    numbers = line._replace(value=words).items()
    if len(numbers) < 6:
        line.fail("lacks its rectangle or its pivot")
    x, up, width, height = (field.integer() for field in numbers[:4])
    pivot = numbers[4].number(), 1 - numbers[5].number()
    rest, borders = numbers[6:], None
    if rest and head.require("format").integer() >= _FIRST_WITH_BORDERS:
        if len(rest) < 4:
            line.fail("lacks some of its four borders")
        (left, right, top, bottom), rest = (field.integer() for field in rest[:4]), rest[4:]
        if (left or right or top or bottom) and _is_enabled(head, "borders"):
            borders = left, top, right, bottom
    return ParsedFrame(
        _ESCAPE.sub(lambda found: unquote(found[0]), name).replace("/", "-"),
        line,
        (x, page_height - up - height),
        0,
        Rect(0, 0, width, height),
        (width, height),
        pivot if _is_enabled(head, "pivotpoints") else None,
        borders,
        mesh=_mesh(line, rest, x, page_height - up) if rest else (),
    )


def _is_enabled(head: Field, key: str) -> bool:
    return all(field.text().strip() != "disabled" for field in head.get_all(key))


def _mesh(line: Field, numbers: list[Field], left: int, bottom: int) -> list[Triangle]:
    """The corners and then the triangles, each after their count."""
    end = 1 + 2 * numbers[0].integer()
    if not 0 < end < len(numbers) or len(numbers) != end + 1 + 3 * numbers[end].integer():
        line.fail("does not hold as many corners and triangles as it counts")

    def on_page(corner: Point) -> Point:
        return left + corner[0], bottom - corner[1]

    triangles = mesh(numbers[1:end], numbers[end + 1 :], line)
    return [(on_page(a), on_page(b), on_page(c)) for a, b, c in triangles]
