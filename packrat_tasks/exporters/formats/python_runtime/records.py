"""An atlas's frames and animations, in the terms that all engines share."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from packrat_tasks.exporters.formats.python_runtime.contents import FrameName, SliceName


class Box(NamedTuple):
    """A rectangle in pixels. Unless told otherwise, x and y are its top left, and y points down."""

    x: int
    y: int
    width: int
    height: int


class Entry(NamedTuple):
    """A frame as it was baked. Its boxes and its pivot count from the untrimmed top left."""

    page: int
    at: Sequence[int]  # on the page
    turned: bool  # clockwise
    kept: Sequence[int]  # the box that trimming left
    size: Sequence[int]
    pivot: Sequence[float] | None = None
    borders: Sequence[int] = (0, 0, 0, 0)  # left, top, right and bottom
    slices: Sequence[tuple[SliceName, Sequence[int]]] = ()

    @property
    def covered(self) -> Box:
        """The rectangle as it lies on the page."""
        (x, y), (_, _, width, height) = self.at, self.kept
        return Box(x, y, height, width) if self.turned else Box(x, y, width, height)

    def stretched(self, width: int, height: int) -> "Entry":
        """The frame at another size, alone on its page. Its pivot and slices follow the art."""
        left, top, right, bottom = self.borders

        def moved(x: float, y: float) -> tuple[float, float]:
            return (
                stretched_position(x, self.size[0], left, right, width),
                stretched_position(y, self.size[1], top, bottom, height),
            )

        slices = []
        for name, (x, y, across, down) in self.slices:
            x1, y1, x2, y2 = map(round, (*moved(x, y), *moved(x + across, y + down)))
            slices.append((name, (x1, y1, max(x2 - x1, 0), max(y2 - y1, 0))))
        size, pivot = (width, height), moved(*self.pivot) if self.pivot else None
        return Entry(0, (0, 0), False, (0, 0, *size), size, pivot, self.borders, slices)


def stretched_position(old: float, length: int, before: int, after: int, wanted: int) -> float:
    if old <= before:
        return old
    if old >= length - after:
        return old + wanted - length
    return before + (old - before) * (wanted - before - after) / (length - before - after)


class Shape:
    """A frame's geometry once it is flipped, in whole pixels from its untrimmed top left.

    `origin` stands in for a missing pivot. It is in fractions of the size, and is never flipped.
    """

    def __init__(
        self, entry: Entry, flip_x: bool, flip_y: bool, origin: tuple[float, float]
    ) -> None:
        self.width, self.height = entry.size

        def flipped(x: int, y: int, width: int, height: int) -> Box:
            left = self.width - x - width if flip_x else x
            return Box(left, self.height - y - height if flip_y else y, width, height)

        if entry.pivot:
            x, y = entry.pivot
            x, y = self.width - x if flip_x else x, self.height - y if flip_y else y
        else:
            x, y = origin[0] * self.width, origin[1] * self.height
        self.pivot = math.floor(x), math.floor(y)
        self.kept = flipped(*entry.kept)
        self.slices = {name: flipped(*box) for name, box in entry.slices}


class Animation(NamedTuple):
    """One cycle in playing order."""

    frames: Sequence[FrameName]
    durations: Sequence[int]  # in milliseconds
    repeat: int  # 0 for ever

    def is_over(self, seconds: float) -> bool:
        """Whether it has played as often as it should, so many seconds after its start."""
        return 0 < self.repeat * sum(self.durations) <= round(seconds * 1000, 6)

    def name_at(self, seconds: float) -> FrameName:
        """The frame that is due so many seconds after the start. The last one stays."""
        if not self.is_over(seconds):
            left = round(seconds * 1000, 6) % sum(self.durations)
            for name, duration in zip(self.frames, self.durations, strict=True):
                if (left := left - duration) < 0:
                    return name
        return self.frames[-1]
