"""The compose step: what each band of a page shows. It needs no pixels; `draw.py` adds them."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from packrat_tasks.model.art import Frame
from packrat_tasks.model.atlas import BAND_ROWS, Page, Sprite
from packrat_tasks.model.settings import Alpha
from packrat_tasks.pages.edges import BOTTOM, LEFT, RIGHT, TOP, turned_sides

_EDGE_PADDING = 2  # the least that leaves one pixel on each side of a sprite


class ComposeOptions(NamedTuple):
    padding: int
    alpha: Alpha
    anticlockwise: bool  # the way that sprites are turned


class Drawing(NamedTuple):
    """How a picture is drawn. The size takes in the extrusion and the padding that it uses."""

    width: int
    height: int
    picture: str
    turn: int  # quarter turns, clockwise
    extrude: int
    sides: int  # those whose edge is repeated in the padding: a mask of LEFT, TOP..., once rotated
    padding_used: int  # in all, on two opposite sides
    alpha: Alpha


class BandContent(NamedTuple):
    """All that decides the pixels of one band."""

    width: int
    rows: int
    drawings: list[tuple[int, int, Drawing]]  # each after its y and x in the band; none overlap


class BandPlan(NamedTuple):
    """A band with numbers in place of its pictures' hashes, so that a repaint changes nothing."""

    width: int
    rows: int
    drawings: str  # as JSON, since most bands are never drawn again
    pictures: list[int]

    def content(self, pictures: Sequence[str]) -> BandContent:
        rows = zip(json.loads(self.drawings), self.pictures, strict=True)
        drawings = [(y, x, Drawing(w, h, pictures[n], *rest)) for (y, x, w, h, *rest), n in rows]
        return BandContent(self.width, self.rows, drawings)


class PagePlan(NamedTuple):
    number: int | None
    bands: list[BandPlan]

    @property
    def size(self) -> tuple[int, int]:
        return self.bands[0].width, sum(band.rows for band in self.bands)


def compose_page(page: Page, options: ComposeOptions, numbers: Mapping[str, int]) -> PagePlan:
    """`numbers` has the number of each picture."""
    plans = []
    for width, rows, drawings in _bands(page, options):
        text = json.dumps([(y, x, *d[:2], *d[3:]) for y, x, d in drawings], separators=(",", ":"))
        plans.append(BandPlan(width, rows, text, [numbers[d.picture] for _, _, d in drawings]))
    return PagePlan(page.number, plans)


def _bands(page: Page, options: ComposeOptions) -> list[BandContent]:
    """A page's bands, from the top down. An edge is repeated if any alias needs that."""
    sides: dict[tuple[int, int], int] = {}
    for sprite in page.sprites if options.padding >= _EDGE_PADDING else ():
        sides[sprite.x, sprite.y] = sides.get((sprite.x, sprite.y), 0) | _sides_at_canvas_edge(
            sprite.frame
        )
    placed = {_placed_drawing(s, sides.get((s.x, s.y), 0), options) for s in page.sprites}
    tops = range(0, page.height, BAND_ROWS)
    bands = [BandContent(page.width, min(BAND_ROWS, page.height - top), []) for top in tops]
    for y, x, drawing in sorted(placed):
        first, last = max(0, y) // BAND_ROWS, (y + drawing.height - 1) // BAND_ROWS
        for number, band in enumerate(bands[first : last + 1], first):
            band.drawings.append((y - number * BAND_ROWS, x, drawing))
    return bands


def _sides_at_canvas_edge(frame: Frame) -> int:
    """The sides on which a sampler would reach the end of the loose file, and repeat its edge."""
    if not frame.auto_extrude:
        return 0
    x, y, width, height = frame.box
    across = LEFT * (x == 0) | RIGHT * (x + width == frame.width)
    return across | TOP * (y == 0) | BOTTOM * (y + height == frame.height)


def _placed_drawing(
    sprite: Sprite, sides: int, options: ComposeOptions
) -> tuple[int, int, Drawing]:
    # Filtering samples beyond a sprite's edge, so neighbours split the padding between them.
    padding, alpha, anticlockwise = options
    has_edge = sides or (alpha == "auto" and padding >= _EDGE_PADDING)
    padding_used = padding if alpha == "bleed" else _EDGE_PADDING if has_edge else 0
    picture, extrude = sprite.frame.picture, sprite.frame.extrude
    before, growth = extrude + padding_used // 2, 2 * extrude + padding_used
    x, y, width, height = sprite.covered
    turn = sprite.turned * (-1 if anticlockwise else 1)
    sides = turned_sides(sides, turn)
    drawing = Drawing(
        width + growth, height + growth, picture, turn, extrude, sides, padding_used, alpha
    )
    return y - before, x - before, drawing
