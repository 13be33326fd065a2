"""The pixels of a band: its pictures turned, extruded, and with their alpha treated."""

from collections.abc import Callable

from PIL import Image

from packrat_tasks.base.raster import Pixels, crop
from packrat_tasks.pages import edges
from packrat_tasks.pages.compose import BandContent, Drawing

_TURNS = {1: Image.Transpose.ROTATE_270, -1: Image.Transpose.ROTATE_90}
_ALL_SIDES = edges.LEFT | edges.TOP | edges.RIGHT | edges.BOTTOM

Colour = tuple[int, int, int, int]


def draw_picture(drawing: Drawing, picture: Pixels) -> Image.Image:
    """Only bleeding fills in the padding here. `draw_band` adds the other kinds."""
    pixels = picture.image()
    if drawing.turn:
        pixels = pixels.transpose(_TURNS[drawing.turn])
    if drawing.extrude:
        pixels = edges.extruded(pixels, drawing.extrude)
    if drawing.alpha == "premultiply":
        return Image.frombytes("RGBA", pixels.size, pixels.convert("RGBa").tobytes())
    if drawing.alpha == "bleed":
        from packrat_tasks.pages.bleed import bleed

        whole = Image.new("RGBA", (drawing.width, drawing.height))
        inset = drawing.padding_used // 2
        edges.paste_with_rim(whole, pixels, inset, inset, drawing.sides, drawing.rim)
        return bleed(whole)
    if (
        drawing.alpha == "auto" and not drawing.padding_used
    ):  # On the page, a neighbour may touch it.
        return edges.with_hidden_colour(pixels)
    return pixels


def draw_map_band(
    fill: Colour, band: BandContent, pixels_of: Callable[[Drawing], Image.Image]
) -> Image.Image:
    """A map is opaque, so its edges are repeated wherever its sprite uses the padding."""
    canvas = Image.new("RGBA", (band.width, band.rows), fill)
    for y, x, drawing in band.drawings:
        inset = drawing.padding_used // 2
        sides = _ALL_SIDES if inset else 0
        edges.paste_with_rim(canvas, pixels_of(drawing), x + inset, y + inset, sides, drawing.rim)
    return canvas


def draw_band(band: BandContent, pixels_of: Callable[[Drawing], Image.Image]) -> Image.Image:
    """`pixels_of` gives what `draw_picture` does.

    Hidden colour is spread here, as a few long calls into Pillow take less time than many short
    ones. It comes from the pictures alone, since one sprite's rim may touch another's.
    """
    spreads = any(
        drawing.alpha == "auto" and drawing.padding_used for _, _, drawing in band.drawings
    )
    extra = int(spreads)  # the row above and the row below, whose colours spread into these
    canvas = Image.new("RGBA", (band.width, band.rows + 2 * extra))
    rimmed = []
    for y, x, drawing in band.drawings:
        inset = 0 if drawing.alpha == "bleed" else drawing.padding_used // 2
        placed = (pixels_of(drawing), x + inset, y + inset + extra)
        sides = drawing.sides if inset else 0
        edges.paste_with_rim(canvas, *placed, 0 if spreads else sides, drawing.rim)
        if sides:
            rimmed.append((*placed, sides))
    if not spreads:
        return canvas

    def add_rims() -> None:
        for arguments in rimmed:
            edges.paste_with_rim(canvas, *arguments)

    coloured = edges.with_hidden_colour(canvas, add_rims if rimmed else None)
    return crop(coloured, (0, 1, band.width, band.rows + 1))
