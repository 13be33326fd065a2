"""Play the partial frames of a GIF or an APNG onto a canvas."""

from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from PIL import Image

from packrat_tasks.base.raster import crop
from packrat_tasks.model.geometry import Size
from packrat_tasks.sources.decode.parts import TimedImage

_ENDLESS = 0xFFFF  # the most plays that GIF and WebP can count, which some tools write for "always"


def repeat_count(plays: int) -> int:
    """How often an animation plays, given the count in its file. 0 is for ever."""
    return plays if plays < _ENDLESS else 0


class Disposal(Enum):
    """What becomes of a patch's rectangle before the next patch is drawn."""

    KEEP = auto()
    CLEAR = auto()
    RESTORE = auto()


class Patch(NamedTuple):
    """An RGBA rectangle that is blended over the canvas, or else replaces that part of it."""

    image: Image.Image
    left: int
    top: int
    blend: bool
    disposal: Disposal
    duration: int | None


def play(size: Size, patches: Iterable[Patch]) -> Iterator[TimedImage]:
    """Yield the canvas after each patch. It starts clear, whatever background the file names."""
    canvas = Image.new("RGBA", size)
    blank = True
    for image, left, top, blend, disposal, duration in patches:
        box = (left, top, left + image.width, top + image.height)
        frame = canvas.copy()
        # Blending over nothing would only lose the colours stored under alpha 0.
        if blend and not blank:
            image = Image.alpha_composite(crop(canvas, box), image)
        frame.paste(image, box)
        if disposal is not Disposal.RESTORE:
            canvas, blank = frame.copy(), False
        if disposal is Disposal.CLEAR:
            canvas.paste(0, box)
            blank = box == (0, 0, *size)
        yield frame, duration
