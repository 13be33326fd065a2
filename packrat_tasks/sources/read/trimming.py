"""From decoded frames to the pictures that are packed."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from PIL import Image

from packrat_tasks.base.raster import Pixels, crop, visible_mask
from packrat_tasks.cache.keys import digest
from packrat_tasks.model.art import TrimmedFrame
from packrat_tasks.model.geometry import Rect, between, union
from packrat_tasks.model.settings import ScaleFilter, Trim
from packrat_tasks.sources.decode.images.pixels import TimedImage

_ONE_PIXEL = Rect(0, 0, 1, 1)
_BLANK = Pixels(1, bytes(4))


class Trimming(NamedTuple):
    """The settings that decide the pixels which a source gives. `trim` may be the box itself."""

    trim: Trim | Rect
    threshold: int
    keep_hidden_colour: bool
    grid: tuple[int, int] | None = None
    marked: bool = False  # named as a nine-patch, which it is if it is a PNG
    factor: float = 1.0
    scale_filter: ScaleFilter = "smooth"
    must_be_opaque: bool = False
    borders: tuple[int, int, int, int] | None = None  # a rule's nine-slice, if it is scaled


BoxCheck = Callable[[int, int], None]
"""Raises for a width and a height that are too much."""


def cut_out(
    frames: Iterable[TimedImage], how: Trimming, check: BoxCheck
) -> Iterator[tuple[TrimmedFrame, Pixels]]:
    """What is kept of each frame, and its pixels. A box is checked before they are copied."""
    cut = (_with_one_box if how.trim == "shared" else _with_own_boxes)(frames, how, check)
    for box, pixels, duration in cut:
        yield TrimmedFrame(box, _picture_hash(pixels), duration), pixels


def is_blank(cut: TrimmedFrame) -> bool:
    return cut.picture == _picture_hash(_BLANK)


_Piece = tuple[Rect, Pixels, int | None]


def _with_own_boxes(
    frames: Iterable[TimedImage], how: Trimming, check: BoxCheck
) -> Iterator[_Piece]:
    for frame, duration in frames:
        if isinstance(how.trim, Rect):
            box: Rect | None = how.trim
        else:
            box = _needed_box(frame, how) if how.trim else Rect(0, 0, *frame.size)
        if box:
            check(box.width, box.height)
        yield (box, _kept(frame, box, how), duration) if box else (_ONE_PIXEL, _BLANK, duration)


def _with_one_box(frames: Iterable[TimedImage], how: Trimming, check: BoxCheck) -> Iterator[_Piece]:
    """The box is known only at the end, so each frame waits, cropped to all that it could need."""
    waiting: list[_Piece] = []
    distinct: dict[Pixels, Pixels] = {}
    visible: list[Rect] = []
    for frame, duration in frames:
        if seen := _needed_box(frame, how):
            check(seen.width, seen.height)
            visible.append(seen)
        held = between(*frame.getbbox(alpha_only=not how.keep_hidden_colour) or _ONE_PIXEL.edges)
        pixels = _kept(frame, held, how)
        waiting.append((held, distinct.setdefault(pixels, pixels), duration))
    box = union(visible) if visible else None
    for held, pixels, duration in waiting:
        if box and box != held:
            grown = crop(pixels.image(), box.moved(-held.x, -held.y).edges)
            pixels = Pixels(box.width, grown.tobytes())
        yield (box, pixels, duration) if box else (_ONE_PIXEL, _BLANK, duration)


def _needed_box(frame: Image.Image, how: Trimming) -> Rect | None:
    """Around all that is more than faint, and any colour under alpha 0 that is to be kept."""
    if how.threshold:
        marks = [255 * how.keep_hidden_colour, *[0] * how.threshold, *[255] * (255 - how.threshold)]
        mask = frame.getchannel("A").point(marks)
        frame = Image.composite(frame, Image.new("RGBA", frame.size), mask) if marks[0] else mask
    edges = frame.getbbox(alpha_only=not how.keep_hidden_colour)
    return between(*edges) if edges else None


def _picture_hash(pixels: Pixels) -> str:
    return f"{pixels.width}-{digest(pixels.data)}"


def _kept(frame: Image.Image, box: Rect, how: Trimming) -> Pixels:
    """A part of a frame, as a rule with no colour under alpha 0."""
    if 2 * box.width * box.height < frame.width * frame.height:
        frame, box = crop(frame, box.edges), Rect(0, 0, *box[2:])  # so that the mask is small
    if not how.keep_hidden_colour:
        alpha = frame.tobytes("raw", "A")
        if 0 in alpha:
            part = Image.new("RGBA", box[2:])
            part.paste(frame, (-box.x, -box.y), visible_mask(frame.size, alpha))
            return Pixels(box.width, part.tobytes())
    part = frame if box == (0, 0, *frame.size) else crop(frame, box.edges)
    return Pixels(box.width, part.tobytes())
