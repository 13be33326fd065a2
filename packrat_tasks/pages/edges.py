"""What lies around a sprite's edges, where linear filtering reaches.

Every default bake comes here, so it does without NumPy, whose import costs more than a repaint.
"""

from functools import cache

from PIL import Image

from packrat_tasks.raster import crop

LEFT, RIGHT, TOP, BOTTOM = 1, 2, 4, 8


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


def with_rim(pixels: Image.Image, sides: int) -> Image.Image:
    """The picture with one more texel all round: its edge again on these sides, or else clear."""
    grown = Image.new("RGBA", (pixels.width + 2, pixels.height + 2))
    for place in _places(sides):
        grown.paste(pixels, place)
    return grown


@cache
def _places(sides: int) -> list[tuple[int, int]]:
    """Where to paste a picture, corners first, so that each copy leaves only its rim showing."""
    columns = [1, *[0] * bool(sides & LEFT), *[2] * bool(sides & RIGHT)]
    rows = [1, *[0] * bool(sides & TOP), *[2] * bool(sides & BOTTOM)]
    return sorted(((x, y) for x in columns for y in rows), key=lambda place: place.count(1))


def with_rim_colour(pixels: Image.Image) -> Image.Image:
    """Give each clear texel that touches a visible one, if only by a corner, that one's colour.

    A copy compresses better than a mean would, and adds no colour to a palette.
    """
    alpha = pixels.tobytes("raw", "A")
    if 0 not in alpha:
        return pixels
    down = _spread(pixels, alpha, 0, 1)
    both = _spread(down, down.tobytes("raw", "A"), 1, 0)
    both.putalpha(Image.frombuffer("L", pixels.size, alpha))
    return both


def _spread(pixels: Image.Image, alpha: bytes, dx: int, dy: int) -> Image.Image:
    """Each visible texel, also in the clear ones before and after it."""
    visible = Image.frombytes("1", pixels.size, alpha, "raw", "1;8")  # so that nothing is blended
    spread = Image.new("RGBA", pixels.size)
    spread.paste(pixels, (-dx, -dy))
    spread.paste(pixels, (dx, dy), visible)
    spread.paste(pixels, (0, 0), visible)
    return spread
