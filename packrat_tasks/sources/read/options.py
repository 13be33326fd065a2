"""The options with which one source is read."""

from typing import NamedTuple

from packrat_tasks.model.geometry import Grid, Rect
from packrat_tasks.model.maps import MapChoice
from packrat_tasks.model.settings import Narrowed, ScaleFilter, SpriteSettings, Trim, Variant
from packrat_tasks.model.tags import Cut, Selection
from packrat_tasks.pages.encode import ENCODERS


class ReadOptions(NamedTuple):
    """Every setting that can change what a source gives. This is the key of the read step."""

    trim: Trim | Rect = True  # or the exact box to keep
    alpha_threshold: int = 0
    trim_step: int = 1  # A trimmed box grows to multiples of this, within its frame.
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
    color_key: str | None = None  # as `rrggbb`
    ignores_centres: bool = False  # of its slices, as `nine_slice = false` asks
    only_part: str | None = None  # the one split layer or slice to read
    cuts: tuple[Cut, ...] = ()  # for a map: its sprite's slices
    has_masks: bool = False  # for the mesh step
    fits_triangle: bool = False  # whether to trim less, so that one triangle can cover a frame
    trim_margin: int = 0
    trim_even: bool = False
    finds_solid: bool = False
    some_borders: tuple[Narrowed, ...] = ()  # in place of `borders`, for some frames


def read_options(variant: Variant, own: SpriteSettings, named_as_nine_patch: bool) -> ReadOptions:
    """A setting that cannot affect the source is left out, so changing it decodes nothing."""
    settings, factor = variant.settings, variant.scale / own.source_scale
    is_scaled, multiple = factor != 1, variant.size_multiple
    if own.source_scale != settings.source_scale:
        multiple = dict(variant.rule_multiples).get(own.source_scale, 1)
    if layers := tuple(choice.layer for choice in settings.maps if choice.layer):
        own = own._replace(exclude_layers=own.exclude_layers + layers)
    return ReadOptions(
        own.trim,
        settings.alpha_threshold,
        settings.align if settings.mipmaps else 1,
        settings.alpha == "keep",
        own.grid,
        named_as_nine_patch,
        must_be_opaque=not all(ENCODERS[image].has_alpha for image in settings.image),
        selection=Selection(*(getattr(own, field) for field in Selection._fields)),
        factor=factor,
        scale_filter=settings.scale_filter if is_scaled else "smooth",
        borders=(own.nine_slice or None) if is_scaled else None,
        size_multiple=1 if own.nine_slice else multiple,
        maps=settings.maps,
        color_key=own.color_key.lstrip("#").lower() if own.color_key else None,
        ignores_centres=own.nine_slice is False,
        has_masks=bool(own.mesh),
        fits_triangle=own.mesh == 3,
        trim_margin=own.trim_margin if own.trim else 0,
        trim_even=bool(own.trim) and own.trim_even,
        finds_solid=settings.finds_solid,
        some_borders=own.some_borders,
    )


def options_of_part(
    variant: Variant, own: SpriteSettings, file: ReadOptions, name: str
) -> ReadOptions:
    """The options of a part that was split from a file or, with no `name`, of a nine-patch."""
    options = read_options(variant, own, file.named_as_nine_patch)
    return file._replace(
        trim=options.trim if name else file.trim,
        trim_margin=options.trim_margin if name else file.trim_margin,
        trim_even=options.trim_even if name else file.trim_even,
        grid=options.grid if name else file.grid,
        only_part=name if name and options.grid != file.grid else None,  # It may fit no other.
        factor=options.factor,
        scale_filter=options.scale_filter,
        borders=options.borders,
        some_borders=options.some_borders,
        size_multiple=options.size_multiple,
        color_key=options.color_key,
        ignores_centres=options.ignores_centres,
        has_masks=options.has_masks if name else file.has_masks,
        fits_triangle=options.fits_triangle if name else file.fits_triangle,
    )
