"""Decals: a picture as it is pasted on a page, turned, extruded and with its alpha treated."""

from collections.abc import Sequence
from typing import NamedTuple

from PIL import Image

from packrat_tasks.base.raster import Pixels, crop
from packrat_tasks.model.art import Frame
from packrat_tasks.model.atlas import Page, Sprite
from packrat_tasks.model.settings import Alpha, Settings
from packrat_tasks.pages import edges
from packrat_tasks.pages.edges import BOTTOM, LEFT, RIGHT, TOP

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
    sides: int  # as it lies: those whose edge is repeated in the halo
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
    lying = edges.turned_sides(sides, turn)
    return Decal(*place, sprite.frame.picture, turn, extrude, lying, halo, settings.alpha)


def draw(decal: Decal, picture: Pixels) -> Image.Image:
    """The decal's pixels, from those of its picture. Only bleeding fills in its halo here."""
    pixels = picture.image()
    if decal.turn:
        pixels = pixels.transpose(_TURNS[decal.turn])
    if decal.extrude:
        pixels = edges.extruded(pixels, decal.extrude)
    if decal.alpha == "premultiply":
        return Image.frombytes("RGBA", pixels.size, pixels.convert("RGBa").tobytes())
    if decal.alpha == "bleed":
        from packrat_tasks.pages.bleed import bleed

        whole = Image.new("RGBA", (decal.width, decal.height))
        edges.paste_with_rim(whole, pixels, decal.halo // 2, decal.halo // 2, decal.sides)
        return bleed(whole)
    if decal.alpha == "auto" and not decal.halo:  # On the page, a neighbour may touch it.
        return edges.with_hidden_colour(pixels)
    return pixels


def compose(
    top: int, size: tuple[int, int], drawn: Sequence[tuple[Decal, Image.Image]]
) -> Image.Image:
    """Some rows of a page, from the decals that cross them.

    Hidden colour is spread here, as a few long calls into Pillow take less time than many short
    ones. It comes from the pictures alone, since one sprite's rim may touch another's.
    """
    width, rows = size
    spreads = any(decal.alpha == "auto" and decal.halo for decal, _ in drawn)
    extra = int(spreads)  # the row above and the row below, whose colours spread into these
    canvas = Image.new("RGBA", (width, rows + 2 * extra))

    def paste(decal: Decal, pixels: Image.Image, sides: int) -> None:
        inset = 0 if decal.alpha == "bleed" else decal.halo // 2
        x, y = decal.x + inset, decal.y + inset - top + extra
        edges.paste_with_rim(canvas, pixels, x, y, sides if inset else 0)

    if not spreads:
        for decal, pixels in drawn:
            paste(decal, pixels, decal.sides)
        return canvas
    for decal, pixels in drawn:
        paste(decal, pixels, 0)
    rimmed = [(decal, pixels) for decal, pixels in drawn if decal.sides]

    def add_rims() -> None:
        for decal, pixels in rimmed:
            paste(decal, pixels, decal.sides)

    coloured = edges.with_hidden_colour(canvas, add_rims if rimmed else None)
    return crop(coloured, (0, 1, width, rows + 1))
