"""Decals: a picture as it is pasted on a page, turned, extruded and with its alpha treated."""

from typing import NamedTuple

from PIL import Image

from packrat_tasks.model import Alpha, Frame, Page, Settings, Sprite
from packrat_tasks.pages.edges import BOTTOM, LEFT, RIGHT, TOP, extruded, with_rim, with_rim_colour
from packrat_tasks.raster import Pixels, crop

_TURNS = {1: Image.Transpose.ROTATE_270, -1: Image.Transpose.ROTATE_90}
_RIM = 2  # of the padding: a texel on each of two opposite sides


class Decal(NamedTuple):
    """The rectangle takes in the extrusion and the halo. No two decals of a page overlap."""

    y: int
    x: int
    width: int
    height: int
    picture: str
    turn: int  # quarter turns, clockwise
    extrude: int
    sides: int  # of the upright picture: those whose edge is repeated in the halo
    halo: int  # how much of the padding it takes, over two opposite sides
    alpha: Alpha


def decals_of(page: Page, settings: Settings) -> list[Decal]:
    """One for each rectangle, from the top down. An edge is repeated if any alias needs that."""
    sides: dict[tuple[int, int], int] = {}
    for sprite in page.sprites if settings.padding >= _RIM else ():
        sides[sprite.x, sprite.y] = sides.get((sprite.x, sprite.y), 0) | _touching(sprite.frame)
    return sorted({_decal(s, sides.get((s.x, s.y), 0), settings) for s in page.sprites})


def _touching(frame: Frame) -> int:
    """The sides on which a sampler would reach the end of the loose file, and repeat its edge."""
    if not frame.auto_extrude:
        return 0
    x, y, width, height = frame.box
    across = LEFT * (x == 0) | RIGHT * (x + width == frame.width)
    return across | TOP * (y == 0) | BOTTOM * (y + height == frame.height)


def _decal(sprite: Sprite, sides: int, settings: Settings) -> Decal:
    # Filtering samples beyond a sprite's edge, so neighbours split the padding between them.
    has_rim = sides or (settings.alpha == "auto" and settings.padding >= _RIM)
    halo = settings.padding if settings.alpha == "bleed" else _RIM if has_rim else 0
    extrude = sprite.frame.extrude
    before, growth = extrude + halo // 2, 2 * extrude + halo
    x, y, width, height = sprite.covered
    place = (y - before, x - before, width + growth, height + growth)
    turn = sprite.turned * (-1 if settings.anticlockwise else 1)
    return Decal(*place, sprite.frame.picture, turn, extrude, sides, halo, settings.alpha)


def draw(decal: Decal, picture: Pixels) -> Image.Image:
    """The decal's pixels, from those of its picture."""
    pixels = picture.image()
    if decal.extrude:
        pixels = extruded(pixels, decal.extrude)
    has_rim = decal.halo >= _RIM
    if has_rim:
        pixels = with_rim(pixels, decal.sides)
    if decal.alpha == "auto":
        pixels = with_rim_colour(pixels)
    if decal.turn:
        pixels = pixels.transpose(_TURNS[decal.turn])
    if decal.alpha == "premultiply":
        return Image.frombytes("RGBA", pixels.size, pixels.convert("RGBa").tobytes())
    if decal.alpha == "bleed":
        from packrat_tasks.pages.bleed import bleed

        start = has_rim - decal.halo // 2
        return bleed(crop(pixels, (start, start, start + decal.width, start + decal.height)))
    return pixels
