"""A drawing's size in pixels, and the attributes that make it fill another size exactly."""

import re
from math import isclose, isfinite
from xml.etree.ElementTree import Element

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.model.geometry import Size

DPI = 96
_PIXELS = {"": 1, "px": 1, "in": DPI, "cm": DPI / 2.54, "mm": DPI / 25.4, "pt": DPI / 72}
_PIXELS |= {"pc": DPI / 6, "em": 16, "ex": 8}
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"

Extent = tuple[float, float]


def stated_size(root: Element) -> Extent | None:
    """A side that is missing or a percentage follows from the view box, as in a browser."""
    width, height, box = _length(root, "width"), _length(root, "height"), _view_box(root)
    if box and not (width and height):
        zoom = width / box[0] if width else height / box[1] if height else 1
        return box[0] * zoom, box[1] * zoom
    return (width, height) if width and height else None


def filling(root: Element, own: Extent, size: Size) -> dict[str, str]:
    """Rounding changes the shape a little. The art stretches with it, so a tile has no gap."""
    changes = {"width": str(size[0]), "height": str(size[1])}
    if not (box := _view_box(root)):
        changes["viewBox"] = f"0 0 {own[0]} {own[1]}"
    if not box or isclose(box[0] / box[1], own[0] / own[1], rel_tol=0.001):
        changes["preserveAspectRatio"] = "none"
    return changes


def _length(root: Element, side: str) -> float | None:
    found = re.fullmatch(rf"\s*({_NUMBER})\s*([a-z]*)\s*", root.get(side, ""))
    if not found or found[2] not in _PIXELS:
        return None
    if not (isfinite(length := float(found[1]) * _PIXELS[found[2]]) and length > 0):
        raise BadArtError(f"the drawing's {side} is {found[0]}", "Give its page a size")
    return length


def _view_box(root: Element) -> Extent | None:
    sides = [float(number) for number in re.findall(_NUMBER, root.get("viewBox", ""))[2:]]
    return (sides[0], sides[1]) if len(sides) == 2 and min(sides) > 0 else None
