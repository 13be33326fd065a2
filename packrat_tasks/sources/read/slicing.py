"""The `split_slices` setting: cutting a file into a part for each slice."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from math import prod

from PIL import Image

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.base.globs import matcher
from packrat_tasks.base.names import composed
from packrat_tasks.base.raster import crop
from packrat_tasks.model import limits
from packrat_tasks.model.geometry import Rect, Size
from packrat_tasks.model.tags import Cut, Markup, Slice, SliceKey
from packrat_tasks.sources.decode.checks import SELECT_LESS, check_limit, check_size
from packrat_tasks.sources.decode.parts import Part, TimedImage
from packrat_tasks.sources.read.options import ReadOptions

_HIDDEN = SliceKey(0, Rect(0, 0, 0, 0), None, None)


def split_slices(parts: list[Part], options: ReadOptions) -> list[tuple[Part, Cut | None]]:
    """Each new part with its cut. A file that has none of the chosen slices stays whole."""
    first = parts[0]
    slices = first.markup.slices if first.markup and not options.cuts else ()
    choice, count = options.selection.split_slices, first.frame_count
    is_chosen = matcher(() if isinstance(choice, bool) else choice).match
    chosen: list[Slice] = []
    others: list[Slice] = []
    for item in slices:
        (chosen if choice is True or is_chosen(composed(item.name)) else others).append(item)
    split_frames = len(parts) * len(chosen) * count
    check_limit(split_frames, limits.MAX_ASEPRITE_SPLIT_FRAMES, "frames once split", SELECT_LESS)
    own = [(cut, item) for item in chosen if any((cut := _cut_of(item, count)).boxes)]
    cuts = options.cuts or [cut for cut, _ in own]
    names = first.names and first.names._replace(slices=tuple(composed(s.name) for s in slices))
    if not cuts:
        return [(part._replace(names=names), None) for part in parts]
    _check(parts, cuts)
    # A slice that `grid` cuts up lies in none of its cells.
    carried = [_carried(others if options.grid else [item, *others], cut) for cut, item in own]
    result: list[tuple[Part, Cut | None]] = []
    for part in parts:
        for number, piece in enumerate(_pieces(part, cuts)):
            markup: Markup | None = None
            if part.markup and carried:
                markup = part.markup._replace(slices=carried[number])
            result.append((piece._replace(markup=markup, names=names), cuts[number]))
    return result


def _cut_of(item: Slice, frames: int) -> Cut:
    keys = map(item.key_at, range(frames))
    return Cut(composed(item.name), tuple(key.bounds if key else None for key in keys))


def _size(cut: Cut) -> Size:
    boxes = list(filter(None, cut.boxes))
    return max(box.width for box in boxes), max(box.height for box in boxes)


def _name(part: Part, cut: Cut) -> str:
    return f"{part.name}/{cut.name}" if part.name else cut.name


def _check(parts: list[Part], cuts: Sequence[Cut]) -> None:
    if not all(cut.name for cut in cuts):
        raise BadArtError("`split_slices` meets a slice that has no name", "Name it, or delete it")
    ((name, uses),) = Counter(_name(part, cut) for part in parts for cut in cuts).most_common(1)
    if uses > 1:
        cause = f"`split_slices` meets {uses} slices named `{name}`"
        raise BadArtError(cause, "Give each its own name, or list only the slices to cut")
    frames, due = parts[0].frame_count, len(cuts[0].boxes)
    if frames not in (1, due):
        cause = f"this map has {frames} frames, but its sprite has {due}"
        raise BadArtError(cause, "Give it as many, or only one")
    for cut in cuts:
        check_size(*_size(cut), due)
    pixels = len(parts) * due * sum(prod(_size(cut)) for cut in cuts)
    check_limit(pixels, limits.MAX_SOURCE_PIXELS, "pixels once split", SELECT_LESS)


def _pieces(part: Part, cuts: Sequence[Cut]) -> Iterator[Part]:
    """The canvas is drawn once for all the pieces. A map of one frame serves every frame."""
    sizes, count = list(map(_size, cuts)), len(cuts[0].boxes)

    @cache
    def table() -> list[list[TimedImage]]:
        frames = list(part.frames) * count if part.frame_count == 1 else part.frames
        return [
            [(_cropped(image, c.boxes[n], s), duration) for c, s in zip(cuts, sizes, strict=True)]
            for n, (image, duration) in enumerate(frames)
        ]

    def frames_of(number: int) -> Iterator[TimedImage]:
        yield from (row[number] for row in table())

    for number, cut in enumerate(cuts):
        yield part._replace(
            size=sizes[number],
            frame_count=count,
            frames=frames_of(number),
            opaque=False,
            name=_name(part, cut),
        )


def _cropped(image: Image.Image, box: Rect | None, size: Size) -> Image.Image:
    result = Image.new("RGBA", size)
    if box:
        result.paste(crop(image, box.edges))
    return result


def _carried(slices: list[Slice], cut: Cut) -> tuple[Slice, ...]:
    """The slices, measured from the cut's corner, on the frames where they lie within it."""
    kept = []
    for item in slices:
        keys, last = [], _HIDDEN
        for frame, box in enumerate(cut.boxes):
            now = _HIDDEN
            if box and (key := item.key_at(frame)):
                bounds = key.bounds.moved(-box.x, -box.y)
                if min(bounds.margins(box.width, box.height)) >= 0:
                    now = key._replace(frame=0, bounds=bounds)
            if now != last:
                keys.append((last := now)._replace(frame=frame))
        if keys:
            kept.append(item._replace(keys=tuple(keys)))
    return tuple(kept)
