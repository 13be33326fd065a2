"""The measurements of each atlas. They hold no pixels."""

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

from packrat_tasks.bake.budget import costs_of, largest
from packrat_tasks.model.atlas import Edition, PackedAtlas, scale_label
from packrat_tasks.model.settings import Recipe
from packrat_tasks.pages.encode import ENCODERS
from packrat_tasks.preview.state import AtlasProblem

MOST_COSTLY = 10


class Rectangle(NamedTuple):
    """A rectangle of an atlas, under the name of the first frame that it shows."""

    atlas: str
    name: str
    source: str
    width: int
    height: int
    memory: int  # its share of a page's, in the atlas's first image type
    scale: float  # of the variant in which it was measured
    scale_label: str


class EditionFigures(NamedTuple):
    scale: float
    image: str
    occupancy: float
    costs: dict[str, int]  # by the keys of `budget`
    over: list[str]  # the keys whose budget is exceeded
    budget: dict[str, int]
    overdraw_saved: float | None  # None if no sprite has a mesh


class AtlasFigures(NamedTuple):
    name: str
    frames: int
    budget: dict[str, int]
    editions: list[EditionFigures]
    costliest: list[Rectangle]
    scale_label: str  # of its first edition


class Duplicate(NamedTuple):
    """One picture that is stored several times, in one atlas or in several."""

    copies: list[Rectangle]

    @property
    def waste(self) -> int:
        return sum(copy.memory for copy in self.copies[1:])


class Findings(NamedTuple):
    atlases: list[AtlasFigures]
    duplicates: list[Duplicate]
    errors: list[AtlasProblem]


class Collector:
    """Measures atlases one at a time, so that a whole project is never in memory."""

    def __init__(self) -> None:
        self.atlases: list[AtlasFigures] = []
        self._copies: dict[str, list[Rectangle]] = {}  # by the hash of their pixels

    def add(self, name: str, editions: Sequence[Edition], recipe: Recipe) -> None:
        budget, source_scale = recipe.settings.budget or {}, recipe.settings.source_scale
        budgets = {variant.name: variant.settings.budget or {} for variant in recipe.variants}
        # Duplicates across atlases with different `scales` match only at the source's scale.
        least_scaled = min((e.atlas for e in editions), key=lambda a: abs(a.scale - source_scale))
        scales = [edition.atlas.scale for edition in editions]
        label = scale_label(least_scaled.scale, scales)
        bytes_per_pixel = _bytes_per_pixel(editions[0])
        rectangles = []
        for frame in (sprite.frame for sprite in largest(least_scaled)):
            _, _, width, height = frame.box
            size = width, height, round(bytes_per_pixel * width * height)
            rectangle = Rectangle(
                name, frame.full_name, frame.source, *size, least_scaled.scale, label
            )
            rectangles.append(rectangle)
            if width * height > 1:  # Every empty frame is trimmed to one pixel.
                self._copies.setdefault(frame.picture, []).append(rectangle)
        measured = [_measured(edition, budgets[edition.atlas.variant]) for edition in editions]
        costliest = rectangles[:MOST_COSTLY]
        first = scale_label(scales[0], scales)
        self.atlases.append(
            AtlasFigures(name, len(least_scaled.sprites), budget, measured, costliest, first)
        )

    def duplicates(self) -> list[Duplicate]:
        found = (Duplicate(copies) for copies in self._copies.values() if copies[1:])
        return sorted(found, key=lambda duplicate: -duplicate.waste)


def _measured(edition: Edition, budget: dict[str, int]) -> EditionFigures:
    costs = costs_of(
        edition.image,
        [(p.width, p.height) for p in edition.atlas.pages],
        [*edition.pages, *edition.maps, *edition.descriptors],
        len(edition.maps) // max(1, len(edition.pages)),
        edition.mipmaps,
    )
    over = [key for key in costs if key in budget and costs[key] > budget[key]]
    atlas = edition.atlas
    return EditionFigures(
        atlas.scale, edition.image, _occupancy(atlas), costs, over, budget, _overdraw_saved(atlas)
    )


def _overdraw_saved(atlas: PackedAtlas) -> float | None:
    """How much less is drawn than with rectangles, if each frame is drawn once."""
    frames = [sprite.frame for sprite in atlas.sprites]
    saved = [f.box.width * f.box.height - f.mesh.area for f in frames if f.mesh]
    return sum(saved) / sum(f.box.width * f.box.height for f in frames) if saved else None


def _bytes_per_pixel(edition: Edition) -> float:
    encoder, mipmaps = ENCODERS[edition.image], edition.mipmaps
    sizes = [(page.width, page.height) for page in edition.atlas.pages]
    return sum(encoder.memory(*size, mipmaps) for size in sizes) / (sum(map(prod, sizes)) or 1)


def _occupancy(atlas: PackedAtlas) -> float:
    used = sum(sprite.covered.width * sprite.covered.height for sprite in largest(atlas))
    return used / (sum(page.width * page.height for page in atlas.pages) or 1)
