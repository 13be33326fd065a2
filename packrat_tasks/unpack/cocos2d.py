"""The property lists of cocos2d, in formats 0 to 3. A frame's keys show which it is in."""

from packrat_tasks.model.geometry import Rect
from packrat_tasks.unpack.fields import Field
from packrat_tasks.unpack.records import Atlas, Frame, Page, Pair, mesh


def read(root: Field) -> Atlas:
    frames: list[Frame] = []
    metadata = root.part("metadata")
    can_turn = all(field.whole() != 1 for field in metadata.present("format"))
    for name, record in root.need("frames").entries():
        frame = _oldest(name, record) if record.get("width") else _frame(name, record)
        frame = frame if can_turn else frame._replace(turn=0)
        if triangles := record.get("triangles"):
            corners = record.need("verticesUV").words()
            frame = frame._replace(mesh=mesh(corners, triangles.words(), triangles))
        frames += [frame, *(frame._replace(name=a.text()) for a in record.items("aliases"))]
    size = metadata.get("size")
    page = Page(
        root,
        metadata.present("realTextureFileName", "textureFileName"),
        (size, size.whole_pair()) if size else None,
        frames,
        metadata.stated("premultiplyAlpha"),
    )
    return Atlas([page])


def _frame(name: str, record: Field) -> Frame:
    if place := record.get("frame"):
        original, offset, rotated = "sourceSize", "offset", "rotated"
    else:
        place = record.need("textureRect")
        original, offset, rotated = "spriteSourceSize", "spriteOffset", "textureRotated"
    x, y, width, height = place.wholes(4)
    if kept := record.get("spriteSize"):  # cocos2d takes only the corner from `textureRect`.
        width, height = kept.whole_pair()
    stated, shift = record.get(original), record.get(offset)
    size = _original(stated.whole_pair() if stated else (0, 0), (width, height))
    across, up = (part.number() for part in shift.split(2)) if shift else (0, 0)
    left, top = _corner((width, height), size, across, up)
    if (exact := record.get("sourceColorRect")) and exact.text().count(",") == 3:
        # Some tools drop the half from an offset. Others write anything here: cocos2d ignores it.
        stated_left, stated_top, _, _ = (part.number() for part in exact.split(4))
        if abs(stated_left - left) < 1 and abs(stated_top - top) < 1:
            left, top = stated_left, stated_top
    box = Rect(round(left), round(top), width, height)
    pivot = None
    if anchor := record.get("anchor"):
        across, up = (part.number() for part in anchor.split(2))
        pivot = across, 1 - up
    return Frame(name, place, (x, y), 90 if record.says(rotated) else 0, box, size, pivot)


def _oldest(name: str, record: Field) -> Frame:
    kept = record.pair("width", "height")
    stated = abs(record.floor("originalWidth")), abs(record.floor("originalHeight"))
    size = _original(stated, kept)
    across, up = (f.number() if (f := record.get(key)) else 0 for key in ("offsetX", "offsetY"))
    left, top = _corner(kept, size, across, up)
    return Frame(name, record, record.pair("x", "y"), 0, Rect(round(left), round(top), *kept), size)


def _original(stated: Pair, kept: Pair) -> Pair:
    return stated if all(stated) else kept


def _corner(kept: Pair, size: Pair, across: float, up: float) -> tuple[float, float]:
    """Of the kept box. The offset is from centre to centre, with y up."""
    return (size[0] - kept[0]) / 2 + across, (size[1] - kept[1]) / 2 - up
