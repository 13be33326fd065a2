"""What a bake makes."""

from collections.abc import Sequence
from typing import NamedTuple

from packrat_tasks.base.errors import Problem
from packrat_tasks.model.art import Animation, Frame, Sheet
from packrat_tasks.model.geometry import Rect

# Each page says that it is Packrat's. Editors drop a PNG chunk whose last letter is a capital.
PNG_MARK = b"paCK"
XMP_MARK = b'<x:xmpmeta xmlns:x="adobe:ns:meta/" x:xmptk="Packrat'
PREMULTIPLIED_MARK = b" premultiplied"  # follows either, on such a page
BAND_ROWS = 64  # of a page, which are compressed together


class Sprite(NamedTuple):
    """A frame on its page. The corner excludes any extrusion; a turn is as the format expects."""

    frame: Frame
    page: int
    x: int
    y: int
    turned: bool

    @property
    def covered(self) -> Rect:
        """The rectangle as it lies on the page."""
        _, _, width, height = self.frame.box
        if self.turned:
            return Rect(self.x, self.y, height, width)
        return Rect(self.x, self.y, width, height)


class Page(NamedTuple):
    """One image of an atlas, with its sprites in export order."""

    number: int | None  # in its name, from 1; a lone page usually has none
    width: int
    height: int
    sprites: tuple[Sprite, ...]
    scale: float
    image: str = ""  # its file's path, once it is encoded
    maps: tuple[tuple[str, str], ...] = ()  # likewise each map's name and path


class TileGrid(NamedTuple):
    """The cells of `packer = "grid"`. They hold the atlas's sprites in order."""

    width: int  # of a cell, without extrusion
    height: int
    columns: int
    margin: int
    spacing: int
    animations: tuple[Animation, ...]  # those that a tile plays


class PackedAtlas(NamedTuple):
    """One variant of an atlas. Every format, the preview and the report are made from this."""

    name: str
    variant: str
    scale: float
    pages: tuple[Page, ...]
    sprites: tuple[Sprite, ...]
    animations: tuple[Animation, ...]
    sheets: tuple[Sheet, ...]
    premultiplied: bool
    grid: TileGrid | None = None


class AtlasStats(NamedTuple):
    """How large a baked atlas is. The pages and the area are those of its first variant."""

    page_sizes: list[list[int]]
    sprite_area: int
    bands: int
    overruns: list[list[str]]  # of the budget, each a cause and a fix

    def problems(self, config: str) -> list[Problem]:
        return [Problem(config, *overrun) for overrun in self.overruns]

    @property
    def occupancy(self) -> float:
        return self.sprite_area / (sum(w * h for w, h in self.page_sizes) or 1)


class Output(NamedTuple):
    """A file of an atlas. `data` is None where the output folder is known to hold it already."""

    path: str  # from the output folder
    size: int
    digest: str
    data: bytes | None = None


class Edition(NamedTuple):
    """One variant in one image type, which is what one player downloads."""

    atlas: PackedAtlas
    image: str
    pages: list[Output]
    descriptors: list[Output]
    maps: Sequence[Output] = ()  # which all the editions of a variant share
    mipmaps: bool = False  # as the settings ask; only pages for the GPU hold them


class BakedFiles(NamedTuple):
    """An atlas's finished files, pages first and without the manifest."""

    files: list[Output]
    stats: AtlasStats
    warnings: list[Problem]  # with labels in place of paths
    lock: str | None = None  # the text of the layout lock that goes with them


def scale_label(scale: float, scales: Sequence[float]) -> str:
    """What follows a size at one of an atlas's scales. It is empty if there is no scale but 1."""
    return "" if set(scales) == {1} else f" at {scale:g}x"
