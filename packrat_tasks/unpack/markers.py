"""Regions with libGDX's `pad` become `.9.png` files, since no rule holds that."""

from collections.abc import Sequence

from PIL import Image

from packrat_tasks.base.errors import Problem
from packrat_tasks.base.raster import crop
from packrat_tasks.sources.find.discovery import nine_patch_names
from packrat_tasks.unpack.fields import quoted
from packrat_tasks.unpack.records import Frame

MARK = ".9"

_BLACK = (0, 0, 0, 255)
_UNSET = (-1, -1)  # an axis of `pad` for which the source had no line


def settled(frames: Sequence[Frame], names: Sequence[str]) -> tuple[list[Frame], list[Problem]]:
    """Without the `pad`s that no `.9.png` can give, and a warning for each of those."""
    known = nine_patch_names({*names, *(name + MARK for name in names)})
    result, warnings = [], []
    for frame, name in zip(frames, names, strict=True):
        is_unfit = frame.pad and not (name + MARK in known and _can_be_marked(frame))
        result.append(frame._replace(pad=None) if is_unfit else frame)
        if is_unfit:
            cause = f"the frame {quoted(frame.name)} has a `pad` that no .9.png can mark"
            warnings.append(Problem(str(frame.place.file), cause, "Set that in the game"))
    return result, warnings


def marked(sprite: Image.Image, frame: Frame) -> Image.Image:
    """Inside a border of one pixel, with lines along what stretches and along the content."""
    width, height = frame.size
    image = crop(sprite, (-1, -1, width + 1, height + 1))
    for margins, column, row in ((frame.borders, 0, 0), (frame.pad, width + 1, height + 1)):
        assert margins
        left, top, right, bottom = margins
        if (left, right) != _UNSET:
            image.paste(_BLACK, (1 + left, row, 1 + width - right, row + 1))
        if (top, bottom) != _UNSET:
            image.paste(_BLACK, (column, 1 + top, column + 1, 1 + height - bottom))
    return image


def _can_be_marked(frame: Frame) -> bool:
    if not (frame.borders and frame.pad):
        return False
    return all(
        (min(ends) >= 0 and sum(ends) < length) or (ends == _UNSET and margins is frame.pad)
        for margins in (frame.borders, frame.pad)
        for ends, length in zip((margins[::2], margins[1::2]), frame.size, strict=True)
    )
