"""The `grid` rule: splitting one image into cells, each of which becomes a frame."""

from collections.abc import Iterable, Iterator

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.base.raster import crop
from packrat_tasks.model.geometry import Rect, Size
from packrat_tasks.model.limits import MAX_FRAMES
from packrat_tasks.model.tags import Markup, Slice, SliceKey
from packrat_tasks.sources.decode.parts import TimedImage

_HIDDEN = SliceKey(0, Rect(0, 0, 0, 0), None, None)


def cells(frames: Iterable[TimedImage], size: tuple[int, int]) -> Iterator[TimedImage]:
    """Yield the cells row by row. Blank cells are kept, so that no frame's index shifts."""
    remaining = iter(frames)
    image, duration = next(remaining)
    width, height = size
    grid = f"grid = [{width}, {height}]"
    if next(remaining, None):
        cause = f"{grid} cannot split it, as it already has several frames"
        raise BadArtError(cause, "Keep one frame, or narrow the rule's `match`")
    if image.width % width or image.height % height:
        cause = f"{grid} does not divide its {image.width}x{image.height} pixels"
        raise BadArtError(cause, "Give the size of one cell, on a sheet with no margin or gaps")
    if (count := (image.width // width) * (image.height // height)) > MAX_FRAMES:
        cause = f"{grid} gives {count:,} frames, over the limit of {MAX_FRAMES:,}"
        raise BadArtError(cause, "Give the size of one cell in pixels, or split the sheet")
    for y in range(0, image.height, height):
        for x in range(0, image.width, width):
            yield crop(image, (x, y, x + width, y + height)), duration


def markup_of_cells(markup: Markup, size: Size, cell: Size) -> Markup | None:
    """Carry an Aseprite file's tags and slices over to the cells of its only frame.

    A tag plays all the cells, and a slice belongs to the cell that it lies in. With neither, the
    result is None, as for a plain image. A grid that does not fit is reported by `cells`.
    """
    (columns, spare_width), (rows, spare_height) = map(divmod, size, cell)
    if spare_width or spare_height or not (markup.tags or markup.slices):
        return None
    count = columns * rows

    def move_to_cell(item: Slice, key: SliceKey) -> Slice:
        (column, x), (row, y) = map(divmod, key.bounds[:2], cell)
        bounds = key.bounds._replace(x=x, y=y)
        if not (0 <= column < columns and 0 <= row < rows) or min(bounds.margins(*cell)) < 0:
            cause = f"its slice `{item.name}` does not lie within one cell of grid = {list(cell)}"
            raise BadArtError(cause, "Draw it inside a cell, or delete it")
        number = row * columns + column
        keys = key._replace(frame=number, bounds=bounds), _HIDDEN._replace(frame=number + 1)
        return item._replace(keys=keys[: count - number])

    tags = tuple(tag._replace(last=count - 1) for tag in markup.tags)
    slices = tuple(move_to_cell(item, key) for item in markup.slices if (key := item.key_at(0)))
    return markup._replace(tags=tags, slices=slices)
