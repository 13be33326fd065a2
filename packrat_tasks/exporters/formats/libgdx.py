"""The text atlas of libGDX and Spine, one file for all pages.

It uses the older syntax, with every line present and in order. Current parsers accept both
syntaxes, and old ones depend on the order of the lines.
"""

import re
from collections.abc import Iterator

from packrat_tasks.base.errors import Problem
from packrat_tasks.exporters.base import (
    IN_KTX,
    TOP_DOWN,
    Descriptors,
    Exporter,
    GpuNeeds,
    Option,
    link,
)
from packrat_tasks.exporters.measures import borders, bottom_margin, pivot_in_pixels
from packrat_tasks.exporters.refusals import check_atlas_name, unwritable
from packrat_tasks.model.art import STILL, Frame, FrameSet
from packrat_tasks.model.atlas import PackedAtlas, Sprite
from packrat_tasks.model.settings import FormatChoice, Settings
from packrat_tasks.outputs.paths import EditionPaths

_FILTERS = {
    "nearest": "Nearest, Nearest",
    "linear": "Linear, Linear",
    "mipmap": "MipMapLinearLinear, Linear",
}
# Parsers trim each line, and read any line with a colon as a property of the previous region.
_FORBIDDEN = re.compile(r"[:\r\n]|^[\s\0- ]|[\s\0- ]$")
_HOLDER = "a libGDX atlas, which allows no colon, line break, or space at either end"


def export(atlas: PackedAtlas, choice: FormatChoice, paths: EditionPaths) -> Descriptors:
    check_atlas_name(atlas, _FORBIDDEN, _HOLDER)
    path, options = paths.descriptor(choice.suffix), choice.options
    parts = []
    for page in atlas.pages:
        parts.append(
            f"\n{link(path, page.image)}\nsize: {page.width}, {page.height}\nformat: RGBA8888\n"
            f"filter: {_FILTERS[options['filter']]}\nrepeat: none\n"
        )
        if atlas.premultiplied:
            parts.append("pma: true\n")
        for sprite in page.sprites:
            parts.append(_region(sprite, options["indexes"]))
            if options["extras"]:
                parts.append(_extras(sprite.frame))
    yield path, "".join(parts)


def _region(sprite: Sprite, indexes: bool) -> str:
    frame = sprite.frame
    name, index = (frame.name, frame.number) if indexes else (frame.full_name, STILL)
    split = _nine_slice(frame) if frame.centre else ""
    return (
        f"{name}\n"
        f"  rotate: {'true' if sprite.turned else 'false'}\n"
        f"  xy: {sprite.x}, {sprite.y}\n"
        f"  size: {frame.box.width}, {frame.box.height}\n"
        f"{split}"
        f"  orig: {frame.width}, {frame.height}\n"
        f"  offset: {frame.box.x}, {bottom_margin(frame)}\n"
        f"  index: {index}\n"
    )


def _nine_slice(frame: Frame) -> str:
    """Left, right, top and bottom. An axis with no guide is written as libGDX's packer does."""
    left, top, right, bottom = borders(frame)
    split, pad = (left, right, top, bottom), None
    if frame.patch:
        (across, down), content = frame.patch
        if across or down:
            split = (*(across or (0, frame.width)), *(down or (0, frame.height)))
        if any(content):
            pad = (*(content[0] or (-1, -1)), *(content[1] or (-1, -1)))
        if pad == split and (across or down):
            pad = None
    line = "  {}: {}, {}, {}, {}\n".format
    return line("split", *split) + (line("pad", *pad) if pad else "")


def _extras(frame: Frame) -> str:
    """Custom values, which must be whole numbers. Like `offset`, the pivot counts upwards."""
    x, y = pivot_in_pixels(frame)
    pivot = f"  pivot: {round(x)}, {round(frame.height - y)}\n" if frame.pivot else ""
    return f"  duration: {frame.duration}\n{pivot}"


def _unwritable_names(frame_set: FrameSet, choice: FormatChoice) -> Iterator[Problem]:
    indexes = choice.options["indexes"]
    names = ((f.name if indexes else f.full_name, f.source) for f in frame_set.frames)
    return unwritable(names, _FORBIDDEN.search, _HOLDER)


def _defaults(choice: FormatChoice) -> dict[str, object]:
    """WebGL 1 and OpenGL ES 2 draw mipmaps of other sizes black."""
    return {"power_of_two": True} if choice.options["filter"] == "mipmap" else {}


def _gpu(choice: FormatChoice, settings: Settings) -> GpuNeeds:
    """The GPU cannot make the mipmaps of a compressed page."""
    levels = {"mipmaps": (True,)} if choice.options["filter"] == "mipmap" else {}
    return GpuNeeds(IN_KTX, {**TOP_DOWN, **levels})


EXPORTER = Exporter(
    ".atlas",
    export,
    options={
        "filter": Option("nearest", choices=tuple(_FILTERS)),
        "indexes": Option(True),
        "extras": Option(False),
    },
    defaults=_defaults,
    turn="anticlockwise",
    errors=(_unwritable_names,),
    plays_by_index=True,
    gpu=_gpu,
)
