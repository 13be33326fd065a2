"""Which pixels differ between two pictures, and how to line up two of different sizes."""

from functools import reduce
from typing import NamedTuple

from PIL import Image, ImageChops

from packrat_tasks.base.raster import crop
from packrat_tasks.diff.records import FrameVersion

Point = tuple[int, int]

_MARKED = (255, 45, 149)
_ANY = [0] + [1] * 255


class Alignment(NamedTuple):
    """Where the corners of two pictures lie on the smallest canvas that holds both."""

    name: str  # of what coincides, for people. It is empty if the sizes are equal.
    before: Point
    after: Point
    size: Point


class ChangedPixels(NamedTuple):
    total: int
    box: tuple[int, int, int, int]  # x, y, width and height on the alignment's canvas
    mask: Image.Image  # of that box, and transparent where nothing changed


def align(
    before: FrameVersion, after: FrameVersion, old: Image.Image, new: Image.Image
) -> Alignment:
    """By the pivot or else the centre, unless another alignment changes far fewer pixels."""
    if old.size == new.size:
        return Alignment("", (0, 0), (0, 0), new.size)
    across, down = new.width - old.width, new.height - old.height
    shifts: dict[Point, str] = {}
    if before.pivot and after.pivot:
        x = round(after.pivot[0] * new.width - before.pivot[0] * old.width)
        y = round(after.pivot[1] * new.height - before.pivot[1] * old.height)
        if abs(x) <= max(old.width, new.width) and abs(y) <= max(old.height, new.height):
            shifts[x, y] = "the pivot"
    shifts.setdefault((across // 2, down // 2), "the centre")
    shifts.setdefault((0, 0), "the top left")
    shifts.setdefault((across // 2, down), "the bottom")
    shifts.setdefault((0, down), "the bottom left")
    shifts.setdefault((across, 0), "the top right")
    shifts.setdefault((across, down), "the bottom right")
    if (old_box := old.getbbox()) and (new_box := new.getbbox()):
        shifts.setdefault((new_box[0] - old_box[0], new_box[1] - old_box[1]), "the visible pixels")

    def shifted(x: int, y: int, name: str) -> Alignment:
        left, top = min(x, 0), min(y, 0)
        size = max(x + old.width, new.width) - left, max(y + old.height, new.height) - top
        return Alignment(name, (x - left, y - top), (-left, -top), size)

    likely = [shifted(*shift, name) for shift, name in shifts.items()]
    counts = [_differing(old, new, alignment).histogram()[1] for alignment in likely]
    return likely[counts.index(min(counts)) if 2 * min(counts) < counts[0] else 0]


def changed_pixels(
    old: Image.Image | None, new: Image.Image | None, alignment: Alignment
) -> ChangedPixels:
    """A picture that is None counts as transparent."""
    differing = _differing(old, new, alignment)
    left, top, right, bottom = edges = differing.getbbox() or (0, 0, 1, 1)
    mask = crop(differing, edges)
    total = mask.histogram()[1]
    mask.putpalette((0, 0, 0, *_MARKED))
    mask.info["transparency"] = 0
    return ChangedPixels(total, (left, top, right - left, bottom - top), mask)


def _differing(
    old: Image.Image | None, new: Image.Image | None, alignment: Alignment
) -> Image.Image:
    """1 where any channel differs, and otherwise 0."""
    canvases = []
    for picture, corner in ((old, alignment.before), (new, alignment.after)):
        canvases.append(Image.new("RGBA", alignment.size))
        if picture:
            canvases[-1].paste(picture, corner)
    return reduce(ImageChops.lighter, ImageChops.difference(*canvases).split()).point(_ANY)
