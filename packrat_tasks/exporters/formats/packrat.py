"""Packrat's own JSON: all that is known of an atlas, as `atlas.schema.json` describes it.

Everything is a list of records, so any name can be held, twice if need be, and a record can gain
keys. `_VERSION` rises only if a reader that ignores unknown keys would draw something wrong.
"""

from packrat_tasks.exporters.base import Descriptors, Exporter, link
from packrat_tasks.exporters.formats.json_text import block, encode, fields, point
from packrat_tasks.exporters.measures import borders, frames_of, pivot_in_pixels
from packrat_tasks.exporters.meshes import mesh_lists
from packrat_tasks.exporters.slices import FrameSlice, slices_by_cel
from packrat_tasks.model.art import STILL, Animation, Sheet
from packrat_tasks.model.atlas import PackedAtlas, Page, Sprite
from packrat_tasks.model.settings import FormatChoice
from packrat_tasks.model.tags import NinePatch, Tag
from packrat_tasks.outputs.paths import EditionPaths, OutputPath

_VERSION = 1
_SIDES = ("left", "top", "right", "bottom")

Record = dict[str, object]


def export(atlas: PackedAtlas, choice: FormatChoice, paths: EditionPaths) -> Descriptors:
    path, slices = paths.descriptor(choice.suffix), slices_by_cel(atlas)
    head = fields(
        format="packrat",
        version=_VERSION,
        name=atlas.name,
        scale=atlas.scale,
        premultiplied=atlas.premultiplied,
    )
    lists: dict[str, list[Record]] = {
        "pages": [_page(path, page) for page in atlas.pages],
        "frames": [_frame(sprite, slices[sprite.frame.cel]) for sprite in atlas.sprites],
        "animations": [_animation(atlas, animation) for animation in atlas.animations],
        "sheets": [_sheet(atlas, sheet) for sheet in atlas.sheets],
    }
    body = (block(f'"{key}": [', map(encode, records), "]", 1) for key, records in lists.items())
    yield path, block("{", [*head, *body], "}\n")


def _page(path: OutputPath, page: Page) -> Record:
    record: Record = {"image": link(path, page.image), "width": page.width, "height": page.height}
    if page.maps:
        record["maps"] = [{"name": name, "image": link(path, image)} for name, image in page.maps]
    return record


def _frame(sprite: Sprite, slices: list[FrameSlice]) -> Record:
    frame = sprite.frame
    record: Record = {
        "name": frame.full_name,
        "page": sprite.page,
        "rect": sprite.covered._asdict(),
        "rotated": sprite.turned,
        "offset": point(frame.box[:2]),
        "size": {"width": frame.width, "height": frame.height},
        "duration": frame.duration,
    }
    if frame.number != STILL:
        record |= {"base_name": frame.name, "index": frame.number}
    if frame.pivot:
        record["pivot"] = point(pivot_in_pixels(frame))
    if frame.centre:
        record["nine_slice"] = dict(zip(_SIDES, borders(frame), strict=True))
    if frame.patch and any(frame.patch.content):
        record["content"] = _content(frame.patch)
    if slices:
        record["slices"] = [_slice(item) for item in slices]
    return {**record, **mesh_lists(sprite)}


def _content(patch: NinePatch) -> Record:
    """An axis with no content line takes the line that stretches, as on Android."""
    lines = zip(patch.content, patch.stretch, strict=True)
    (left, right), (top, bottom) = (content or stretch or (0, 0) for content, stretch in lines)
    return dict(zip(_SIDES, (left, top, right, bottom), strict=True))


def _slice(item: FrameSlice) -> Record:
    record: Record = {"name": item.name, **item.bounds._asdict()}
    if item.pivot:
        record["pivot"] = point(item.pivot)
    if item.centre:
        record["center"] = item.centre._asdict()
    return record | item.user


def _animation(atlas: PackedAtlas, animation: Animation) -> Record:
    frames = frames_of(atlas, animation)
    return {
        "name": animation.name,
        "frames": [frame.full_name for frame in frames],
        "duration": sum(frame.duration for frame in frames),
        "repeat": animation.repeat,
        **({"durations": animation.durations} if animation.durations else {}),
    }


def _sheet(atlas: PackedAtlas, sheet: Sheet) -> Record:
    return {
        "name": sheet.name,
        "frames": [atlas.sprites[position].frame.full_name for position in sheet.frames],
        "tags": [_tag(tag) for tag in sheet.markup.tags] if sheet.markup else [],
        "layers": sheet.markup.layers if sheet.markup else [],
    }


def _tag(tag: Tag) -> Record:
    span = {"name": tag.name, "from": tag.first, "to": tag.last}
    return {**span, "direction": tag.direction, "repeat": tag.repeat, **tag.user}


EXPORTER = Exporter(".packrat.json", export)
