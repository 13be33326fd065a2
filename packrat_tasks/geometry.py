"""Rectangles in whole pixels, counted from the top left with y down."""

from typing import NamedTuple


class Rect(NamedTuple):
    x: int
    y: int
    width: int
    height: int
