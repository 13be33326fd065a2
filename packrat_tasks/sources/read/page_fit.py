"""Whether a sprite fits on a page, which is checked as soon as its size is known."""

from typing import NamedTuple

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.layout import cells
from packrat_tasks.layout.page_size import fits, room
from packrat_tasks.layout.records import LayoutSettings
from packrat_tasks.model.limits import MAX_IMAGE_SIDE
from packrat_tasks.model.settings import Settings, Variant


class SpriteLimit(NamedTuple):
    """The largest sprite that a variant's pages can hold. It changes no result, so is in no key."""

    max_size: tuple[int, int]
    usable_size: tuple[int, int]  # `max_size`, less what the page's border and shape take
    factor: float
    at_scale: str
    extrude: int = 0
    may_turn: bool = False
    has_rules: bool = False  # whether the atlas has `sprite` rules
    align: int = 1

    def check(self, width: int, height: int, *, exact: bool = True) -> None:
        """Raises BadArtError. A page with no space at all is reported as an error in the config."""
        extruded = cells.extruded(width, height, self.extrude, self.align)
        if not fits(*extruded, self.may_turn, self.usable_size) and min(self.usable_size) >= 1:
            raise self.too_large_error(width, height, exact=exact)

    def too_large_error(self, width: int, height: int, *, exact: bool = True) -> BadArtError:
        extruded = cells.extruded(width, height, self.extrude, self.align)
        cause = f"a sprite of {'' if exact else 'at least '}{width}x{height}{self.at_scale}"
        cause += " ({}x{} once extruded)".format(*extruded) if self.extrude else ""
        cause += " does not fit a page of at most {}x{}".format(*self.max_size)
        if self.usable_size != self.max_size:
            cause += ", whose border and shape leave {}x{}".format(*self.usable_size)
        scales = " lower `scales`," if self.factor > 1 else ""
        return BadArtError(cause, f"Raise `max_size`,{scales} or make the art smaller")


NO_LIMIT = SpriteLimit((MAX_IMAGE_SIDE,) * 2, (MAX_IMAGE_SIDE,) * 2, 1.0, "")


def sprite_limit(variant: Variant) -> SpriteLimit:
    settings = variant.settings
    sizes = settings.max_size, room(layout_rules(settings))
    return SpriteLimit(
        *sizes,
        variant.factor,
        variant.at_scale,
        has_rules=bool(settings.sprite),
        align=settings.align,
    )


def layout_rules(settings: Settings) -> LayoutSettings:
    """The first two fields come from `max_size`, and the others from settings of the same name."""
    rules = LayoutSettings(
        *settings.max_size, *(getattr(settings, field) for field in LayoutSettings._fields[2:])
    )
    return rules._replace(border=cells.aligned(rules.border, settings.align))
