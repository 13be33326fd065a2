"""From a decoded frame to the picture that is packed."""

from typing import NamedTuple

from PIL import Image

from packrat_tasks.geometry import Rect
from packrat_tasks.model import Trim
from packrat_tasks.store.keys import digest

_BLANK = Rect(0, 0, 1, 1)


class Trimming(NamedTuple):
    """The settings that decide which pixels of a frame are kept."""

    trim: Trim
    threshold: int
    keep_hidden_colour: bool


def cut_out(frame: Image.Image, how: Trimming) -> tuple[Rect, Image.Image]:
    """The kept box of a frame, and its pixels."""
    box = visible_box(frame, how.threshold) if how.trim else Rect(0, 0, *frame.size)
    if box is None:
        return _BLANK, Image.new("RGBA", (1, 1))
    if (box.width, box.height) != frame.size:
        frame = frame.crop((box.x, box.y, box.x + box.width, box.y + box.height))
    return box, frame if how.keep_hidden_colour else _cleared(frame)


def visible_box(frame: Image.Image, threshold: int) -> Rect | None:
    if threshold:
        frame = frame.getchannel("A").point([0] * (threshold + 1) + [255] * (255 - threshold))
    edges = frame.getbbox()
    if edges is None:
        return None
    left, top, right, bottom = edges
    return Rect(left, top, right - left, bottom - top)


def picture_hash(pixels: Image.Image) -> str:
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
