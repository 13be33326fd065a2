"""Writing a libGDX region that has `pad` as a `.9.png`, since no `sprite` rule can set `pad`."""

from collections.abc import Sequence

from PIL import Image

from packrat_tasks.base.errors import Problem
from packrat_tasks.base.raster import crop
from packrat_tasks.descriptors.fields import quoted
from packrat_tasks.descriptors.records import ParsedFrame
from packrat_tasks.sources.find.discovery import nine_patch_names

SUFFIX = ".9"

_BLACK = (0, 0, 0, 255)
_UNSET = (-1, -1)  # an axis of `pad` for which the source had no line


def drop_unmarkable_pads(
    frames: Sequence[ParsedFrame], names: Sequence[str]
) -> tuple[list[ParsedFrame], list[Problem]]:
    """Remove each `pad` that a `.9.png` cannot express, and return a warning for it."""
    known = nine_patch_names({*names, *(name + SUFFIX for name in names)})
    result, warnings = [], []
    for frame, name in zip(frames, names, strict=True):
        is_dropped = frame.pad and not (name + SUFFIX in known and _can_be_marked(frame))
        result.append(frame._replace(pad=None) if is_dropped else frame)
        if is_dropped:
            cause = f"the frame {quoted(frame.name)} has a `pad` that a .9.png cannot express"
            warnings.append(Problem(str(frame.field.file), cause, "Set the padding in the game"))
    return result, warnings


def add_guides(sprite: Image.Image, frame: ParsedFrame) -> Image.Image:
    """Add the one-pixel border whose lines mark what stretches and where the content goes."""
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


def _can_be_marked(frame: ParsedFrame) -> bool:
    if not (frame.borders and frame.pad):
        return False
    return all(
        (min(ends) >= 0 and sum(ends) < length) or (ends == _UNSET and margins is frame.pad)
        for margins in (frame.borders, frame.pad)
        for ends, length in zip((margins[::2], margins[1::2]), frame.size, strict=True)
    )
