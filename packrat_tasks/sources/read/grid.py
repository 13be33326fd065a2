"""The `grid` rule: splitting one image into cells, each of which becomes a frame."""

from collections.abc import Iterable, Iterator

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.base.raster import crop
from packrat_tasks.model.geometry import Grid, Rect, Size
from packrat_tasks.model.limits import MAX_FRAMES
from packrat_tasks.model.tags import Markup, Slice, SliceKey
from packrat_tasks.sources.decode.parts import TimedImage

_HIDDEN = SliceKey(0, Rect(0, 0, 0, 0), None, None)


def cells(frames: Iterable[TimedImage], grid: Grid) -> Iterator[TimedImage]:
    """Yield the cells row by row. Blank cells are kept, so that no frame's index shifts."""
    remaining = iter(frames)
    image, duration = next(remaining)
    if next(remaining, None):
        cause = f"{grid} cannot split it, as it already has several frames"
        raise BadArtError(cause, "Keep one frame, or narrow the rule's `match`")
    columns, rows = grid.shape(image.size)
    if not columns and grid.is_exact:
        cause = f"{grid} does not divide its {image.width}x{image.height} pixels"
        table = f"{{ size = {list(grid.size)}, margin = 0, spacing = 0 }}"
        raise BadArtError(cause, f"Give the size of one cell. For gaps or a ragged edge: {table}")
    if not columns:
        cause = f"{grid} finds no whole cell in its {image.width}x{image.height} pixels"
        raise BadArtError(cause, "Give a smaller `size` or `margin`")
    if (count := columns * rows) > MAX_FRAMES:
        cause = f"{grid} gives {count:,} frames, over the limit of {MAX_FRAMES:,}"
        raise BadArtError(cause, "Give the size of one cell in pixels, or split the sheet")
    for row in range(rows):
        for column in range(columns):
            yield crop(image, grid.cell(column, row).edges), duration


def markup_of_cells(markup: Markup, size: Size, grid: Grid) -> Markup | None:
    """Carry an Aseprite file's tags and slices over to the cells of its only frame.

    A tag plays all the cells, and a slice belongs to the cell that it lies in. With neither, the
    result is None, as for a plain image. A grid that does not fit is reported by `cells`.
    """
    columns, rows = grid.shape(size)
    if not (count := columns * rows) or not (markup.tags or markup.slices):
        return None

    def move_to_cell(item: Slice, key: SliceKey) -> Slice:
        column, x = divmod(key.bounds.x - grid.margin, grid.size[0] + grid.spacing)
        row, y = divmod(key.bounds.y - grid.margin, grid.size[1] + grid.spacing)
        bounds = key.bounds._replace(x=x, y=y)
        if not (0 <= column < columns and 0 <= row < rows) or min(bounds.margins(*grid.size)) < 0:
            cause = f"its slice `{item.name}` does not lie within one cell of {grid}"
            raise BadArtError(cause, "Draw it inside a cell, or delete it")
        number = row * columns + column
        keys = key._replace(frame=number, bounds=bounds), _HIDDEN._replace(frame=number + 1)
        return item._replace(keys=keys[: count - number])

    tags = tuple(tag._replace(last=count - 1) for tag in markup.tags)
    slices = tuple(move_to_cell(item, key) for item in markup.slices if (key := item.key_at(0)))
    return markup._replace(tags=tags, slices=slices, timeline=None)
