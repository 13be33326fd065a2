"""`.9.png`: a picture inside a border of one pixel, on which black lines are drawn.

The lines at the top and left mark what stretches, and those at the bottom and right the room for
content. As in libGDX's packer, only a side's first line counts, and any side may have none.
Android's tools also leave the border white, and mark optical bounds in red.
"""

from collections.abc import Iterable

from PIL import Image

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.base.raster import crop
from packrat_tasks.model.tags import Lines, Margins, NinePatch
from packrat_tasks.sources.decode.parts import TimedImage

_BLACK, _WHITE, _RED = b"\0\0\0\xff", b"\xff\xff\xff\xff", b"\xff\0\0\xff"


def without_markers(frames: Iterable[TimedImage]) -> tuple[TimedImage, NinePatch]:
    """The picture, and what its border says of it."""
    remaining = iter(frames)
    image, duration = next(remaining)
    right, bottom = image.width - 1, image.height - 1
    if next(remaining, None):
        raise _refusal("it has several frames", "Keep one")
    if min(right, bottom) < 2:
        raise _refusal(f"its {image.width}x{image.height} pixels are all border", "Draw inside it")

    def lines(row: int, column: int, *, is_content: bool) -> Lines:
        across = _line(image, [(x, row) for x in range(right + 1)], is_content)
        return across, _line(image, [(column, y) for y in range(bottom + 1)], is_content)

    patch = NinePatch(lines(0, 0, is_content=False), lines(bottom, right, is_content=True))
    return (crop(image, (1, 1, right, bottom)), duration), patch


def _line(image: Image.Image, side: list[tuple[int, int]], is_content: bool) -> Margins | None:
    """A line starts at an opaque pixel, and is black up to a blank one. It has no corner."""
    if is_content and all(image.getpixel(point) == tuple(_BLACK) for point in side):
        return None  # It is how libGDX's unpacker draws a missing line.
    points = side[1:-1]
    blanks = (_WHITE, _RED) if is_content else (_WHITE,)
    start = None
    for at, point in enumerate(points):
        pixel = image.getpixel(point)
        assert isinstance(pixel, tuple)
        colour = bytes(pixel)
        is_blank = not colour[3] or colour in blanks
        if start is None:
            if is_blank or colour[3] < 255:
                continue
            start = at
        if is_blank:
            return start, len(points) - at
        if colour != _BLACK and not (is_content and at == start):  # which libGDX does not check
            cause = f"the border's pixel at {point} is #{colour.hex()}"
            raise _refusal(cause, "Make it opaque black or clear")
    return None if start is None else (start, 0)


def _refusal(cause: str, fix: str) -> BadArtError:
    return BadArtError(f"it is named as a nine-patch, but {cause}", f"{fix}, or drop the `.9`")
