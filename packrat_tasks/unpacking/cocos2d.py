"""The property lists of cocos2d, in formats 0 to 3. A frame's keys show which it is in."""

from packrat_tasks.geometry import Rect
from packrat_tasks.limits import MAX_DESCRIPTOR_FRAMES, MAX_DESCRIPTOR_TRIANGLES
from packrat_tasks.unpacking.fields import Field
from packrat_tasks.unpacking.records import Atlas, Frame, Page, Pair, mesh


def read(root: Field) -> Atlas:
    frames: list[Frame] = []
    count = 0
    for name, record in root.need("frames").entries():
        frame = _oldest(name, record) if record.get("width") else _frame(name, record)
        if triangles := record.get("triangles"):
            corners = record.need("verticesUV").words()
            frame = frame._replace(mesh=mesh(corners, triangles.words(), triangles))
            count += len(frame.mesh)
        frames += [frame, *(frame._replace(name=a.text()) for a in record.items("aliases"))]
        # Not left until the end, as a binary list can share its aliases among all frames.
        root.check_count("frames or more", len(frames), MAX_DESCRIPTOR_FRAMES)
        root.check_count("triangles or more", count, MAX_DESCRIPTOR_TRIANGLES)
    metadata = root.part("metadata")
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
    size = record.need(original).whole_pair()
    left, top = _corner((width, height), size, *record.need(offset).split(2))
    if exact := record.get("sourceColorRect"):
        # Some tools drop the half from an offset. Others leave this at 0, 0: cocos2d ignores it.
        stated_left, stated_top, _, _ = (part.number() for part in exact.split(4))
        if abs(stated_left - left) < 1 and abs(stated_top - top) < 1:
            left, top = stated_left, stated_top
    box = Rect(round(left), round(top), width, height)
    pivot = None
    if anchor := record.get("anchor"):
        across, up = anchor.split(2)
        pivot = across.number(), 1 - up.number()
    return Frame(name, place, (x, y), 90 if record.says(rotated) else 0, box, size, pivot)


def _oldest(name: str, record: Field) -> Frame:
    width, height = record.pair("originalWidth", "originalHeight")
    size = abs(width), abs(height)  # as cocos2d takes them
    kept = record.pair("width", "height")
    left, top = _corner(kept, size, record.need("offsetX"), record.need("offsetY"))
    return Frame(name, record, record.pair("x", "y"), 0, Rect(round(left), round(top), *kept), size)


def _corner(kept: Pair, size: Pair, across: Field, up: Field) -> tuple[float, float]:
    """Of the kept box. The offset is from centre to centre, with y up."""
    return (size[0] - kept[0]) / 2 + across.number(), (size[1] - kept[1]) / 2 - up.number()
