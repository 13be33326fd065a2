"""What the read step learns about a source."""

from typing import Any, NamedTuple

from packrat_tasks.model.geometry import Rect, Size
from packrat_tasks.model.tags import Markup, Names, NinePatch


class TrimmedFrame(NamedTuple):
    """One frame of a source, after scaling and trimming."""

    box: Rect
    picture: str  # a hash of the kept pixels
    duration: int | None
    mask: str = ""  # a hash of which pixels are visible, if it is to have a mesh
    is_solid: bool = False  # whether all the kept pixels are opaque, if a format asks


class SourceInfo(NamedTuple):
    """All that a bake needs to know about a source, except its pixels."""

    width: int  # before scaling, as are `markup` and `patch`
    height: int
    frames: tuple[TrimmedFrame, ...]
    layer: str = ""  # if it was split from its file: a layer's name, a slice's, or `layer/slice`
    markup: Markup | None = None  # of an Aseprite file
    warnings: tuple[tuple[str, str], ...] = ()  # each a cause and a fix
    patch: NinePatch | None = None  # of a `.9.png`, whose size excludes its markers
    names: Names | None = None  # of an Aseprite file; only its first part has them
    repeat: int = 0  # how often an animated image plays; 0 for ever
    unpadded: Size | None = None  # its size as drawn, if it was padded for the sake of a variant
    columns: int = 0  # of the sheet, if `grid` cut it
    slice: str = ""  # the one that it was cut by

    @staticmethod
    def from_json(fields: list[Any]) -> "SourceInfo":
        """Restore the tuples and records, which JSON stores as lists."""
        width, height, frames, layer, markup, warnings, patch, names, repeat, unpadded, *last = (
            fields
        )
        frames = tuple(TrimmedFrame(Rect(*box), *rest) for box, *rest in frames)
        markup = markup and Markup.from_json(*markup)
        patch = patch and NinePatch(*((x and tuple(x), y and tuple(y)) for x, y in patch))
        names = names and Names(*map(tuple, names))
        rest = (*warnings,), patch, names, repeat, unpadded and tuple(unpadded)
        return SourceInfo(width, height, frames, layer, markup, *rest, *last)
