"""The property lists of cocos2d, in formats 0 to 3. A frame's keys show which it is in."""

from packrat_tasks.descriptors.fields import Field
from packrat_tasks.descriptors.records import Pair, ParsedAtlas, ParsedFrame, ParsedPage, mesh
from packrat_tasks.descriptors.syntax import parse_plist
from packrat_tasks.model.geometry import Rect


def read(source: Field, content: str | bytes) -> ParsedAtlas:
    root = parse_plist(source, content)
    frames: list[ParsedFrame] = []
    metadata = root.table("metadata")
    can_rotate = all(field.integer() != 1 for field in metadata.get_all("format"))
    for name, record in root.require("frames").entries():
        frame = _format_0_frame(name, record) if record.get("width") else _frame(name, record)
        frame = frame if can_rotate else frame._replace(rotation=0)
        if triangles := record.get("triangles"):
            corners = record.require("verticesUV").words()
            frame = frame._replace(mesh=mesh(corners, triangles.words(), triangles))
        frames += [frame, *(frame._replace(name=a.text()) for a in record.items("aliases"))]
    size = metadata.get("size")
    page = ParsedPage(
        root,
        metadata.get_all("realTextureFileName", "textureFileName"),
        (size, size.integer_pair()) if size else None,
        frames,
        metadata.optional_flag("premultiplyAlpha"),
    )
    return ParsedAtlas([page])


def _frame(name: str, record: Field) -> ParsedFrame:
    if place := record.get("frame"):
        original, offset, rotated = "sourceSize", "offset", "rotated"
    else:
        place = record.require("textureRect")
        original, offset, rotated = "spriteSourceSize", "spriteOffset", "textureRotated"
    x, y, width, height = place.integers(4)
    if kept := record.get("spriteSize"):  # cocos2d takes only the corner from `textureRect`.
        width, height = kept.integer_pair()
    stated, shift = record.get(original), record.get(offset)
    size = _original_size(stated.integer_pair() if stated else (0, 0), (width, height))
    across, up = (part.number() for part in shift.split(2)) if shift else (0, 0)
    left, top = _trim_offset((width, height), size, across, up)
    if (exact := record.get("sourceColorRect")) and exact.text().count(",") == 3:
        # This restores the half pixel that some tools drop from an offset. Other tools write
        # nonsense here, since cocos2d ignores it, so it is used only if it nearly agrees.
        stated_left, stated_top, _, _ = (part.number() for part in exact.split(4))
        if abs(stated_left - left) < 1 and abs(stated_top - top) < 1:
            left, top = stated_left, stated_top
    box = Rect(round(left), round(top), width, height)
    pivot = None
    if anchor := record.get("anchor"):
        across, up = (part.number() for part in anchor.split(2))
        pivot = across, 1 - up
    return ParsedFrame(name, place, (x, y), 90 if record.is_set(rotated) else 0, box, size, pivot)


def _format_0_frame(name: str, record: Field) -> ParsedFrame:
    kept = record.pair("width", "height")
    stated = abs(record.floor("originalWidth")), abs(record.floor("originalHeight"))
    size = _original_size(stated, kept)
    across, up = (f.number() if (f := record.get(key)) else 0 for key in ("offsetX", "offsetY"))
    left, top = _trim_offset(kept, size, across, up)
    return ParsedFrame(
        name, record, record.pair("x", "y"), 0, Rect(round(left), round(top), *kept), size
    )


def _original_size(stated: Pair, kept: Pair) -> Pair:
    return stated if all(stated) else kept


def _trim_offset(kept: Pair, size: Pair, across: float, up: float) -> tuple[float, float]:
    """The trimmed box's top left. cocos2d gives its offset from centre to centre, with y up."""
    return (size[0] - kept[0]) / 2 + across, (size[1] - kept[1]) / 2 - up
