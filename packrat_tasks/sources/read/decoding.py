"""Decoding one source: from its bytes to a description of each part, and its trimmed pictures."""

from collections.abc import Container, Iterable, Iterator
from math import prod
from typing import TYPE_CHECKING, NamedTuple

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.base.raster import Pixels, reuse_large_blocks
from packrat_tasks.model.geometry import Grid, Size, scaled
from packrat_tasks.model.limits import MAX_ASEPRITE_SPLIT_FRAMES, MAX_FRAMES
from packrat_tasks.model.source_info import SourceInfo, TrimmedFrame
from packrat_tasks.model.tags import Cut, Markup, Slice, SliceKey
from packrat_tasks.sources.decode.checks import (
    SELECT_LESS,
    check_limit,
    excess_of_pixels,
    out_of_memory,
)
from packrat_tasks.sources.decode.parts import Decoder, Part, TimedImage
from packrat_tasks.sources.decode.types import type_of
from packrat_tasks.sources.read.grid import cells, markup_of_cells
from packrat_tasks.sources.read.options import ReadOptions
from packrat_tasks.sources.read.page_fit import SpriteLimit
from packrat_tasks.sources.read.trimming import trim_frames
from packrat_tasks.sources.rules.narrowing import values_by_frame

if TYPE_CHECKING:
    from packrat_tasks.meshes.masks import Mask


class Decoded(NamedTuple):
    infos: list[SourceInfo]  # several if layers were split
    pictures: dict[str, Pixels]
    uses_layers: bool  # whether its file type obeys `ReadOptions.selection`
    canvas: Size | None = None  # before any cutting
    cuts: tuple[Cut, ...] = ()
    masks: tuple[tuple[str, "Mask"], ...] = ()  # each after its hash


def decode(
    data: bytes, options: ReadOptions, limit: SpriteLimit, decoder: Decoder | None = None
) -> Decoded:
    """Raises BadArtError for bad art, or a sprite over `limit`. The limit changes no result."""
    reuse_large_blocks()
    source_type = type_of(data)
    parts = (decoder or source_type.decode)(data, options.selection)
    canvas, pieces = parts[0].size, _pieces(parts, options)
    parts = [part for part, _ in pieces]
    if limit.factor > 1:
        _check_enlarged(parts, options.grid, limit.factor)
    # A rule for a split layer can change its size, so that is checked later, when names are known.
    own_limit = None if limit.has_rules and any(part.name for part in parts) else limit
    infos: list[SourceInfo] = []
    pictures: dict[str, Pixels] = {}
    try:
        for part, cut in pieces:
            if options.named_as_nine_patch and source_type.name == "PNG":
                info = _read_nine_patch(part, options, limit, pictures)
            else:
                info = _read_part(part, options, own_limit, pictures)
            if cut:
                info = info._replace(slice=cut.name)
            count = len(parts) * len(info.frames)
            check_limit(count, MAX_ASEPRITE_SPLIT_FRAMES, "frames once split", SELECT_LESS)
            infos.append(info._replace(names=None) if infos else info)
    except MemoryError:
        raise out_of_memory() from None
    cuts = tuple(dict.fromkeys(cut for _, cut in pieces if cut))
    decoded = Decoded(infos, pictures, source_type.uses_layers, canvas, cuts)
    return _with_masks(decoded, options.alpha_threshold) if options.has_masks else decoded


def _with_masks(decoded: Decoded, alpha_threshold: int) -> Decoded:
    from packrat_tasks.meshes.masks import mask_of

    masks = {key: mask_of(each, alpha_threshold) for key, each in decoded.pictures.items()}
    hashes = {picture: mask.hash() for picture, mask in masks.items()}
    infos = [
        info._replace(frames=tuple(f._replace(mask=hashes[f.picture]) for f in info.frames))
        for info in decoded.infos
    ]
    pairs = zip(hashes.values(), masks.values(), strict=True)
    return decoded._replace(infos=infos, masks=tuple(pairs))


def _pieces(parts: list[Part], options: ReadOptions) -> list[tuple[Part, Cut | None]]:
    """The parts to read, each with the slice that it was cut by, if any."""
    pieces: list[tuple[Part, Cut | None]] = [(part, None) for part in parts]
    if options.cuts or (options.selection.split_slices and parts[0].markup):
        from packrat_tasks.sources.read.slicing import split_slices

        pieces = split_slices(parts, options)
    return [piece for piece in pieces if options.only_part in (None, piece[0].name)]


def _keyed(frames: Iterable[TimedImage], colour: str) -> Iterator[TimedImage]:
    from packrat_tasks.sources.read.color_key import without_colour

    return (without_colour(frame, colour) for frame in frames)


def _without_centres(markup: Markup) -> Markup:
    slices = (
        item._replace(keys=tuple(key._replace(center=None) for key in item.keys))
        for item in markup.slices
    )
    return markup._replace(slices=tuple(slices))


def _without_centres_on(markup: Markup, plain: Container[int], count: int) -> Markup:
    """A slice gets a further key wherever it loses or regains its centre."""

    def keys_of(item: Slice) -> Iterator[SliceKey]:
        for old, end in zip(item.keys, [*(k.frame for k in item.keys[1:]), count], strict=True):
            yield (last := old._replace(center=None) if old.frame in plain else old)
            for frame in range(old.frame + 1, min(end, count)):
                if (centre := None if frame in plain else old.center) != last.center:
                    yield (last := old._replace(frame=frame, center=centre))

    slices = (item._replace(keys=item.keys and tuple(keys_of(item))) for item in markup.slices)
    return markup._replace(slices=tuple(slices))


def _read_nine_patch(
    part: Part, options: ReadOptions, limit: SpriteLimit, pictures: dict[str, Pixels]
) -> SourceInfo:
    from packrat_tasks.sources.decode.nine_patch import without_markers

    _check_untrimmed(None, limit, *(max(1, side - 2) for side in part.size))
    frame, patch = without_markers(part.frames)
    if options.color_key:
        (frame,) = _keyed([frame], options.color_key)
    options = options._replace(trim=False, grid=None)
    info = SourceInfo(*frame[0].size, (), patch=patch)
    return info._replace(frames=_scale_and_trim([frame], info, options, limit, pictures))


def _read_part(
    part: Part, options: ReadOptions, limit: SpriteLimit | None, pictures: dict[str, Pixels]
) -> SourceInfo:
    markup, grid = part.markup, options.grid
    if options.color_key:
        part = part._replace(frames=_keyed(part.frames, options.color_key), opaque=False)
    if markup and options.ignores_centres:
        markup = _without_centres(markup)
    if markup and grid:
        markup = markup_of_cells(markup, part.size, grid)
    count = prod(grid.shape(part.size)) if grid else part.frame_count
    borders = values_by_frame(options.some_borders, markup, count)
    if markup and (plain := {number for number in borders if not borders[number]}):
        markup = _without_centres_on(markup, plain, count)
    # Engines draw a trimmed nine-slice wrongly.
    if any(borders.values()) or (markup and markup.has_nine_slice):
        options = options._replace(trim=False, size_multiple=1)
    if limit and (not options.trim or (part.opaque and options.alpha_threshold < 255)):
        _check_untrimmed(grid, limit, *part.size)
    size, frames = (grid.size, cells(part.frames, grid)) if grid else (part.size, part.frames)
    drawn = size
    if options.size_multiple > 1:
        from packrat_tasks.sources.read.padding import padded, padded_size

        size = padded_size(drawn, options.size_multiple)
        frames = ((padded(frame, size, options.factor), duration) for frame, duration in frames)
    if part.draw and options.factor != 1:
        from packrat_tasks.sources.read.vectors import drawn_frames

        frames = drawn_frames(part.draw, part.size, size, options, borders)
        frames = _keyed(frames, options.color_key) if options.color_key else frames
    info = SourceInfo(*size, (), "", markup)
    trimmed = _scale_and_trim(frames, info, options, limit, pictures, is_scaled=bool(part.draw))
    repeat = part.repeat if part.frame_count > 1 else 0
    info = SourceInfo(*size, trimmed, part.name, markup, part.warnings, None, part.names, repeat)
    if grid:
        info = info._replace(columns=grid.shape(part.size)[0])
    return info if size == drawn else info._replace(unpadded=drawn)


def _check_enlarged(parts: list[Part], grid: Grid | None, factor: float) -> None:
    """Apply the size limits to a source's frames or cells, as they will be once enlarged."""
    size = max((part.size for part in parts), key=prod)
    count = sum(part.frame_count for part in parts if part.size == size) * (
        prod(grid.shape(size)) if grid else 1
    )
    width, height = (scaled(side, factor) for side in (grid.size if grid else size))
    if cause := excess_of_pixels(width, height, count):
        fix = "Lower `scales`, or raise `source_scale`"
        raise BadArtError(f"enlarged {factor:g} times, it {cause}", fix)


def _check_untrimmed(grid: Grid | None, limit: SpriteLimit, width: int, height: int) -> None:
    """Refuse a frame too large for a page before decoding it. `cells` reports a wrong grid."""
    across, down = grid.size if grid else (width, height)
    if not grid or all(grid.shape((width, height))):
        limit.check(scaled(across, limit.factor), scaled(down, limit.factor))


def _scale_and_trim(
    frames: Iterable[TimedImage],
    info: SourceInfo,
    options: ReadOptions,
    limit: SpriteLimit | None,
    pictures: dict[str, Pixels],
    is_scaled: bool = False,
) -> tuple[TrimmedFrame, ...]:
    """The trimmed frames. Their pixels are added to `pictures`."""
    if options.must_be_opaque:
        frames = map(_require_opaque, frames)
    if options.factor != 1 and not is_scaled:
        frames = scaled_frames(frames, info, options)
    check = limit.check if limit and limit.factor == options.factor else lambda *_: None
    trimmed = []
    for frame, pixels in trim_frames(frames, options, check):
        trimmed.append(frame)
        pictures[frame.picture] = pixels
    return tuple(trimmed)


def _require_opaque(frame: TimedImage) -> TimedImage:
    if frame[0].tobytes("raw", "A").strip(b"\xff"):
        fix = 'Use image = "webp", or move the file to an atlas with another `image`'
        raise BadArtError("it has transparency, which JPEG cannot hold", fix)
    return frame


def scaled_frames(
    frames: Iterable[TimedImage], info: SourceInfo, options: ReadOptions
) -> Iterator[TimedImage]:
    from packrat_tasks.sources.frames.scaled_slices import scaled_parts
    from packrat_tasks.sources.frames.slices import active_keys, centre_of, inside_borders
    from packrat_tasks.sources.read.scaling import resized  # only now, as it imports NumPy

    size, factor, hidden = info[:2], options.factor, options.keep_hidden_colour
    some = values_by_frame(options.some_borders, info.markup, MAX_FRAMES)
    for number, (frame, duration) in enumerate(frames):
        centre = info.patch.centre(*size) if info.patch else centre_of(info, number)
        if borders := some.get(number, options.borders):
            centre = inside_borders(borders, size)
        parts = scaled_parts(size, centre, active_keys(info, number), factor)
        frame = resized(frame, factor, options.scale_filter, parts, keep_hidden_colour=hidden)
        yield frame, duration
