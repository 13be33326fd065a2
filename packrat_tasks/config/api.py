"""The config as typed Python. Its keys and values are those of `packrat.toml`."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Literal, Required, TypedDict, Unpack

from packrat_tasks.base.errors import Problem, fail_on
from packrat_tasks.model import settings as model

StrPath = str | PathLike[str]


class AnimationTable(TypedDict, total=False):
    """One of `animations`, with more than its frames."""

    frames: Required[Sequence[str]]
    direction: Literal["forward", "reverse", "pingpong", "pingpong_reverse"]
    repeat: int
    duration: int | Sequence[int]


class GridTable(TypedDict, total=False):
    """A rule's `grid`, for a sheet with gaps or a ragged edge."""

    size: Required[int | Sequence[int]]
    margin: int
    spacing: int


class ImageTable(TypedDict, total=False):
    """An `image` with its container, or a plugin's type."""

    type: Required[str]
    container: Literal["dds", "ktx", "ktx2"]


class SpriteRule(TypedDict, total=False):
    """One `sprite` table."""

    # Generated from config/settings.py: rule keys
    numbered: model.Numbered
    rotate: bool
    trim: model.Trim
    trim_margin: int
    trim_even: bool
    mesh: bool | int
    extrude: model.Extrude | int
    color_key: str | model.ColorKey
    layers: str | Sequence[str]
    exclude_layers: str | Sequence[str]
    exclude_tags: str | Sequence[str]
    split_layers: bool | str | Sequence[str]
    split_slices: bool | str | Sequence[str]
    source_scale: float
    match: Required[StrPath | Sequence[StrPath]]
    only_in: str | Sequence[str]
    pivot: Sequence[float]
    nine_slice: Sequence[int] | model.NineSlice
    grid: int | Sequence[int] | GridTable
    duration: int
    repeat: int
    tags: str | Sequence[str]
    frames: int | Sequence[int]
    # End of generated


class Variant(TypedDict, total=False):
    """One of `variants`."""

    scale: float
    name: str
    # Generated from config/settings.py: variant keys
    max_size: int | Sequence[int]
    min_size: int | Sequence[int]
    padding: int
    border: int
    align: int
    rotate: bool
    power_of_two: bool
    square: bool
    multiple_of: int
    keep_together: bool
    stable: bool
    effort: model.Effort
    packer: model.Packer
    columns: int
    trim: model.Trim
    trim_margin: int
    trim_even: bool
    alpha_threshold: int
    mesh: bool | int
    extrude: model.Extrude | int
    alias: bool
    alpha: model.Alpha
    fonts: StrPath | Sequence[StrPath]
    source_scale: float
    scale_filter: model.ScaleFilter
    image: model.ImageType | ImageTable | Sequence[model.ImageType | ImageTable]
    quality: int
    palette: bool
    dither: bool
    mipmaps: bool
    bottom_up: bool
    hashed_names: bool
    budget: Mapping[str, int | str]
    # End of generated


class AtlasSettings(TypedDict, total=False):
    """What an `Atlas`, or the `defaults` of a `Project`, may set."""

    # Generated from config/settings.py: atlas keys
    exclude: StrPath | Sequence[StrPath]
    after: str | Sequence[str]
    allow_empty: bool
    formats: str | Sequence[str | Mapping[str, str | bool]]
    numbered: model.Numbered
    animations: Mapping[str, Sequence[str] | AnimationTable]
    frame_names: model.FrameNames
    keep_extension: bool
    keep_folder: bool
    rename: Sequence[Sequence[str]]
    page_name: StrPath
    descriptor_name: StrPath
    page_link: str
    normal_suffix: str
    number_pages: bool
    max_size: int | Sequence[int]
    min_size: int | Sequence[int]
    padding: int
    border: int
    align: int
    rotate: bool
    power_of_two: bool
    square: bool
    multiple_of: int
    keep_together: bool
    stable: bool
    effort: model.Effort
    packer: model.Packer
    columns: int
    trim: model.Trim
    trim_margin: int
    trim_even: bool
    alpha_threshold: int
    mesh: bool | int
    extrude: model.Extrude | int
    alias: bool
    alpha: model.Alpha
    color_key: str | model.ColorKey
    maps: Mapping[str, str | Mapping[str, str]]
    fonts: StrPath | Sequence[StrPath]
    layers: str | Sequence[str]
    exclude_layers: str | Sequence[str]
    exclude_tags: str | Sequence[str]
    split_layers: bool | str | Sequence[str]
    split_slices: bool | str | Sequence[str]
    scales: float | Sequence[float]
    variants: Sequence[Variant]
    whole_sizes: bool
    source_scale: float
    scale_filter: model.ScaleFilter
    image: model.ImageType | ImageTable | Sequence[model.ImageType | ImageTable]
    quality: int
    palette: bool
    dither: bool
    mipmaps: bool
    bottom_up: bool
    hashed_names: bool
    bundle: str | model.Bundle
    asset_names: str | Sequence[str]
    budget: Mapping[str, int | str]
    sprite: Sequence[SpriteRule]
    # End of generated


class AtlasInProfile(AtlasSettings, total=False):
    sources: StrPath | Sequence[StrPath]
    each: StrPath | Sequence[StrPath]


class Profile(AtlasSettings, total=False):
    """One `[profile.NAME]` table."""

    output: StrPath
    bundles: model.Bundles
    atlas: Mapping[str, AtlasInProfile]


class Atlas:
    """One `[atlas.NAME]` table. Give either `sources` or `each`."""

    def __init__(
        self,
        name: str,
        sources: StrPath | Sequence[StrPath] = (),
        *,
        each: StrPath | Sequence[StrPath] = (),
        **settings: Unpack[AtlasSettings],
    ) -> None:
        self.name = name
        self._table = {"sources": sources, "each": each, **settings}


class Project:
    """A whole config. Paths count from the folder of `dodo.py`."""

    def __init__(
        self,
        atlases: Atlas | Iterable[Atlas],
        *,
        output: StrPath = model.DEFAULT_OUTPUT,
        cache: StrPath = model.DEFAULT_CACHE,
        cache_size: int | str | None = None,
        remote: StrPath | None = None,
        bundles: model.Bundles | None = None,
        defaults: AtlasSettings | None = None,
        profiles: Mapping[str, Profile] | None = None,
    ) -> None:
        self._atlases: list[object] = [*atlases] if isinstance(atlases, Iterable) else [atlases]
        self._table: dict[str, object] = {
            "output": output,
            "cache": cache,
            "defaults": defaults or {},
            "profile": profiles or {},
        }
        optional = {"cache_size": cache_size, "remote": remote, "bundles": bundles}
        self._table |= {key: value for key, value in optional.items() if value is not None}


def as_tables(project: Project, config: str) -> dict[str, object]:
    """The project as TOML would give it. Raises PackratError for what TOML could not say."""
    tables: dict[str, object] = {}
    problems = []
    for atlas in project._atlases:
        if not isinstance(atlas, Atlas):
            cause = f"`atlases` holds a {type(atlas).__name__}, not an Atlas"
            problems.append(Problem(config, cause, 'Write it as [Atlas("ui", sources=["art"])]'))
        elif tables.setdefault(str(atlas.name), atlas._table) is not atlas._table:
            problems.append(Problem(config, f"two atlases are named `{atlas.name}`", "Rename one"))
    fail_on(problems)
    return {**project._table, "atlas": tables}
