"""What the user asked for."""

import os
from typing import Any, Literal, NamedTuple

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
DEFAULT_OUTPUT = "build/atlases"
DEFAULT_CACHE_SIZE = 1 << 30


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
