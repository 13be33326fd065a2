"""What the user asked for."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from packrat_tasks.model.geometry import Grid
from packrat_tasks.model.maps import MapChoice

if TYPE_CHECKING:  # A run with nothing to do needs no tags.
    from packrat_tasks.model.tags import Direction

# Generated from config/settings.py: choices
Bundles = Literal["pixi"]
Numbered = Literal["animate", "index", "suffix", "off"]
FrameNames = Literal["source", "tag"]
Effort = Literal["fast", "normal", "best"]
Packer = Literal["auto", "rectpack", "grid"]
Trim = Literal[True, False, "shared"]
Extrude = Literal["auto"]
Alpha = Literal["auto", "clear", "keep", "bleed", "premultiply"]
ColorKey = Literal[False]
ScaleFilter = Literal["smooth", "nearest"]
ImageType = Literal[
    "png",
    "png8",
    "webp",
    "webp-lossless",
    "avif",
    "jpeg",
    "astc",
    "bc7",
    "bc3",
    "etc2",
]
Bundle = Literal[False]
NineSlice = Literal[False]
# End of generated

DEFAULT_OUTPUT = "build/atlases"
DEFAULT_CACHE = ".packrat"
DEFAULT_CACHE_SIZE = 1 << 30
BUNDLES_FILE = "bundles.json"
IMPORTED_FROM = "# imported from"  # on the heading of a table that `packrat import` wrote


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


_DEFAULT_FORMAT = FormatChoice("json-array", ".json", {"animations": False, "link_pages": False})


class FrameChoice(NamedTuple):
    """A rule's `tags` and `frames`."""

    tags: tuple[str, ...] = ()
    frames: tuple[int, ...] = ()


class Narrowed(NamedTuple):
    """A rule's `pivot` or `nine_slice`, for some frames of a source."""

    choice: FrameChoice
    value: Any


class Rule(NamedTuple):
    """A `sprite` table: how to treat the sources that it matches."""

    where: str  # the list that it stands in, such as `atlas.ui.sprite`
    match: tuple[str, ...]
    values: dict[str, Any]
    added: tuple[str, ...] = ()  # the keys whose values add to earlier ones, and replace none
    only_in: tuple[str, ...] = ()  # the atlases that it is for, if not all that share its list
    choice: FrameChoice | None = None  # the frames that it is for, if not all


class ListedAnimation(NamedTuple):
    """One of an atlas's `animations`."""

    name: str
    frames: tuple[str, ...]
    direction: "Direction" = "forward"
    repeat: int = 0
    durations: tuple[int, ...] = ()  # one for each frame, in place of the frames' own


class VariantChoice(NamedTuple):
    """One of an atlas's `variants`."""

    name: str
    scale: float
    changes: dict[str, Any]  # the settings in which it differs from its atlas
    size_multiple: int = 1  # see `Variant`
    rule_multiples: tuple[tuple[float, int], ...] = ()


class Settings(NamedTuple):
    """All that decides an atlas's outputs, apart from its name and its sources."""

    # Generated from config/settings.py: settings
    formats: tuple[FormatChoice, ...] = (_DEFAULT_FORMAT,)
    numbered: Numbered = "animate"
    animations: tuple[ListedAnimation, ...] = ()
    frame_names: FrameNames = "source"
    keep_extension: bool = False
    keep_folder: bool = False
    rename: tuple[tuple[str, str], ...] = ()
    page_name: str | None = None
    descriptor_name: str | None = None
    page_link: str | None = None
    normal_suffix: str = ".normal"
    number_pages: bool = False
    max_size: tuple[int, int] = (2048, 2048)
    min_size: tuple[int, int] | None = None
    padding: int = 2
    border: int = 0
    align: int = 1
    rotate: bool = False
    power_of_two: bool = False
    square: bool = False
    multiple_of: int = 1
    keep_together: bool = True
    stable: bool = False
    effort: Effort = "normal"
    packer: Packer = "auto"
    columns: int | None = None
    trim: Trim = True
    trim_margin: int = 0
    trim_even: bool = False
    alpha_threshold: int = 0
    mesh: bool | int = False
    extrude: Extrude | int = "auto"
    alias: bool = True
    alpha: Alpha = "auto"
    color_key: str | ColorKey | None = None
    maps: tuple[MapChoice, ...] = ()
    fonts: tuple[str, ...] = ()
    layers: tuple[str, ...] = ()
    exclude_layers: tuple[str, ...] = ()
    exclude_tags: tuple[str, ...] = ()
    split_layers: bool | tuple[str, ...] = False
    split_slices: bool | tuple[str, ...] = False
    scales: tuple[float, ...] = (1.0,)
    variants: tuple[VariantChoice, ...] = ()
    whole_sizes: bool = True
    source_scale: float = 1.0
    scale_filter: ScaleFilter = "smooth"
    image: tuple[str, ...] = ("png",)
    quality: int = 90
    palette: bool = False
    dither: bool = False
    mipmaps: bool = False
    bottom_up: bool = False
    hashed_names: bool = False
    bundle: str | Bundle | None = None
    asset_names: tuple[str, ...] = ()
    budget: dict[str, int] | None = None
    sprite: tuple[Rule, ...] = ()
    # End of generated
    premultiplied: tuple[str, ...] = ()  # those of `image` that are, although `alpha` is straight
    finds_solid: bool = False  # whether a format says which frames are opaque all over

    @property
    def has_meshes(self) -> bool:
        """Whether any sprite may get one."""
        return bool(self.mesh) or any(rule.values.get("mesh") for rule in self.sprite)

    def for_atlas(self, name: str) -> "Settings":
        """Without the rules that are only for other atlases."""
        rules = tuple(rule for rule in self.sprite if not rule.only_in or name in rule.only_in)
        return self if len(rules) == len(self.sprite) else self._replace(sprite=rules)

    def alpha_of(self, image: str) -> Alpha:
        return "premultiply" if image in self.premultiplied else self.alpha


class SpriteSettings(NamedTuple):
    """The settings of one source: its atlas's, changed by the rules that match it."""

    # Generated from config/settings.py: sprite settings
    numbered: Numbered = "animate"
    rotate: bool = False
    trim: Trim = True
    trim_margin: int = 0
    trim_even: bool = False
    mesh: bool | int = False
    extrude: Extrude | int = "auto"
    color_key: str | ColorKey | None = None
    layers: tuple[str, ...] = ()
    exclude_layers: tuple[str, ...] = ()
    exclude_tags: tuple[str, ...] = ()
    split_layers: bool | tuple[str, ...] = False
    split_slices: bool | tuple[str, ...] = False
    source_scale: float = 1.0
    pivot: tuple[float, float] | None = None
    nine_slice: tuple[int, int, int, int] | NineSlice | None = None
    grid: Grid | None = None
    duration: int | None = None
    repeat: int | None = None
    # End of generated
    some_pivots: tuple[Narrowed, ...] = ()  # They win over `pivot`, and later ones over earlier.
    some_borders: tuple[Narrowed, ...] = ()  # the same for `nine_slice`

    @property
    def extrusion(self) -> int:
        """The room that `extrude` takes on each side."""
        return 0 if self.extrude == "auto" else self.extrude


def name_for_scale(scale: float) -> str:
    return "" if scale == 1 else f"@{scale:g}x"


class Variant(NamedTuple):
    """An atlas at one scale. The steps from reading to exporting take these one at a time."""

    atlas: str
    name: str  # what it adds to the atlas's name: by default `@2x`, or nothing at scale 1
    scale: float
    settings: Settings
    size_multiple: int = 1  # Sources are padded to this, so that every variant's sizes are whole.
    rule_multiples: tuple[tuple[float, int], ...] = ()  # The same, by a rule's `source_scale`.

    @property
    def factor(self) -> float:
        """What it multiplies the art's lengths by."""
        return self.scale / self.settings.source_scale

    @property
    def at_scale(self) -> str:
        """Words for a message, unless this is the art as drawn."""
        return "" if self.scale == self.settings.source_scale == 1 else f" at scale {self.scale:g}"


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
    match_name: str = ""  # its name without that of its `each` table

    @property
    def variants(self) -> list[Variant]:
        name, settings = self.name, self.settings
        if not settings.variants:
            return [Variant(name, name_for_scale(s), s, settings) for s in settings.scales]
        return [
            Variant(
                name,
                v.name,
                v.scale,
                settings._replace(**v.changes),
                v.size_multiple,
                v.rule_multiples,
            )
            for v in settings.variants
        ]

    @property
    def largest_variant(self) -> Variant:
        return max(self.variants, key=lambda variant: variant.factor)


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
    bundles: Bundles | None = None
    profile: str = ""
    configured_outputs: tuple[str, ...] = ()  # the config's own, and then those of its profiles
    has_name_patterns: bool = False  # whether an output's path may not start with its atlas's name
    project: str = "../.."  # the root in manifests: its path from the config's `output`
    owner: str | None = None  # its path from the folder in use, if `project` cannot tell that
    output_is_configured: bool = True  # and not set by the environment

    def shown(self, path: str) -> str:
        """A path as messages give it: from the config's folder, if it lies below that."""
        return path.removeprefix(os.path.join(self.root, "")).replace(os.sep, "/")


class Job(NamedTuple):
    """One atlas to keep up to date."""

    workspace: Workspace
    recipe: Recipe

    @property
    def id(self) -> "AtlasId":
        return self.workspace.config, self.recipe.name


AtlasId = tuple[str, str]
"""The names of a config and of one of its atlases."""


def shown_names(atlases: Iterable[AtlasId]) -> dict[AtlasId, str]:
    """Each atlas's own name, but `CONFIG:NAME` where an earlier config has one of that name."""
    owners: dict[str, str] = {}
    return {
        (config, name): name if owners.setdefault(name, config) == config else f"{config}:{name}"
        for config, name in atlases
    }
