"""From a file's bytes to its readings and pictures, as a pure function."""

from collections.abc import Iterable, Iterator
from functools import partial
from math import prod
from typing import Any, NamedTuple

from packrat_tasks.errors import BadArtError
from packrat_tasks.geometry import Rect, scaled
from packrat_tasks.limits import MAX_ASEPRITE_SPLIT_FRAMES
from packrat_tasks.markup import Markup, Selection, Slice, SliceKey, Tag
from packrat_tasks.memory import reuse_large_blocks
from packrat_tasks.model import Cut, Reading
from packrat_tasks.raster import Pixels
from packrat_tasks.sources.aseprite import is_aseprite, read_aseprite
from packrat_tasks.sources.aseprite.cursor import SELECT_LESS
from packrat_tasks.sources.grid import cells
from packrat_tasks.sources.images import check_size, decode_image
from packrat_tasks.sources.images.checks import check_limit, excess_of_pixels, out_of_memory
from packrat_tasks.sources.images.pixels import TimedImage
from packrat_tasks.sources.images.sniff import sniff
from packrat_tasks.sources.nine_patch import without_markers
from packrat_tasks.sources.trimming import Trimming, cut_out


class Decoded(NamedTuple):
    readings: list[Reading]  # several if layers were split, none if every frame was excluded
    pictures: dict[str, Pixels]
    is_aseprite: bool


def decode(data: bytes, how: Trimming, selection: Selection) -> Decoded:
    """Raises BadArtError."""
    reuse_large_blocks()
    pictures: dict[str, Pixels] = {}
    try:
        if is_aseprite(data):
            return Decoded(list(_read_parts(data, how, selection, pictures)), pictures, True)
        return Decoded([_read_image(data, how, pictures)], pictures, False)
    except MemoryError:
        raise out_of_memory() from None


def revive(fields: list[Any]) -> Reading:
    """A reading from its JSON form."""
    width, height, cuts, layer, markup, warnings, centre = fields
    cuts = tuple(Cut(Rect(*box), *rest) for box, *rest in cuts)
    markup = markup and _revive_markup(*markup)
    return Reading(width, height, cuts, layer, markup, (*warnings,), centre and Rect(*centre))


def _read_image(data: bytes, how: Trimming, pictures: dict[str, Pixels]) -> Reading:
    def check(width: int, height: int, count: int) -> None:
        check_size(width, height, count)
        _check_scaled(how, width, height, count)

    frames = decode_image(data, check)
    if how.marked and sniff(data) == "PNG":
        frame, centre = without_markers(frames)
        return _read([frame], how._replace(trim=False, grid=None), pictures)._replace(centre=centre)
    return _read(frames, how, pictures)


def _read_parts(
    data: bytes, how: Trimming, selection: Selection, pictures: dict[str, Pixels]
) -> Iterator[Reading]:
    parts = read_aseprite(data, selection, partial(_check_scaled, how))
    for layer, frames, markup, warnings in parts:
        # Tags and slices describe the canvas, so they say nothing of a grid's cells.
        kept = None if how.grid else markup
        whole = kept and kept.has_nine_slice  # Engines draw a trimmed one wrongly.
        reading = _read(frames, how._replace(trim=False) if whole else how, pictures)
        count = len(parts) * len(reading.cuts)
        check_limit(count, MAX_ASEPRITE_SPLIT_FRAMES, "frames once split", SELECT_LESS)
        yield reading._replace(layer=layer, markup=kept, warnings=warnings)


def _check_scaled(how: Trimming, width: int, height: int, count: int) -> None:
    """Hold a source to the limits at the size that its frames, or its cells, are enlarged to."""
    if how.factor > 1:
        cell = how.grid or (width, height)
        count = count * width * height // prod(cell)
        width, height = (scaled(side, how.factor) for side in cell)
        if cause := excess_of_pixels(width, height, count):
            mend = "Lower `scales`, or raise `source_scale`"
            raise BadArtError(f"enlarged {how.factor:g} times, it {cause}", mend)


def _read(frames: Iterable[TimedImage], how: Trimming, pictures: dict[str, Pixels]) -> Reading:
    size = (0, 0)

    def scaled_frames() -> Iterator[TimedImage]:
        nonlocal size
        for frame, duration in cells(frames, how.grid) if how.grid else frames:
            size = frame.size
            if how.must_be_opaque and frame.tobytes("raw", "A").strip(b"\xff"):
                mend = 'Use image = "webp", or move the file to an atlas of another `image`'
                raise BadArtError("it has transparency, which JPEG cannot hold", mend)
            if how.factor != 1:
                from packrat_tasks.sources.scaling import resized  # It needs NumPy.

                hidden = how.keep_hidden_colour
                frame = resized(frame, how.factor, how.scale_filter, keep_hidden_colour=hidden)
            yield frame, duration

    cuts = []
    for cut, pixels in cut_out(scaled_frames(), how):
        cuts.append(cut)
        pictures[cut.picture] = pixels
    return Reading(*size, tuple(cuts))


def _revive_markup(tags: list[Any], slices: list[Any], layers: list[Any]) -> Markup:
    def key(frame: int, bounds: Any, center: Any, pivot: Any) -> SliceKey:
        return SliceKey(frame, Rect(*bounds), center and Rect(*center), pivot and tuple(pivot))

    return Markup(
        tuple(Tag(*tag) for tag in tags),
        tuple(Slice(name, tuple(key(*k) for k in keys), user) for name, keys, user in slices),
        tuple(layers),
    )
