"""The XML of Starling and Sparrow."""

from string import digits

from packrat_tasks.descriptors.fields import Field, Table
from packrat_tasks.descriptors.records import ParsedAtlas, ParsedFrame, ParsedPage, Point, fractions
from packrat_tasks.descriptors.syntax import parse_xml
from packrat_tasks.model.geometry import Rect


def read(source: Field, text: str) -> ParsedAtlas:
    root = parse_xml(source, text)
    page = Field(source.file, "TextureAtlas", Table(root.items()))
    elements = list(root.iter("SubTexture"))
    fields = zip(Field(source.file, "SubTexture", elements).items(), elements, strict=True)
    records = [field.with_table(element.items()) for field, element in fields]
    # Adobe Animate gives a pivot only to an animation's first frame, and Starling reuses it.
    pivots = {_animation(r): pivot for r in reversed(records) if any(pivot := _pivot(r) or (0, 0))}
    pivots.pop(None, None)
    frames = [
        _frame(record, _pivot(record) or pivots.get(_animation(record))) for record in records
    ]
    return ParsedAtlas(
        [ParsedPage(page, page.get_all("imagePath"), None, frames, premultiplied=False)]
    )


def _frame(record: Field, pivot: Point | None) -> ParsedFrame:
    """The rectangle is as it lies on the page. The frame is upright, with its offsets negated."""
    rotation = 90 if record.is_set("rotated") else 0
    sides = ("w", "h") if record.get("w") and not record.get("width") else ("width", "height")
    width, height = record.pair(*sides)[:: -1 if rotation else 1]
    left, top = -record.floor("frameX"), -record.floor("frameY")
    size = record.floor("frameWidth"), record.floor("frameHeight")
    if min(size) < 1:  # Starling ignores the offsets then.
        left, top, size = 0, 0, (width, height)
    # HaxeFlixel mirrors the whole frame, margins included.
    flips = record.is_set("flipX"), record.is_set("flipY")
    left = size[0] - width - left if flips[0] else left
    top = size[1] - height - top if flips[1] else top
    x, y = (field.integer() if (field := record.get(key)) else 0 for key in "xy")
    return ParsedFrame(
        record.require("name").text(),
        record,
        (x, y),
        rotation,
        Rect(left, top, width, height),
        size,
        fractions(*pivot, size) if pivot else None,
        flips=flips,
    )


def _pivot(record: Field) -> Point | None:
    x, y = (field.number() if (field := record.get(key)) else 0 for key in ("pivotX", "pivotY"))
    return (x, y) if record.get_all("pivotX", "pivotY") else None


def _animation(record: Field) -> str | None:
    """The name without its final number. None if it does not end in one."""
    name = record.require("name").text()
    return stem if (stem := name.rstrip(digits)) != name else None
