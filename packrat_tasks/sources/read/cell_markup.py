"""The tags and slices of an Aseprite file's only frame, carried to the cells of a grid."""

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.model.geometry import Rect
from packrat_tasks.model.tags import Markup, Slice, SliceKey
from packrat_tasks.sources.decode.aseprite.describe import check_spans
from packrat_tasks.sources.decode.images.pixels import Size

_HIDDEN = SliceKey(0, Rect(0, 0, 0, 0), None, None)


def markup_of_cells(markup: Markup, size: Size, cell: Size, parts: int) -> Markup | None:
    """A tag plays all the cells, and a slice belongs to the cell that it lies in.

    Without either, the cells are those of a plain picture. A wrong grid has its own error.
    """
    (columns, spare_width), (rows, spare_height) = map(divmod, size, cell)
    if spare_width or spare_height or not (markup.tags or markup.slices):
        return None
    count = columns * rows

    def in_its_cell(item: Slice, key: SliceKey) -> Slice:
        (column, x), (row, y) = map(divmod, key.bounds[:2], cell)
        bounds = key.bounds._replace(x=x, y=y)
        if not (0 <= column < columns and 0 <= row < rows) or min(bounds.margins(*cell)) < 0:
            cause = f"its slice `{item.name}` does not lie within one cell of grid = {list(cell)}"
            raise BadArtError(cause, "Draw it inside a cell, or delete it")
        number = row * columns + column
        keys = key._replace(frame=number, bounds=bounds), _HIDDEN._replace(frame=number + 1)
        return item._replace(keys=keys[: count - number])

    tags = tuple(tag._replace(last=count - 1) for tag in markup.tags)
    slices = tuple(in_its_cell(item, key) for item in markup.slices if (key := item.key_at(0)))
    check_spans(tags, slices, count, parts)
    return markup._replace(tags=tags, slices=slices)
