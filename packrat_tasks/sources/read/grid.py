"""Cutting a sheet into frames."""

from collections.abc import Iterable, Iterator

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.base.raster import crop
from packrat_tasks.model.limits import MAX_FRAMES
from packrat_tasks.sources.decode.images.pixels import TimedImage


def cells(frames: Iterable[TimedImage], size: tuple[int, int]) -> Iterator[TimedImage]:
    """Every cell of the only frame, row by row. Blank ones count, so that no index shifts."""
    remaining = iter(frames)
    sheet, duration = next(remaining)
    width, height = size
    grid = f"grid = [{width}, {height}]"
    if next(remaining, None):
        cause = f"{grid} cannot cut it, as it has several frames already"
        raise BadArtError(cause, "Keep one frame, or narrow the rule's `match`")
    if sheet.width % width or sheet.height % height:
        cause = f"{grid} does not divide its {sheet.width}x{sheet.height} pixels"
        raise BadArtError(cause, "Give the size of one cell, on a sheet with no margin or gaps")
    if (count := (sheet.width // width) * (sheet.height // height)) > MAX_FRAMES:
        cause = f"{grid} gives {count:,} frames, over the limit of {MAX_FRAMES:,}"
        raise BadArtError(cause, "Give the size of one cell in pixels, or split the sheet")
    for y in range(0, sheet.height, height):
        for x in range(0, sheet.width, width):
            yield crop(sheet, (x, y, x + width, y + height)), duration
