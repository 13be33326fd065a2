"""Android's `.9.png`: a picture inside a border of one pixel, on which black lines are drawn.

The lines at the top and left mark what stretches. Those at the bottom and right mark room for
content, in black, and optical bounds, in red; no frame keeps these.
"""

import re
from collections.abc import Iterable

from PIL import Image

from packrat_tasks.errors import BadArtError
from packrat_tasks.geometry import Rect, between
from packrat_tasks.raster import crop
from packrat_tasks.sources.images.pixels import TimedImage

_BLACK, _WHITE, _RED = (0, 0, 0, 255), (255, 255, 255, 255), (255, 0, 0, 255)


def without_markers(frames: Iterable[TimedImage]) -> tuple[TimedImage, Rect]:
    """The picture, and the part of it that stretches."""
    remaining = iter(frames)
    image, duration = next(remaining)
    right, bottom = image.width - 1, image.height - 1
    if next(remaining, None):
        raise _refusal("it has several frames", "Keep one")
    if min(right, bottom) < 2:
        raise _refusal(f"its {image.width}x{image.height} pixels are all border", "Draw inside it")
    x, x_end = _stretch("top", _edge(image, ((x, 0) for x in range(1, right))))
    y, y_end = _stretch("left", _edge(image, ((0, y) for y in range(1, bottom))))
    _edge(image, ((x, bottom) for x in range(1, right)), _RED)
    _edge(image, ((right, y) for y in range(1, bottom)), _RED)
    return (crop(image, (1, 1, right, bottom)), duration), between(x, y, x_end, y_end)


def _edge(image: Image.Image, points: Iterable[tuple[int, int]], *ignored: object) -> bytes:
    """1 for each black pixel and 0 for each blank one. Some editors leave the border white."""
    marks = bytearray()
    for point in points:
        colour = image.getpixel(point)
        assert isinstance(colour, tuple)
        if colour[3] and colour not in (_BLACK, _WHITE, *ignored):
            cause = f"the border's pixel at {point} is #{bytes(colour).hex()}"
            raise _refusal(cause, "Make it opaque black or clear")
        marks.append(colour == _BLACK)
    return bytes(marks)


def _stretch(side: str, marks: bytes) -> tuple[int, int]:
    lines = [line.span() for line in re.finditer(b"\1+", marks)]
    if not lines:
        raise _refusal(f"its {side} border has no black line", "Draw one along what stretches")
    if len(lines) > 1:
        cause = f"its {side} border has {len(lines)} black lines, and only one part can stretch"
        raise _refusal(cause, "Keep one line")
    return lines[0]


def _refusal(cause: str, mend: str) -> BadArtError:
    return BadArtError(f"it is named as a nine-patch, but {cause}", f"{mend}, or drop the `.9`")
