"""A band with all that it takes to draw it, small enough to send to a helper process."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeVar

from PIL import Image

from packrat_tasks.base.raster import Pixels, crop
from packrat_tasks.pages.compose import BandContent, Drawing
from packrat_tasks.pages.draw import draw_band, draw_picture

R = TypeVar("R")


class PortableBand(NamedTuple):
    content: BandContent
    drawn: dict[Drawing, Image.Image]  # the rows that it needs of each tall picture
    pictures: dict[str, Pixels]  # the others


def portable(
    band: BandContent, drawn: Mapping[Drawing, Image.Image], pictures: Mapping[str, Pixels]
) -> PortableBand:
    """A picture that is `drawn` already is cut beyond the band, where no rim or colour reaches."""
    drawings, parts, others = [], {}, {}
    for y, x, drawing in band.drawings:
        if whole := drawn.get(drawing):
            first = min(max(-y - drawing.padding_used - 1, 0), whole.height - 1)
            end = max(min(band.rows - y + 1, whole.height), first + 1)
            part = drawing._replace(picture=f"{drawing.picture} {first} {end}")
            parts[part] = crop(whole, (0, first, whole.width, end))
            drawings.append((y + first, x, part))
        else:
            others[drawing.picture] = pictures[drawing.picture]
            drawings.append((y, x, drawing))
    return PortableBand(band._replace(drawings=drawings), parts, others)


def draw_and_encode(encode: Callable[[Image.Image], R], band: PortableBand) -> R:
    def pixels_of(drawing: Drawing) -> Image.Image:
        return band.drawn.get(drawing) or draw_picture(drawing, band.pictures[drawing.picture])

    return encode(draw_band(band.content, pixels_of))
