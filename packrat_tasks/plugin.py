"""What a format or an image type of your own is made of. Templates see the same `BakedAtlas`.

This module is public: fields may be added, but none is removed or given another meaning.
Lengths are pixels and times are milliseconds. Coordinates count from the top left, with y down.
"""

# Nothing here may tell where a source lies: an atlas's key holds only its sources' names.

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from PIL import Image

__all__ = [
    "Animation",
    "BakedAtlas",
    "Format",
    "ImageOptions",
    "ImageType",
    "Mesh",
    "Page",
    "Sprite",
]


@dataclass(frozen=True, kw_only=True, slots=True)
class Mesh:
    """Triangles that cover a sprite's visible pixels."""

    vertices: tuple[tuple[int, int], ...]  # upright, from the untrimmed top left
    vertices_uv: tuple[tuple[int, int], ...]  # the same corners, in the page's pixels
    triangles: tuple[tuple[int, int, int], ...]  # positions in those, from 0


@dataclass(frozen=True, kw_only=True, slots=True)
class Sprite:
    """A frame on its page. A rotated one lies turned clockwise, and covers `height` by `width`."""

    name: str  # unique in the atlas: `coin_0002`
    base_name: str  # without the index: `coin`
    index: int | None  # among the frames of that base name; None for a still
    page: int  # its page's position in `BakedAtlas.pages`
    x: int
    y: int
    width: int  # of what trimming kept, upright
    height: int
    rotated: bool
    trimmed: bool
    offset_x: int  # the margins that were trimmed from the left and the top
    offset_y: int
    source_width: int  # untrimmed
    source_height: int
    duration: int
    pivot: tuple[float, float] | None  # as fractions of the untrimmed size
    nine_slice: tuple[int, int, int, int] | None  # the left, top, right and bottom borders
    mesh: Mesh | None = None


@dataclass(frozen=True, kw_only=True, slots=True)
class Page:
    name: str  # its path from the output folder, without an extension
    index: int  # from 0
    image: str  # its file's name; descriptors lie in the same folder
    width: int
    height: int
    sprites: tuple[Sprite, ...]
    maps: Mapping[str, str] = field(default_factory=dict, hash=False)  # like `image`, by name


@dataclass(frozen=True, kw_only=True, slots=True)
class Animation:
    name: str
    frames: tuple[Sprite, ...]  # one cycle, in playing order
    repeat: int  # 0 for ever


@dataclass(frozen=True, kw_only=True, slots=True)
class BakedAtlas:
    name: str
    pages: tuple[Page, ...]
    sprites: tuple[Sprite, ...]
    animations: tuple[Animation, ...]
    premultiplied: bool
    scale: float


@dataclass(frozen=True, kw_only=True, slots=True)
class Format:
    """What an entry point in the group `packrat.exporters` refers to.

    `export` takes the atlas and a value for each option. It yields each file as the name of the
    atlas or of a page, to which Packrat adds the suffix, and its text. Its results are cached, so
    they must depend on its arguments alone.

    `options` gives each option's default: text, or true or false. `limits` gives, for `rotate`,
    `trim`, `alpha`, `power_of_two` or `square`, the values that readers can draw, best first.

    For pages for the GPU, `gpu_limits` replaces those of the same keys. It may also limit `image`
    to types such as `"bc7.ktx"`, or to none, and `bottom_up` and `mipmaps`. With mipmaps,
    `mipmap_limits` replaces those in turn.
    """

    suffix: str
    export: Callable[[BakedAtlas, Mapping[str, Any]], Iterable[tuple[str, str]]]
    options: Mapping[str, str | bool] = field(default_factory=dict)
    limits: Mapping[str, Sequence[str | bool]] = field(default_factory=dict)
    gpu_limits: Mapping[str, Sequence[str | bool]] = field(default_factory=dict)
    mipmap_limits: Mapping[str, Sequence[str | bool]] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True, slots=True)
class ImageOptions:
    effort: Literal["fast", "normal", "best"]
    quality: int  # from 1 to 100
    premultiplied: bool  # whether the page's pixels are
    mark: bytes  # Within 4 KiB of either end of the file, it shows the page to be Packrat's.


@dataclass(frozen=True, kw_only=True, slots=True)
class ImageType:
    """What an entry point in the group `packrat.images` refers to.

    `encode` takes an RGBA page and gives its file's bytes. They are cached, so they must depend on
    its arguments alone. `decode` reads a page back, or gives None for a file of another type. A
    type that Pillow can read needs none.
    """

    extension: str
    encode: Callable[["Image.Image", ImageOptions], bytes]
    decode: Callable[[bytes], "Image.Image | None"] | None = None
    bytes_per_pixel: int = 4  # in a game's memory
    lossless: bool = False
    has_alpha: bool = True
