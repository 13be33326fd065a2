"""Decals: a picture as it is pasted on a page, turned, extruded and with its alpha treated."""

from typing import NamedTuple

from PIL import Image

from packrat_tasks.model import Alpha, Settings, Sprite
from packrat_tasks.raster import Pixels, crop

_TURNS = {1: Image.Transpose.ROTATE_270, -1: Image.Transpose.ROTATE_90}


class Decal(NamedTuple):
    """The rectangle takes in the extrusion and the halo. No two decals of a page overlap."""

    y: int
    x: int
    width: int
    height: int
    picture: str
    turn: int  # quarter turns, clockwise
    extrude: int
    halo: int  # how much of the padding takes bled colour, over two opposite sides
    alpha: Alpha


def decal_of(sprite: Sprite, settings: Settings) -> Decal:
    # Filtering samples beyond a trimmed edge, so neighbours split the padding and bleed into it.
    halo = settings.padding if settings.alpha == "bleed" else 0
    extrude = sprite.frame.extrude
    before, growth = extrude + halo // 2, 2 * extrude + halo
    x, y, width, height = sprite.covered
    place = (y - before, x - before, width + growth, height + growth)
    turn = sprite.turned * (-1 if settings.anticlockwise else 1)
    return Decal(*place, sprite.frame.picture, turn, extrude, halo, settings.alpha)


def draw(decal: Decal, picture: Pixels) -> Image.Image:
    """The decal's pixels, from those of its picture."""
    pixels = picture.image()
    if decal.turn:
        pixels = pixels.transpose(_TURNS[decal.turn])
    if decal.extrude:
        pixels = _extruded(pixels, decal.extrude)
    if decal.alpha == "premultiply":
        return Image.frombytes("RGBA", pixels.size, pixels.convert("RGBa").tobytes())
    if decal.alpha == "bleed":
        from packrat_tasks.pages.bleed import bleed

        start = -(decal.halo // 2)
        return bleed(crop(pixels, (start, start, start + decal.width, start + decal.height)))
    return pixels


def _extruded(pixels: Image.Image, reach: int) -> Image.Image:
    width, height = pixels.size
    grown = crop(pixels, (-reach, -reach, width + reach, height + reach))
    for edge, x in ((reach, 0), (reach + width - 1, reach + width)):
        column = crop(grown, (edge, 0, edge + 1, grown.height))
        for step in range(reach):
            grown.paste(column, (x + step, 0))
    for edge, y in ((reach, 0), (reach + height - 1, reach + height)):
        row = crop(grown, (0, edge, grown.width, edge + 1))
        for step in range(reach):
            grown.paste(row, (0, y + step))
    return grown
