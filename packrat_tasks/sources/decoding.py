"""From a file's bytes to its readings and pictures, as a pure function."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from packrat_tasks.geometry import Rect
from packrat_tasks.markup import Markup, Selection, Slice, SliceKey, Tag
from packrat_tasks.model import Cut, Reading
from packrat_tasks.raster import Pixels
from packrat_tasks.sources.aseprite import is_aseprite, read_aseprite
from packrat_tasks.sources.images import decode_image
from packrat_tasks.sources.images.pixels import TimedImage
from packrat_tasks.sources.trimming import Trimming, cut_out


class Decoded(NamedTuple):
    readings: list[Reading]  # several if layers were split, none if every frame was excluded
    pictures: dict[str, Pixels]
    is_aseprite: bool


def decode(data: bytes, how: Trimming, selection: Selection) -> Decoded:
    """Raises BadArtError."""
    decoded = Decoded([], {}, is_aseprite(data))
    if not decoded.is_aseprite:
        decoded.readings.append(_read(decode_image(data), how, decoded.pictures))
        return decoded
    for layer, frames, markup, warnings in read_aseprite(data, selection):
        reading = _read(frames, _trimming(how, layer, markup), decoded.pictures)
        decoded.readings.append(reading._replace(layer=layer, markup=markup, warnings=warnings))
    return decoded


def revive(fields: list[Any]) -> Reading:
    """A reading from its JSON form."""
    width, height, cuts, layer, markup, warnings = fields
    cuts = tuple(Cut(Rect(*box), *rest) for box, *rest in cuts)
    return Reading(width, height, cuts, layer, markup and _revive_markup(*markup), (*warnings,))


def _trimming(how: Trimming, layer: str, markup: Markup) -> Trimming:
    if markup.has_nine_slice:  # Engines draw a trimmed one wrongly.
        return how._replace(trim=False)
    if layer and isinstance(how.trim, Rect):  # That is a run's box, and split layers join no run.
        return how._replace(trim="shared")
    return how


def _read(frames: Iterable[TimedImage], how: Trimming, pictures: dict[str, Pixels]) -> Reading:
    size = (0, 0)

    def measured() -> Iterator[TimedImage]:
        nonlocal size
        for frame, duration in frames:
            size = frame.size
            yield frame, duration

    cuts = []
    for cut, pixels in cut_out(measured(), how):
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
