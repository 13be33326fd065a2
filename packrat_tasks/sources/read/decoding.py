"""From a file's bytes to the description of each part and its trimmed pictures."""

from collections.abc import Iterable, Iterator
from math import prod
from typing import Any, NamedTuple

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.base.memory import reuse_large_blocks
from packrat_tasks.base.raster import Pixels
from packrat_tasks.model.art import SourceInfo, TrimmedFrame
from packrat_tasks.model.geometry import Rect, scaled
from packrat_tasks.model.limits import MAX_ASEPRITE_SPLIT_FRAMES
from packrat_tasks.model.tags import Markup, Names, NinePatch, Selection, Slice, SliceKey, Tag
from packrat_tasks.sources.decode.aseprite.cursor import SELECT_LESS
from packrat_tasks.sources.decode.images.checks import check_limit, excess_of_pixels, out_of_memory
from packrat_tasks.sources.decode.images.pixels import Size, TimedImage
from packrat_tasks.sources.decode.nine_patch import without_markers
from packrat_tasks.sources.decode.parts import Part
from packrat_tasks.sources.decode.types import type_of
from packrat_tasks.sources.frames.scaled_slices import scaled_parts
from packrat_tasks.sources.frames.slices import centre_of, inside_borders, keys_in_force
from packrat_tasks.sources.read.cell_markup import markup_of_cells
from packrat_tasks.sources.read.grid import cells
from packrat_tasks.sources.read.page_fit import Room
from packrat_tasks.sources.read.trimming import Trimming, cut_out


class Decoded(NamedTuple):
    infos: list[SourceInfo]  # several if layers were split
    pictures: dict[str, Pixels]
    type: str  # the name of its row in `SOURCE_TYPES`


def decode(data: bytes, how: Trimming, selection: Selection, room: Room) -> Decoded:
    """Raises BadArtError, also for a sprite too large for `room`, which changes no result."""
    reuse_large_blocks()
    source_type = type_of(data)
    parts = source_type.decode(data, selection)
    _check_enlarged(how, room.factor, *parts[0].size, sum(part.frame_count for part in parts))
    # A split layer may have rules of its own, and so other room, once its name is known.
    own_room = room if room.holds_for_layers or not any(part.name for part in parts) else None
    is_nine_patch = how.marked and source_type.name == "PNG"
    infos: list[SourceInfo] = []
    pictures: dict[str, Pixels] = {}
    try:
        for part in parts:
            if is_nine_patch:
                info = _read_nine_patch(part, how, room, pictures)
            else:
                info = _read_part(part, len(parts), how, own_room, pictures)
            count = len(parts) * len(info.cuts)
            check_limit(count, MAX_ASEPRITE_SPLIT_FRAMES, "frames once split", SELECT_LESS)
            infos.append(info._replace(names=None) if infos else info)
    except MemoryError:
        raise out_of_memory() from None
    return Decoded(infos, pictures, source_type.name)


def revive(fields: list[Any]) -> SourceInfo:
    """A `SourceInfo` from its JSON form."""
    width, height, cuts, layer, markup, warnings, patch, names, repeat = fields
    cuts = tuple(TrimmedFrame(Rect(*box), *rest) for box, *rest in cuts)
    markup = markup and _revive_markup(*markup)
    patch = patch and NinePatch(*((x and tuple(x), y and tuple(y)) for x, y in patch))
    names = names and Names(*map(tuple, names))
    return SourceInfo(width, height, cuts, layer, markup, (*warnings,), patch, names, repeat)


def _read_nine_patch(
    part: Part, how: Trimming, room: Room, pictures: dict[str, Pixels]
) -> SourceInfo:
    _check_untrimmed(None, room, *(max(1, side - 2) for side in part.size))
    frame, patch = without_markers(part.frames)
    how = how._replace(trim=False, grid=None)
    size, cuts = _cut_frames([frame], how, room, pictures, patch=patch)
    return SourceInfo(*size, cuts, patch=patch)


def _read_part(
    part: Part, part_count: int, how: Trimming, room: Room | None, pictures: dict[str, Pixels]
) -> SourceInfo:
    markup = part.markup
    if markup and how.grid:
        markup = markup_of_cells(markup, part.size, how.grid, part_count)
    if markup and markup.has_nine_slice:  # Engines draw a trimmed one wrongly.
        how = how._replace(trim=False)
    if room and (not how.trim or (part.opaque and how.threshold < 255)):
        _check_untrimmed(how.grid, room, *part.size)
    size, cuts = _cut_frames(part.frames, how, room, pictures, markup)
    repeat = part.repeat if part.frame_count > 1 else 0
    return SourceInfo(*size, cuts, part.name, markup, part.warnings, None, part.names, repeat)


def _check_enlarged(how: Trimming, factor: float, width: int, height: int, count: int) -> None:
    """Hold a source to the limits at the size that its frames, or its cells, are enlarged to."""
    if factor > 1:
        cell = how.grid or (width, height)
        count = count * width * height // prod(cell)
        width, height = (scaled(side, factor) for side in cell)
        if cause := excess_of_pixels(width, height, count):
            fix = "Lower `scales`, or raise `source_scale`"
            raise BadArtError(f"enlarged {factor:g} times, it {cause}", fix)


def _check_untrimmed(grid: tuple[int, int] | None, room: Room, width: int, height: int) -> None:
    """Refuse a canvas too large for a page before decoding it. A wrong grid has its own error."""
    across, down = grid or (width, height)
    if not (width % across or height % down):
        room.check(scaled(across, room.factor), scaled(down, room.factor))


def _cut_frames(
    frames: Iterable[TimedImage],
    how: Trimming,
    room: Room | None,
    pictures: dict[str, Pixels],
    markup: Markup | None = None,
    patch: NinePatch | None = None,
) -> tuple[Size, tuple[TrimmedFrame, ...]]:
    """Split, scale and trim frames into `pictures`. Also returns their size before scaling."""
    size = (0, 0)

    def regions(number: int) -> list[tuple[Rect, Rect]]:
        canvas = SourceInfo(*size, (), markup=markup)
        centre = patch.centre(*size) if patch else centre_of(canvas, number)
        centre = inside_borders(how.borders, size) if how.borders else centre
        return scaled_parts(size, centre, keys_in_force(canvas, number), how.factor)

    def scaled_frames() -> Iterator[TimedImage]:
        nonlocal size
        for number, (frame, duration) in enumerate(cells(frames, how.grid) if how.grid else frames):
            size = frame.size
            if how.must_be_opaque and frame.tobytes("raw", "A").strip(b"\xff"):
                fix = 'Use image = "webp", or move the file to an atlas of another `image`'
                raise BadArtError("it has transparency, which JPEG cannot hold", fix)
            if how.factor != 1:
                from packrat_tasks.sources.read.scaling import resized  # It needs NumPy.

                way, hidden = how.scale_filter, how.keep_hidden_colour
                frame = resized(frame, how.factor, way, regions(number), keep_hidden_colour=hidden)
            yield frame, duration

    def check(width: int, height: int) -> None:
        if room and room.factor == how.factor:
            room.check(width, height)

    cuts = []
    for cut, pixels in cut_out(scaled_frames(), how, check):
        cuts.append(cut)
        pictures[cut.picture] = pixels
    return size, tuple(cuts)


def _revive_markup(tags: list[Any], slices: list[Any], layers: list[Any]) -> Markup:
    def key(frame: int, bounds: Any, center: Any, pivot: Any) -> SliceKey:
        return SliceKey(frame, Rect(*bounds), center and Rect(*center), pivot and tuple(pivot))

    return Markup(
        tuple(Tag(*tag) for tag in tags),
        tuple(Slice(name, tuple(key(*k) for k in keys), user) for name, keys, user in slices),
        tuple(layers),
    )
