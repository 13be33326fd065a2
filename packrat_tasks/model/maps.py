"""Maps: pictures such as normals, which lie on pages of their own exactly where their sprites do.

A frame with maps has one `picture`, which joins the hash of its colours with those of its maps. So
two frames share a rectangle only if all of these are equal.
"""

from typing import NamedTuple

JOINER = "+"


class MapChoice(NamedTuple):
    """One of an atlas's `maps`. It has either a pattern or a layer."""

    name: str
    pattern: str  # for the name of the source that holds it
    layer: str

    @property
    def is_normal(self) -> bool:
        return self.name == "normal"

    @property
    def fill(self) -> tuple[int, int, int, int]:
        """The colour of its gaps, and of a sprite that lacks it."""
        return (128, 128, 255, 255) if self.is_normal else (0, 0, 0, 255)
