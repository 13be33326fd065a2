"""The options with which one source is read."""

from typing import NamedTuple

from packrat_tasks.model.geometry import Grid, Rect
from packrat_tasks.model.maps import MapChoice
from packrat_tasks.model.settings import ScaleFilter, SpriteSettings, Trim, Variant
from packrat_tasks.model.tags import Selection
from packrat_tasks.pages.encode import ENCODERS


class ReadOptions(NamedTuple):
    """Every setting that can change what a source gives. This is the key of the read step."""

    trim: Trim | Rect = True  # or the exact box to keep
    alpha_threshold: int = 0
    keep_hidden_colour: bool = False  # the colour of fully transparent pixels
    grid: Grid | None = None
    named_as_nine_patch: bool = False  # which makes it one only if it is a PNG
    must_be_opaque: bool = False
    selection: Selection = Selection()
    factor: float = 1.0
    scale_filter: ScaleFilter = "smooth"
    borders: tuple[int, int, int, int] | None = None  # a rule's `nine_slice`, when scaling
    size_multiple: int = 1  # to which a frame is padded, at its right and bottom
    maps: tuple[MapChoice, ...] = ()


def read_options(variant: Variant, own: SpriteSettings, named_as_nine_patch: bool) -> ReadOptions:
    """A setting that cannot affect the source is left out, so changing it decodes nothing."""
    settings, is_scaled = variant.settings, variant.factor != 1
    if layers := tuple(choice.layer for choice in settings.maps if choice.layer):
        own = own._replace(exclude_layers=own.exclude_layers + layers)
    return ReadOptions(
        own.trim,
        settings.alpha_threshold,
        settings.alpha == "keep",
        own.grid,
        named_as_nine_patch,
        must_be_opaque=not all(ENCODERS[image].has_alpha for image in settings.image),
        selection=Selection(*(getattr(own, field) for field in Selection._fields)),
        factor=variant.factor,
        scale_filter=settings.scale_filter if is_scaled else "smooth",
        borders=own.nine_slice if is_scaled else None,
        size_multiple=1 if own.nine_slice else variant.size_multiple,
        maps=settings.maps,
    )
