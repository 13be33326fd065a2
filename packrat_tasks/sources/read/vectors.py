"""A variant's frames drawn from vectors, at the sizes that scaling pixels would give."""

from collections.abc import Callable, Iterator, Mapping
from math import ceil
from typing import Any

from PIL import Image

from packrat_tasks.base.raster import crop
from packrat_tasks.model.geometry import Rect, Size, scaled
from packrat_tasks.sources.decode.parts import TimedImage
from packrat_tasks.sources.frames.scaled_slices import scaled_parts
from packrat_tasks.sources.frames.slices import inside_borders
from packrat_tasks.sources.read.grid import cells
from packrat_tasks.sources.read.options import ReadOptions

_Draw = Callable[[Size], Image.Image]


def drawn_frames(
    draw: _Draw, canvas: Size, padded: Size, options: ReadOptions, borders: Mapping[int, Any]
) -> Iterator[TimedImage]:
    """`padded` is the size of a frame at scale 1, with any padding at its right and bottom.

    `borders` has those of the frames that have their own.
    """
    ways = list(dict.fromkeys([options.borders, *borders.values()]))
    drawn = (_drawn(draw, canvas, padded, options._replace(borders=way)) for way in ways)
    for number, frames in enumerate(zip(*drawn, strict=True)):
        yield frames[ways.index(borders.get(number, options.borders))]


def _drawn(draw: _Draw, canvas: Size, padded: Size, options: ReadOptions) -> Iterator[TimedImage]:
    factor, own = options.factor, options.grid.size if options.grid else canvas
    size = scaled(padded[0], factor), scaled(padded[1], factor)
    if options.borders:
        yield from _nine_slices(draw, canvas, own, options)
        return
    # Padded art covers its last pixel wholly, so that a tile gets no translucent seam.
    width, height = size if own == padded else (ceil(round(side * factor, 6)) for side in own)
    for frame in _cells(draw, canvas, (width, height), options):
        yield frame if frame.size == size else crop(frame, (0, 0, *size)), None


def _cells(draw: _Draw, canvas: Size, size: Size, options: ReadOptions) -> Iterator[Image.Image]:
    if not (grid := options.grid):
        yield draw(size)
        return
    next(cells([(Image.new("RGBA", canvas), None)], grid))  # This refuses a grid that does not fit.
    across, down = size[0] / grid.size[0], size[1] / grid.size[1]
    sheet = draw((scaled(canvas[0], across), scaled(canvas[1], down)))
    columns, rows = grid.shape(canvas)
    for cell in (grid.cell(column, row) for row in range(rows) for column in range(columns)):
        yield crop(sheet, Rect(scaled(cell.x, across), scaled(cell.y, down), *size).edges)


def _nine_slices(
    draw: _Draw, canvas: Size, own: Size, options: ReadOptions
) -> Iterator[TimedImage]:
    """Borders must end on whole pixels, so each part is reduced from the next whole scale."""
    from packrat_tasks.sources.read.scaling import resized

    assert options.borders
    factor, whole = options.factor, ceil(options.factor)
    parts = scaled_parts(own, inside_borders(options.borders, own), [], factor)
    parts = [(Rect(*(whole * n for n in old)), new) for old, new in parts]
    size = scaled(own[0], factor), scaled(own[1], factor)
    for frame in _cells(draw, canvas, (own[0] * whole, own[1] * whole), options):
        moves = parts or [(Rect(0, 0, *frame.size), Rect(0, 0, *size))]
        result = resized(frame, factor / whole, options.scale_filter, moves)
        yield crop(result, (0, 0, *size)), None
