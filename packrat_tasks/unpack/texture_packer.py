"""TexturePacker's JSON Array and Hash, with the dialects of Phaser, Pixi and Aseprite."""

from collections.abc import Iterator

from packrat_tasks.base.errors import Problem
from packrat_tasks.model.geometry import Rect
from packrat_tasks.unpack import aseprite
from packrat_tasks.unpack.fields import Field
from packrat_tasks.unpack.records import (
    Atlas,
    Borders,
    Frame,
    Page,
    Pair,
    Triangle,
    mesh,
    scale_warnings,
)


def read(root: Field) -> Atlas:
    _refuse_companions(root)
    meta = root.part("meta")
    # A Phaser multiatlas has for each page what the others have once.
    tables = [(texture, texture) for texture in root.items("textures")] or [(root, meta)]
    by_aseprite = any("aseprite" in app.text().lower() for app in meta.present("app"))
    # Aseprite never premultiplies, but Packrat's own sheets, which give this version, may.
    from_editor = by_aseprite and [field.value for field in meta.present("version")] != ["1.3"]
    pages: list[Page] = []
    warnings: list[Problem] = []
    for table, facts in tables:
        records = _records(table.need("frames"))
        frames = [_frame(name, record, by_aseprite) for name, record in records]
        if by_aseprite:
            is_grid = any(_is_cell(r, frame) for (_, r), frame in zip(records, frames, strict=True))
            frames = aseprite.amended(frames, meta, sliced=not is_grid)
        size = facts.get("size")
        premultiplied = facts.stated("premultiplyAlpha", "premultipliedAlpha")
        pages.append(
            Page(
                table,
                facts.present("image"),
                (size, (size.floor("w"), size.floor("h"))) if size else None,
                frames,
                False if from_editor else premultiplied,
            )
        )
        warnings += _losses(facts)
    for field in (*root.present("animations"), *meta.present("frameTags", "slices")):
        if field.value:
            warnings.append(_markup_warning(field))
    return Atlas(pages, warnings, meta.items("related_multi_packs"))


def _refuse_companions(root: Field) -> None:
    """JSON files that lie beside a descriptor, and are easily taken for it."""
    if root.present("frames", "textures"):
        return
    if root.get("atlas") and root.get("files"):
        fix = "Name one of the descriptors among its `files`"
        root.refuse("is Packrat's manifest, which holds no frames", fix)
    if root.get("anims"):
        root.refuse("holds only Phaser's animations", "Name the JSON file that lists the frames")


def _records(frames: Field) -> list[tuple[str, Field]]:
    if not isinstance(frames.value, list):
        return list(frames.entries())
    return [(_name(record, number), record) for number, record in enumerate(frames.items())]


def _name(record: Field, number: int) -> str:
    """Phaser takes a number for a name, and Pixi knows the frames of a list by position."""
    if not (name := record.get("filename")):
        return str(number)
    return str(name.value) if type(name.value) is int else name.text()


def _frame(name: str, record: Field, by_aseprite: bool) -> Frame:
    """Tools disagree on the size in `spriteSourceSize`, and engines do not draw by it."""
    place, rotated = record.need("frame"), record.says("rotated")
    x, y, width, height = place.rect()
    kept, original = record.part("spriteSourceSize"), record.part("sourceSize")
    left, top, kept_width, kept_height = map(kept.floor, "xywh")
    if rotated and (kept_width, kept_height) == (height, width):  # given as it lies
        width, height = height, width
    elif by_aseprite and kept_width and width - kept_width == height - kept_height > 0:
        inset = (width - kept_width) // 2  # "inner padding"
        x, y, width, height = x + inset, y + inset, kept_width, kept_height
    size = original.floor("w") or max(left, 0) + width, original.floor("h") or max(top, 0) + height
    trimmed = record.stated("trimmed")
    # Aseprite's Split Grid gives each cell its place on the canvas as an offset.
    if trimmed is False or (size == (width, height) and (by_aseprite or not trimmed)):
        left, top, size = 0, 0, (width, height)
    duration = record.get("duration")
    pivot = record.get("anchor") or record.get("pivot")
    return Frame(
        name,
        place,
        (x, y),
        90 if rotated else 0,
        Rect(left, top, width, height),
        size,
        (pivot.need("x").number(), pivot.need("y").number()) if pivot else None,
        _borders(record, size),
        round(duration.number()) if duration else None,
        _mesh(record),
    )


def _is_cell(record: Field, frame: Frame) -> bool:
    """Whether it had an offset that is no trim."""
    return tuple(map(record.part("spriteSourceSize").floor, "xy")) != frame.box[:2]


def _mesh(record: Field) -> list[Triangle]:
    if not (triangles := record.get("triangles")):
        return []
    corners = [number for corner in record.need("verticesUV").items() for number in corner.items()]
    return mesh(
        corners, [index for three in triangles.items() for index in three.items()], triangles
    )


def _borders(record: Field, size: Pair) -> Borders | None:
    if borders := record.get("borders"):
        return (*borders.pair("left", "top"), *borders.pair("right", "bottom"))
    centre = record.get("scale9Borders")
    return centre.rect().margins(*size) if centre else None


def _losses(facts: Field) -> Iterator[Problem]:
    yield from scale_warnings(facts)
    if normals := facts.get("normalMap"):
        yield normals.problem("is not unpacked", "Name it as `image`, and unpack again elsewhere")


def _markup_warning(field: Field) -> Problem:
    if field.path == "meta.slices":
        return field.problem(
            "gives only pivots and nine-slices", "Keep the descriptor for the rest"
        )
    cause = "lists animations, which loose files do not hold"
    return field.problem(cause, "Name each one's files as a numbered run: walk_1, walk_2")
