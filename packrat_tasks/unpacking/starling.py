"""The XML of Starling and Sparrow."""

from xml.etree.ElementTree import Element

from packrat_tasks.geometry import Rect
from packrat_tasks.unpacking.fields import Field, Table
from packrat_tasks.unpacking.records import Atlas, Frame, Page, fractions


def read(whole: Field, root: Element) -> Atlas:
    page = Field(whole.file, "TextureAtlas", Table(root.items()))
    elements = root.findall("SubTexture")
    records = zip(Field(whole.file, "SubTexture", elements).items(), elements, strict=True)
    frames = [_frame(field._replace(value=Table(element.items()))) for field, element in records]
    return Atlas([Page(page, page.present("imagePath"), None, frames, premultiplied=False)])


def _frame(record: Field) -> Frame:
    """The rectangle is as it lies on the page. The frame is upright, with its offsets negated."""
    turn = 90 if record.says("rotated") else 0
    kept = record.pair("height", "width") if turn else record.pair("width", "height")
    left, top, width, height = (
        field.whole() if (field := record.get(key)) else 0
        for key in ("frameX", "frameY", "frameWidth", "frameHeight")
    )
    box, size = Rect(-left, -top, *kept), (width or kept[0], height or kept[1])
    x, y = (field.number() if (field := record.get(key)) else 0 for key in ("pivotX", "pivotY"))
    pivot = fractions(x, y, size) if record.present("pivotX", "pivotY") else None
    return Frame(record.need("name").text(), record, record.pair("x", "y"), turn, box, size, pivot)
