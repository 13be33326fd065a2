"""What lies around a sprite's edges, where linear filtering reaches.

Every default bake comes here, so it does without NumPy, whose import costs more than a repaint.
"""

from collections.abc import Callable
from functools import cache

from PIL import Image

from packrat_tasks.base.raster import crop, visible_mask

LEFT, TOP, RIGHT, BOTTOM = 1, 2, 4, 8  # clockwise


def extruded(pixels: Image.Image, reach: int) -> Image.Image:
    """The picture with each edge repeated this far."""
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


def turned_sides(sides: int, turn: int) -> int:
    """Where these sides lie after so many quarter turns clockwise."""
    shifted = sides << turn % 4
    return (shifted | shifted >> 4) & 15


def paste_with_rim(canvas: Image.Image, pixels: Image.Image, x: int, y: int, sides: int) -> None:
    """Paste a picture, with its edge repeated for one texel beyond these sides."""
    if sides:  # Of a tall sprite, most bands hold neither the top nor the bottom.
        sides &= LEFT | RIGHT | TOP * (y > 0) | BOTTOM * (y + pixels.height < canvas.height)
    for dx, dy in _shifts(sides):
        canvas.paste(pixels, (x + dx, y + dy))


@cache
def _shifts(sides: int) -> list[tuple[int, int]]:
    """Corners come first and the picture itself last, so each copy leaves only its rim showing."""
    columns = [0, *[-1] * bool(sides & LEFT), *[1] * bool(sides & RIGHT)]
    rows = [0, *[-1] * bool(sides & TOP), *[1] * bool(sides & BOTTOM)]
    return sorted(((dx, dy) for dx in columns for dy in rows), key=lambda shift: shift.count(0))


def with_hidden_colour(art: Image.Image, add_rims: Callable[[], None] | None = None) -> Image.Image:
    """Give each clear texel that touches a visible one, if only by a corner, that one's colour.

    A copy compresses better than a mean would, and adds no colour to a palette. `add_rims` draws
    more on `art` once its colours have been taken.
    """
    alpha = art.tobytes("raw", "A")
    down = _spread(art, alpha, 0, 1)
    coloured = _spread(down, down.tobytes("raw", "A"), 1, 0)
    if add_rims:
        add_rims()
        alpha = art.tobytes("raw", "A")
        coloured.paste(art, (0, 0), visible_mask(art.size, alpha))
    coloured.putalpha(Image.frombuffer("L", art.size, alpha))
    return coloured


def _spread(pixels: Image.Image, alpha: bytes, dx: int, dy: int) -> Image.Image:
    """Each visible texel, also in the clear ones before and after it."""
    visible = visible_mask(pixels.size, alpha)
    spread = Image.new("RGBA", pixels.size)
    spread.paste(pixels, (-dx, -dy))
    spread.paste(pixels, (dx, dy), visible)
    spread.paste(pixels, (0, 0), visible)
    return spread
