"""The frozen records that pass between the steps of a bake.

Lengths are pixels and times are milliseconds. Coordinates count from the top left, with y down.
Paths use `/` on every system.
"""

import os
from typing import Any, Literal, NamedTuple

from packrat_tasks.errors import Problem
from packrat_tasks.geometry import Rect
from packrat_tasks.markup import Markup, Names, NinePatch

Alpha = Literal["auto", "clear", "keep", "bleed", "premultiply"]
Effort = Literal["fast", "normal", "best"]
Extrude = int | Literal["auto"]
FrameNames = Literal["source", "tag"]
ImageType = Literal["png", "png8", "webp", "webp-lossless", "avif", "jpeg"]
Numbered = Literal["animate", "index", "suffix", "off"]
Packer = Literal["auto", "rectpack"]
ScaleFilter = Literal["smooth", "nearest"]
Trim = bool | Literal["shared"]

EXTENSIONS: dict[ImageType, str] = {
    "png": ".png",
    "png8": ".png",
    "webp": ".webp",
    "webp-lossless": ".webp",
    "avif": ".avif",
    "jpeg": ".jpg",
}
# Each page says that it is Packrat's. Editors drop a PNG chunk whose last letter is a capital.
PNG_MARK = b"paCK"
XMP_MARK = b'<x:xmpmeta xmlns:x="adobe:ns:meta/" x:xmptk="Packrat'
PREMULTIPLIED_MARK = b" premultiplied"  # follows either, on such a page
BAND_ROWS = 64  # of a page, which are compressed together
DEFAULT_DURATION = 100
DEFAULT_OUTPUT = "build/atlases"
DEFAULT_CACHE_SIZE = 1 << 30
STILL = -1  # the index of a frame that stands alone


# What the user asked for


class FormatChoice(NamedTuple):
    """A format of an atlas, with a value for each of its options."""

    name: str
    suffix: str
    options: dict[str, Any]

    @property
    def suffixes(self) -> list[str]:
        """The endings of all the files that it writes."""
        further = (value for key, value in self.options.items() if key.endswith("_suffix"))
        return [self.suffix, *further]

    def marked(self, mark: str) -> "FormatChoice":
        """The same, with something before each of those endings."""
        options = {k: mark + v if k.endswith("_suffix") else v for k, v in self.options.items()}
        return FormatChoice(self.name, mark + self.suffix, options)


class Rule(NamedTuple):
    """A `sprite` table: how to treat the sources that it matches."""

    where: str  # the list that it stands in, such as `atlas.ui.sprite`
    match: tuple[str, ...]
    values: dict[str, Any]


class Settings(NamedTuple):
    """All that decides an atlas's outputs, apart from its name and its sources."""

    formats: tuple[FormatChoice, ...] = (FormatChoice("json-array", ".json", {}),)
    max_size: tuple[int, int] = (2048, 2048)
    padding: int = 2
    border: int = 0
    extrude: Extrude = "auto"
    trim: Trim = True
    alpha_threshold: int = 0
    rotate: bool = False
    alias: bool = True
    power_of_two: bool = False
    square: bool = False
    multiple_of: int = 1
    alpha: Alpha = "auto"
    effort: Effort = "normal"
    packer: Packer = "auto"
    keep_together: bool = True
    numbered: Numbered = "animate"
    keep_extension: bool = False
    number_pages: bool = False
    stable: bool = False
    frame_names: FrameNames = "source"
    layers: tuple[str, ...] = ()
    exclude_layers: tuple[str, ...] = ()
    exclude_tags: tuple[str, ...] = ()
    split_layers: bool | tuple[str, ...] = False
    scales: tuple[float, ...] = (1.0,)
    source_scale: float = 1.0
    scale_filter: ScaleFilter = "smooth"
    image: tuple[ImageType, ...] = ("png",)
    quality: int = 90
    dither: bool = False
    hashed_names: bool = False
    budget: dict[str, int] | None = None
    sprite: tuple[Rule, ...] = ()
    anticlockwise: bool = False  # how sprites turn; no key sets this, but the formats do

    @property
    def factor(self) -> float:
        """What a variant multiplies the art's lengths by."""
        return self.scales[0] / self.source_scale

    def formats_for(self, image: ImageType) -> list[FormatChoice]:
        """Each of several image types has descriptors of its own, such as `ui.webp.json`."""
        return [f.marked(EXTENSIONS[image]) if self.image[1:] else f for f in self.formats]


class Recipe(NamedTuple):
    """How to bake one atlas or, if it has `each`, the pattern for several."""

    name: str
    settings: Settings
    sources: tuple[str, ...] = ()
    each: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    allow_empty: bool = False
    match: str | None = None  # the folder or file for which `each` made this atlas
    above_match: str = ""  # what leads from the fixed part of `each` into that folder: `cave/`

    @property
    def variants(self) -> list["Recipe"]:
        """A recipe for each scale. The steps take these one at a time."""
        settings = self.settings
        return [self._replace(settings=settings._replace(scales=(s,))) for s in settings.scales]

    @property
    def mark(self) -> str:
        """What a variant adds to its atlas's name."""
        scale = self.settings.scales[0]
        return "" if scale == 1 else f"@{scale:g}x"

    @property
    def stem(self) -> str:
        """What the paths of a variant's files start with."""
        return self.name + self.mark


class Shard(NamedTuple):
    number: int = 1  # from 1
    total: int = 1


class Workspace(NamedTuple):
    """Where a project lives on this machine, and how it runs there. Folders are absolute."""

    config: str  # the config's name in manifests and messages, from the folder of dodo.py
    root: str
    output: str
    cache: str
    cache_size: int = DEFAULT_CACHE_SIZE
    trust_cache: bool = True
    remote: str | None = None  # a folder, or a URL that may hold a secret
    writes_remote: bool = False
    shard: Shard = Shard()
    jobs: int | None = None
    report: str | None = None
    project: str = "../.."  # the root in manifests: its path from the config's `output`
    owner: str | None = None  # its path from the folder in use, if `project` cannot tell that
    output_is_configured: bool = True  # and not set by the environment

    def shown(self, path: str) -> str:
        """A path as messages give it: from the config's folder, if it lies below that."""
        return path.removeprefix(os.path.join(self.root, "")).replace(os.sep, "/")


class Job(NamedTuple):
    """One atlas to keep current."""

    workspace: Workspace
    recipe: Recipe


# What the art holds


class Source(NamedTuple):
    """One art file of an atlas or, once it is read, one layer that was split from it."""

    name: str
    path: str  # from the config's folder
    digest: str


class Cut(NamedTuple):
    """What is kept of one frame of a source."""

    box: Rect
    picture: str  # a hash of the kept pixels
    duration: int | None


class Reading(NamedTuple):
    """All that a bake needs to know of a source, short of its pixels."""

    width: int  # like the markup and the patch, this is before any scaling, and the cuts after
    height: int
    cuts: tuple[Cut, ...]
    layer: str = ""  # if it was split from its file
    markup: Markup | None = None  # of an Aseprite file
    warnings: tuple[tuple[str, str], ...] = ()  # each a cause and a mend
    patch: NinePatch | None = None  # of a `.9.png`, whose size excludes its markers
    names: Names | None = None  # of an Aseprite file, with the first of its readings
    repeat: int = 0  # how often an animated image plays; 0 for ever


def indexed(name: str, number: int) -> str:
    """A frame's name with its index, if it has one: `walk_0003`."""
    return name if number == STILL else f"{name}_{number:04}"


class Frame(NamedTuple):
    """A named frame of an atlas."""

    name: str
    number: int  # its index among the frames of that name, or STILL
    source: str  # the path of its file
    cel: int  # counts the frames of all sources; shared by frames that name one cel twice
    cel_name: tuple[str, int]  # its source's name and its index there, whatever the frame is called
    width: int  # untrimmed
    height: int
    box: Rect
    picture: str
    duration: int
    extrude: int
    auto_extrude: bool  # into the padding, where the art touches its canvas
    may_turn: bool
    pivot: tuple[float, float] | None  # as fractions of the untrimmed size
    centre: Rect | None  # the part of a nine-slice that stretches
    patch: NinePatch | None = None  # of a `.9.png`, with a rule's borders in place of its own

    @property
    def full_name(self) -> str:
        """The name in formats that have no index."""
        return indexed(self.name, self.number)

    @property
    def trimmed(self) -> bool:
        return (self.box.width, self.box.height) != (self.width, self.height)


class Animation(NamedTuple):
    """One cycle of frames in playing order, as positions in the atlas's list of frames."""

    name: str
    frames: tuple[int, ...]
    repeat: int = 0  # 0 for ever


class Sheet(NamedTuple):
    """The frames of an Aseprite file, another animated source or a numbered run, as stored."""

    name: str
    source: str  # the path of its first file
    frames: tuple[int, ...]
    markup: Markup | None
    repeat: int = 0  # of one without markup


class Cast(NamedTuple):
    """The frames of an atlas in export order, and how they belong together."""

    frames: tuple[Frame, ...]
    animations: tuple[Animation, ...]
    sheets: tuple[Sheet, ...]


# What a bake makes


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

    stem: str  # its path from the output folder, without an extension
    width: int
    height: int
    sprites: tuple[Sprite, ...]
    scale: float
    image: str = ""  # its file's path, once it is painted


class PackedAtlas(NamedTuple):
    """The one description from which every format is written."""

    name: str
    stem: str  # what its files' paths start with: the name, and a variant's mark
    scale: float
    pages: tuple[Page, ...]
    sprites: tuple[Sprite, ...]
    animations: tuple[Animation, ...]
    sheets: tuple[Sheet, ...]
    premultiplied: bool
    final_paths: dict[str, str]  # of each descriptor that has been given so far, by its plain path


class Extent(NamedTuple):
    """How large a baked atlas is. The pages and the area are those of its first variant."""

    page_sizes: list[list[int]]
    sprite_area: int
    bands: int
    overruns: list[list[str]]  # of the budget, each a cause and a mend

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
    image: ImageType
    pages: list[Output]
    descriptors: list[Output]

    @property
    def costs(self) -> dict[str, int]:
        """What a `budget` limits."""
        return {
            "bytes": sum(file.size for file in (*self.pages, *self.descriptors)),
            "pages": len(self.pages),
            "memory": sum(4 * page.width * page.height for page in self.atlas.pages),
        }
