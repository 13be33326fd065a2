"""An Aseprite file as records, with its pixels still as they are stored."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from packrat_tasks.model.tags import Slice, Tag, UserData


class Depth(IntEnum):
    """Bits in a pixel."""

    INDEXED = 8
    GRAY = 16
    RGBA = 32


class Kind(IntEnum):
    IMAGE = 0
    GROUP = 1
    TILEMAP = 2


class Mode(IntEnum):
    """Blend modes. In lower case, the names are those of Aseprite's JSON export."""

    NORMAL = 0
    MULTIPLY = 1
    SCREEN = 2
    OVERLAY = 3
    DARKEN = 4
    LIGHTEN = 5
    COLOR_DODGE = 6
    COLOR_BURN = 7
    HARD_LIGHT = 8
    SOFT_LIGHT = 9
    DIFFERENCE = 10
    EXCLUSION = 11
    HSL_HUE = 12
    HSL_SATURATION = 13
    HSL_COLOR = 14
    HSL_LUMINOSITY = 15
    ADDITION = 16
    SUBTRACT = 17
    DIVIDE = 18


@dataclass(frozen=True, eq=False)
class Raster:
    """Rows of pixels, or of a tilemap's words.

    Rasters compare by identity, since links can have two long ones compared in every frame.
    The parser makes one object of those that are equal.
    """

    width: int
    height: int
    depth: int
    data: bytes
    compressed: bool = True


class Tileset(NamedTuple):
    tile_width: int
    tile_height: int
    tiles: Raster  # one below the other
    empty_word: int


class Tiling(NamedTuple):
    """The tileset of a tilemap, and the masks that take its words apart."""

    tileset: Tileset
    id_mask: int
    x_flip: int
    y_flip: int
    diagonal_flip: int


class Cel(NamedTuple):
    """What one layer shows in one frame."""

    x: int
    y: int
    opacity: int
    z_index: int
    raster: Raster
    tiling: Tiling | None
    user: UserData

    @property
    def has_image(self) -> bool:
        return bool(self.raster.width and self.raster.height)


class Layer(NamedTuple):
    number: int  # from the bottom, counting groups and hidden layers
    parent: int | None
    name: str
    path: str  # `group/child`, in NFC
    kind: int  # a `Kind`, unless a later Aseprite has added one
    visible: bool
    background: bool
    reference: bool
    mode: Mode
    opacity: int
    tileset: Tileset | None
    cels: dict[int, Cel]  # by frame
    user: UserData

    @property
    def is_group(self) -> bool:
        return self.kind == Kind.GROUP

    @property
    def has_art(self) -> bool:
        return bool(self.cels)


class Frame(NamedTuple):
    duration: int  # milliseconds
    palette: bytes  # RGBA, no more than the 256 entries that a pixel can name


class Document(NamedTuple):
    width: int
    height: int
    depth: Depth
    transparent_index: int
    frames: list[Frame]
    layers: list[Layer]  # bottom to top, a group before its children
    tags: list[Tag]  # as stored, so they may point past the last frame
    slices: list[Slice]
