"""The config as typed Python. Its keys and values are those of `packrat.toml`."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Required, TypedDict, Unpack

from packrat_tasks.base.errors import Problem, fail_on
from packrat_tasks.model.settings import (
    DEFAULT_OUTPUT,
    Alpha,
    Effort,
    Extrude,
    FrameNames,
    ImageType,
    Numbered,
    Packer,
    ScaleFilter,
    Trim,
)

StrPath = str | PathLike[str]

DEFAULT_CACHE = ".packrat"


class _ForAtlasOrRule(TypedDict, total=False):
    trim: Trim
    extrude: Extrude
    rotate: bool
    layers: str | Sequence[str]
    exclude_layers: str | Sequence[str]
    exclude_tags: str | Sequence[str]
    split_layers: bool | str | Sequence[str]


class SpriteRule(_ForAtlasOrRule, total=False):
    match: Required[str | Sequence[str]]
    pivot: Sequence[float]
    nine_slice: Sequence[int]
    grid: int | Sequence[int]
    duration: int


class AtlasSettings(_ForAtlasOrRule, total=False):
    """What an `Atlas`, or the `defaults` of a `Project`, may set."""

    exclude: StrPath | Sequence[StrPath]
    after: str | Sequence[str]
    allow_empty: bool
    formats: str | Sequence[str | Mapping[str, str | bool]]
    max_size: int | Sequence[int]
    padding: int
    border: int
    alpha_threshold: int
    alias: bool
    power_of_two: bool
    square: bool
    multiple_of: int
    alpha: Alpha
    effort: Effort
    packer: Packer
    keep_together: bool
    numbered: Numbered
    keep_extension: bool
    number_pages: bool
    stable: bool
    frame_names: FrameNames
    scales: float | Sequence[float]
    source_scale: float
    scale_filter: ScaleFilter
    image: ImageType | Sequence[ImageType]
    quality: int
    dither: bool
    hashed_names: bool
    budget: Mapping[str, int | str]
    sprite: Sequence[SpriteRule]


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
        output: StrPath = DEFAULT_OUTPUT,
        cache: StrPath = DEFAULT_CACHE,
        cache_size: int | str | None = None,
        remote: StrPath | None = None,
        defaults: AtlasSettings | None = None,
    ) -> None:
        self._atlases: list[object] = [*atlases] if isinstance(atlases, Iterable) else [atlases]
        self._table: dict[str, object] = {
            "output": output,
            "cache": cache,
            "defaults": defaults or {},
        }
        optional = {"cache_size": cache_size, "remote": remote}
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
