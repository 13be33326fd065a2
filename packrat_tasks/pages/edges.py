"""The pixels just outside a sprite's edges, which linear filtering blends into it.

Every default bake runs this code, so it avoids NumPy, whose import takes longer than a repaint.
"""

from collections.abc import Callable
from functools import cache

from PIL import Image

from packrat_tasks.base.raster import crop, visible_mask

LEFT, TOP, RIGHT, BOTTOM = 1, 2, 4, 8  # clockwise


def extruded(pixels: Image.Image, distance: int) -> Image.Image:
    """The picture with its edge pixels repeated outward by this distance."""
    width, height = pixels.size
    result = crop(pixels, (-distance, -distance, width + distance, height + distance))
    for edge, x in ((distance, 0), (distance + width - 1, distance + width)):
        column = crop(result, (edge, 0, edge + 1, result.height))
        for step in range(distance):
            result.paste(column, (x + step, 0))
    for edge, y in ((distance, 0), (distance + height - 1, distance + height)):
        row = crop(result, (0, edge, result.width, edge + 1))
        for step in range(distance):
            result.paste(row, (0, y + step))
    return result


def turned_sides(sides: int, turn: int) -> int:
    """Which sides these become after `turn` quarter turns clockwise."""
    shifted = sides << turn % 4
    return (shifted | shifted >> 4) & 15


def paste_with_rim(
    canvas: Image.Image, pixels: Image.Image, x: int, y: int, sides: int, rim: int = 1
) -> None:
    """Paste a picture, and repeat its edge by `rim` pixels beyond the given sides."""
    if sides and rim > 1:
        _paste_with_deep_rim(canvas, pixels, x, y, sides, rim)
        return
    if sides:  # Most bands of a tall sprite hold neither its top nor its bottom.
        sides &= LEFT | RIGHT | TOP * (y > 0) | BOTTOM * (y + pixels.height < canvas.height)
    for dx, dy in _shifts(sides):
        canvas.paste(pixels, (x + dx, y + dy))


def _paste_with_deep_rim(
    canvas: Image.Image, pixels: Image.Image, x: int, y: int, sides: int, rim: int
) -> None:
    """Only the rows that reach the canvas are extruded, as a tall sprite crosses many bands."""
    first = min(max(-y, 0), pixels.height - 1)
    end = max(min(canvas.height - y, pixels.height), first + 1)
    whole = extruded(crop(pixels, (0, first, pixels.width, end)), rim)
    left, top, right, bottom = (rim * (not sides & side) for side in (LEFT, TOP, RIGHT, BOTTOM))
    kept = crop(whole, (left, top, whole.width - right, whole.height - bottom))
    canvas.paste(kept, (x - rim + left, y + first - rim + top))


@cache
def _shifts(sides: int) -> list[tuple[int, int]]:
    """Offsets to paste at. Corners come first and (0, 0) last, so only a rim of each shows."""
    columns = [0, *[-1] * bool(sides & LEFT), *[1] * bool(sides & RIGHT)]
    rows = [0, *[-1] * bool(sides & TOP), *[1] * bool(sides & BOTTOM)]
    return sorted(((dx, dy) for dx in columns for dy in rows), key=lambda shift: shift.count(0))


def with_hidden_colour(art: Image.Image, add_rims: Callable[[], None] | None = None) -> Image.Image:
    """Give each transparent pixel the colour of a visible one beside it, diagonals included.

    A copied colour compresses better than an average, and adds nothing to a palette. `add_rims`
    draws more on `art` after its colours have been copied.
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
    """Copy each visible pixel into the transparent ones on either side of it, along one axis."""
    visible = visible_mask(pixels.size, alpha)
    spread = Image.new("RGBA", pixels.size)
    spread.paste(pixels, (-dx, -dy))
    spread.paste(pixels, (dx, dy), visible)
    spread.paste(pixels, (0, 0), visible)
    return spread
