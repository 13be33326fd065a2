"""Whether a sprite fits a page. It is asked as early as the sprite's size is known."""

from typing import NamedTuple

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.layout import Rules, fits, room
from packrat_tasks.model.settings import Settings, Variant


class Room(NamedTuple):
    """What a page of one variant has for a sprite. It is in no key, as it changes no result."""

    max_size: tuple[int, int]
    most: tuple[int, int]  # what a page's border and shape leave
    factor: float
    at_scale: str
    extrude: int = 0
    may_turn: bool = False
    holds_for_layers: bool = True  # or else a rule may yet cut a split layer otherwise

    def check(self, width: int, height: int, *, exact: bool = True) -> None:
        """Raises BadArtError. A page with no room at all is the config's fault, not the art's."""
        extruded = width + 2 * self.extrude, height + 2 * self.extrude
        if not fits(*extruded, self.may_turn, self.most) and min(self.most) >= 1:
            raise self.misfit(width, height, exact=exact)

    def misfit(self, width: int, height: int, *, exact: bool = True) -> BadArtError:
        extruded = width + 2 * self.extrude, height + 2 * self.extrude
        cause = f"a sprite of {'' if exact else 'at least '}{width}x{height}{self.at_scale}"
        cause += " ({}x{} once extruded)".format(*extruded) if self.extrude else ""
        cause += " does not fit a page of at most {}x{}".format(*self.max_size)
        if self.most != self.max_size:
            cause += ", whose border and shape leave {}x{}".format(*self.most)
        scales = " lower `scales`," if self.factor > 1 else ""
        return BadArtError(cause, f"Raise `max_size`,{scales} or make the art smaller")


def room_of(variant: Variant) -> Room:
    settings = variant.settings
    found = Room(settings.max_size, room(layout_rules(settings)), variant.factor, variant.at_scale)
    return found._replace(holds_for_layers=not settings.sprite)


def layout_rules(settings: Settings) -> Rules:
    """The first two fields are `max_size`, and each other is the setting of its name."""
    return Rules(*settings.max_size, *(getattr(settings, field) for field in Rules._fields[2:]))
