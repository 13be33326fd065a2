"""The compose step: what each band of a page shows. It needs no pixels; `draw.py` adds them."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from packrat_tasks.model.art import Frame
from packrat_tasks.model.atlas import BAND_ROWS, Page, Sprite
from packrat_tasks.model.settings import Alpha
from packrat_tasks.pages.edges import BOTTOM, LEFT, RIGHT, TOP, turned_sides

_EDGE_PADDING = 2  # the least that leaves one pixel on each side of a sprite
_compact_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class ComposeOptions(NamedTuple):
    padding: int
    alpha: Alpha
    anticlockwise: bool  # the way that sprites are turned
    mipmaps: bool = False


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
    rim: int = 1  # how far those edges are repeated


class BandContent(NamedTuple):
    """All that decides the pixels of one band."""

    width: int
    rows: int
    drawings: list[tuple[int, int, Drawing]]  # each after its y and x in the band; none overlap


class BandPlan(NamedTuple):
    """A band whose drawings are still text, since most bands are never drawn again."""

    width: int
    rows: int
    drawings: str  # JSON, without the pictures
    pictures: list[str]

    def content(self) -> BandContent:
        rows = zip(json.loads(self.drawings), self.pictures, strict=True)
        drawings = [(y, x, Drawing(w, h, picture, *rest)) for (y, x, w, h, *rest), picture in rows]
        return BandContent(self.width, self.rows, drawings)


class PagePlan(NamedTuple):
    """A page with numbers in place of its pictures' hashes, so that a repaint changes nothing."""

    number: int | None
    width: int
    height: int
    pictures: list[int]  # by their numbers in the atlas
    text: str  # a line for each band: its drawings, a tab, and their places in `pictures`

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height

    @property
    def band_count(self) -> int:
        return -(-self.height // BAND_ROWS)

    def premultiplied(self) -> "PagePlan":
        """The same page with that alpha, which is the only word among a drawing's fields."""
        return self._replace(text=re.sub(r'"\w+"', '"premultiply"', self.text))

    def bands(self, pictures: Sequence[str]) -> Iterator[BandPlan]:
        """`pictures` are the hashes of the page's own."""
        for number, line in enumerate(self.text.split("\n")):
            drawings, places = line.split("\t")
            rows = min(BAND_ROWS, self.height - number * BAND_ROWS)
            yield BandPlan(self.width, rows, drawings, [pictures[at] for at in json.loads(places)])


def compose_page(page: Page, options: ComposeOptions, numbers: Mapping[str, int]) -> PagePlan:
    """`numbers` has the number of each picture in the atlas."""
    places: dict[str, int] = {}
    lines = []
    for band in _bands(page, options):
        drawings = _compact_json([(y, x, *d[:2], *d[3:]) for y, x, d in band.drawings])
        own = [places.setdefault(drawing.picture, len(places)) for _, _, drawing in band.drawings]
        lines.append(f"{drawings}\t{_compact_json(own)}")
    pictures = [numbers[picture] for picture in places]
    return PagePlan(page.number, page.width, page.height, pictures, "\n".join(lines))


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
    padding, alpha, anticlockwise, mipmaps = options
    has_edge = sides or (alpha == "auto" and padding >= _EDGE_PADDING)
    is_deep = alpha == "bleed" or (mipmaps and has_edge)
    padding_used = padding if is_deep else _EDGE_PADDING if has_edge else 0
    rim = max(padding_used // 2, 1) if mipmaps else 1
    picture, extrude = sprite.frame.picture, sprite.frame.extrude
    before, growth = extrude + padding_used // 2, 2 * extrude + padding_used
    x, y, width, height = sprite.covered
    turn = sprite.turned * (-1 if anticlockwise else 1)
    sides = turned_sides(sides, turn)
    drawing = Drawing(
        width + growth, height + growth, picture, turn, extrude, sides, padding_used, alpha, rim
    )
    return y - before, x - before, drawing
