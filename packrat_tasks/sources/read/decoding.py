"""From a file's bytes to its readings and pictures, as a pure function."""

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
from packrat_tasks.sources.decode.aseprite import Part, is_aseprite, read_aseprite
from packrat_tasks.sources.decode.aseprite.cursor import SELECT_LESS
from packrat_tasks.sources.decode.images import check_size, decode_image, plays
from packrat_tasks.sources.decode.images.checks import check_limit, excess_of_pixels, out_of_memory
from packrat_tasks.sources.decode.images.pixels import TimedImage
from packrat_tasks.sources.decode.images.sniff import sniff
from packrat_tasks.sources.decode.nine_patch import without_markers
from packrat_tasks.sources.frames.scaled_slices import scaled_parts
from packrat_tasks.sources.frames.slices import centre_of, inside_borders, keys_in_force
from packrat_tasks.sources.read.cell_markup import markup_of_cells
from packrat_tasks.sources.read.grid import cells
from packrat_tasks.sources.read.page_fit import Room
from packrat_tasks.sources.read.trimming import Trimming, cut_out


class Decoded(NamedTuple):
    infos: list[SourceInfo]  # several if layers were split
    pictures: dict[str, Pixels]
    is_aseprite: bool


def decode(data: bytes, how: Trimming, selection: Selection, room: Room) -> Decoded:
    """Raises BadArtError. The room is the largest variant's, and decides only whether it does."""
    reuse_large_blocks()
    pictures: dict[str, Pixels] = {}
    try:
        if is_aseprite(data):
            return Decoded(list(_read_parts(data, how, selection, room, pictures)), pictures, True)
        return Decoded([_read_image(data, how, room, pictures)], pictures, False)
    except MemoryError:
        raise out_of_memory() from None


def revive(fields: list[Any]) -> SourceInfo:
    """A reading from its JSON form."""
    width, height, cuts, layer, markup, warnings, patch, names, repeat = fields
    cuts = tuple(TrimmedFrame(Rect(*box), *rest) for box, *rest in cuts)
    markup = markup and _revive_markup(*markup)
    patch = patch and NinePatch(*((x and tuple(x), y and tuple(y)) for x, y in patch))
    names = names and Names(*map(tuple, names))
    return SourceInfo(width, height, cuts, layer, markup, (*warnings,), patch, names, repeat)


def _read_image(data: bytes, how: Trimming, room: Room, pictures: dict[str, Pixels]) -> SourceInfo:
    marked = how.marked and sniff(data) == "PNG"

    def check(width: int, height: int, frames: int = 1, *, opaque: bool = False) -> None:
        check_size(width, height, frames)
        _check_scaled(how, room.factor, width, height, frames)
        if marked:
            _check_whole(None, room, max(1, width - 2), max(1, height - 2))
        elif not how.trim or (opaque and how.threshold < 255):
            _check_whole(how.grid, room, width, height)

    frames = decode_image(data, check)
    if marked:
        frame, patch = without_markers(frames)
        return _read([frame], how._replace(trim=False, grid=None), room, pictures, patch=patch)
    info = _read(frames, how, room, pictures)
    return info._replace(repeat=plays(data)) if info.cuts[1:] and not how.grid else info


def _read_parts(
    data: bytes, how: Trimming, selection: Selection, room: Room, pictures: dict[str, Pixels]
) -> Iterator[SourceInfo]:
    def check(width: int, height: int, frames: int = 1, *, opaque: bool = False) -> None:
        _check_scaled(how, room.factor, width, height, frames)

    parts = read_aseprite(data, selection, check)
    own_room = room if room.holds_for_layers or not any(part.name for part in parts) else None
    inked: set[str] = set()

    def frames_of(part: Part) -> Iterator[TimedImage]:
        for frame, duration in part.frames:
            if part.name not in inked and frame.getbbox():
                inked.add(part.name)
            yield frame, duration

    for part in parts:
        markup: Markup | None = part.markup
        if how.grid:
            markup = markup_of_cells(part.markup, part.size, how.grid, len(parts))
        whole = markup and markup.has_nine_slice  # Engines draw a trimmed one wrongly.
        own_how = how._replace(trim=False) if whole else how
        if own_room and not own_how.trim:
            _check_whole(how.grid, own_room, *part.size)
        info = _read(frames_of(part), own_how, own_room, pictures, markup)
        count = len(parts) * len(info.cuts)
        check_limit(count, MAX_ASEPRITE_SPLIT_FRAMES, "frames once split", SELECT_LESS)
        names = part.names if part is parts[0] else None
        yield info._replace(layer=part.name, warnings=part.warnings, names=names)
    if blank := {part.name for part in parts} - inked:
        from packrat_tasks.sources.decode.aseprite.blanks import refuse_lost_art

        refuse_lost_art(data, selection, blank)


def _check_scaled(how: Trimming, factor: float, width: int, height: int, count: int) -> None:
    """Hold a source to the limits at the size that its frames, or its cells, are enlarged to."""
    if factor > 1:
        cell = how.grid or (width, height)
        count = count * width * height // prod(cell)
        width, height = (scaled(side, factor) for side in cell)
        if cause := excess_of_pixels(width, height, count):
            fix = "Lower `scales`, or raise `source_scale`"
            raise BadArtError(f"enlarged {factor:g} times, it {cause}", fix)


def _check_whole(grid: tuple[int, int] | None, room: Room, width: int, height: int) -> None:
    """Hold to a page a canvas that loses nothing to trimming. A wrong grid has its own error."""
    across, down = grid or (width, height)
    if not (width % across or height % down):
        room.check(scaled(across, room.factor), scaled(down, room.factor))


def _read(
    frames: Iterable[TimedImage],
    how: Trimming,
    room: Room | None,
    pictures: dict[str, Pixels],
    markup: Markup | None = None,
    patch: NinePatch | None = None,
) -> SourceInfo:
    size = (0, 0)

    def parts(number: int) -> list[tuple[Rect, Rect]]:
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
                frame = resized(frame, how.factor, way, parts(number), keep_hidden_colour=hidden)
            yield frame, duration

    def check(width: int, height: int) -> None:
        if room and room.factor == how.factor:
            room.check(width, height)

    cuts = []
    for cut, pixels in cut_out(scaled_frames(), how, check):
        cuts.append(cut)
        pictures[cut.picture] = pixels
    return SourceInfo(*size, tuple(cuts), markup=markup, patch=patch)


def _revive_markup(tags: list[Any], slices: list[Any], layers: list[Any]) -> Markup:
    def key(frame: int, bounds: Any, center: Any, pivot: Any) -> SliceKey:
        return SliceKey(frame, Rect(*bounds), center and Rect(*center), pivot and tuple(pivot))

    return Markup(
        tuple(Tag(*tag) for tag in tags),
        tuple(Slice(name, tuple(key(*k) for k in keys), user) for name, keys, user in slices),
        tuple(layers),
    )
