"""Cutting frames from pages, and stretching nine-slices, with no help from an engine."""

from array import array
from collections.abc import Sequence

from packrat_tasks.exporters.formats.python_runtime.records import Box, Entry


class Pixels:
    """A picture as RGBA bytes, top row first."""

    def __init__(self, width: int, height: int, data: bytes) -> None:
        self.width, self.height, self.data = width, height, data

    def cut(self, entry: Entry, flip_x: bool = False, flip_y: bool = False) -> "Pixels":
        """A frame of this page, upright and at its untrimmed size."""
        page, kept, (width, height) = memoryview(self.data).cast("I"), Box(*entry.kept), entry.size
        x, y, across, down = entry.covered
        rows = [array("I", [0]) * width for _ in range(height)]
        for n, row in enumerate(rows[kept.y : kept.y + kept.height]):
            if entry.turned:
                line = page[y * self.width + x + across - 1 - n :: self.width][:down]
            else:
                line = page[(y + n) * self.width + x :][:across]
            row[kept.x : kept.x + kept.width] = array("I", line.tobytes())
        rows = [row[::-1] for row in rows] if flip_x else rows
        return Pixels(width, height, b"".join(reversed(rows) if flip_y else rows))

    def stretched(self, borders: Sequence[int], width: int, height: int) -> "Pixels":
        left, top, right, bottom = borders
        picture = memoryview(self.data).cast("I")
        columns = stretched_axis(self.width, left, right, width)
        lines = stretched_axis(self.height, top, bottom, height)
        rows = {y: array("I", [picture[y * self.width + x] for x in columns]) for y in set(lines)}
        return Pixels(width, height, b"".join(rows[y] for y in lines))


def stretched_axis(length: int, before: int, after: int, wanted: int) -> list[int]:
    """The old position of each new pixel. Borders that do not fit shrink in proportion."""
    first = before if before + after <= wanted else wanted * before // (before + after)
    last = min(after, wanted - first)
    parts = (
        (0, before, first),
        (before, length - before - after, wanted - first - last),
        (length - after, after, last),
    )
    return [
        min(start + (2 * n + 1) * old // (2 * new), length - 1)
        for start, old, new in parts
        for n in range(new)
    ]
