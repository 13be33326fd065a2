"""From decoded frames to the pictures that are packed."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from PIL import Image

from packrat_tasks.geometry import Rect, between, union
from packrat_tasks.model import Cut, Trim
from packrat_tasks.raster import crop
from packrat_tasks.sources.images.pixels import TimedImage
from packrat_tasks.store.keys import digest

_ONE_PIXEL = Rect(0, 0, 1, 1)


class Trimming(NamedTuple):
    """The settings that decide which pixels of a frame are kept. `trim` may be the box itself."""

    trim: Trim | Rect
    threshold: int
    keep_hidden_colour: bool


def cut_out(frames: Iterable[TimedImage], how: Trimming) -> Iterator[tuple[Cut, Image.Image]]:
    """What is kept of each frame, and its pixels."""
    cut = _with_one_box(frames, how) if how.trim == "shared" else _with_own_boxes(frames, how)
    for box, pixels, duration in cut:
        kept = pixels if how.keep_hidden_colour else _cleared(pixels)
        yield Cut(box, _picture_hash(kept), duration), kept


def is_blank(cut: Cut) -> bool:
    return cut.picture == _picture_hash(_blank())


_Piece = tuple[Rect, Image.Image, int | None]


def _with_own_boxes(frames: Iterable[TimedImage], how: Trimming) -> Iterator[_Piece]:
    for frame, duration in frames:
        if isinstance(how.trim, Rect):
            box: Rect | None = how.trim
        else:
            box = _visible_box(frame, how.threshold) if how.trim else Rect(0, 0, *frame.size)
        if box is None:
            yield _ONE_PIXEL, _blank(), duration
        else:
            yield box, frame if box[2:] == frame.size else crop(frame, box.edges), duration


def _with_one_box(frames: Iterable[TimedImage], how: Trimming) -> Iterator[_Piece]:
    """The box is known only at the end, so each frame waits, cropped to all that it could need."""
    waiting: list[_Piece] = []
    visible: list[Rect] = []
    for frame, duration in frames:
        held = between(*frame.getbbox(alpha_only=not how.keep_hidden_colour) or _ONE_PIXEL.edges)
        waiting.append((held, crop(frame, held.edges), duration))
        visible += filter(None, [_visible_box(frame, how.threshold)])
    box = union(visible) if visible else _ONE_PIXEL
    for held, pixels, duration in waiting:
        yield (
            box,
            crop(pixels, box.moved(-held.x, -held.y).edges) if visible else _blank(),
            duration,
        )


def _visible_box(frame: Image.Image, threshold: int) -> Rect | None:
    if threshold:
        frame = frame.getchannel("A").point([0] * (threshold + 1) + [255] * (255 - threshold))
    edges = frame.getbbox()
    return between(*edges) if edges else None


def _blank() -> Image.Image:
    return Image.new("RGBA", (1, 1))


def _picture_hash(pixels: Image.Image) -> str:
    return f"{pixels.width}-{digest(pixels.tobytes())}"


def _cleared(pixels: Image.Image) -> Image.Image:
    """The pixels with no colour under alpha 0."""
    alpha = pixels.tobytes("raw", "A")
    if 0 not in alpha:
        return pixels
    cleared = Image.new("RGBA", pixels.size)
    # A mask of mode 1 copies pixels; any other would blend them.
    cleared.paste(pixels, None, Image.frombytes("1", pixels.size, alpha, "raw", "1;8"))
    return cleared
