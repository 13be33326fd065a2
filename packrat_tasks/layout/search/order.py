"""Puts boxes of one size in reading order.

Sprites that follow each other by name tend to look alike, and compress better side by side.
"""

from collections import defaultdict
from collections.abc import Sequence

from packrat_tasks.layout.records import Box, Layout, Place


def in_reading_order(boxes: Sequence[Box], layout: Layout) -> Layout:
    """Boxes swap places only with equal ones on their page, so nothing else changes."""
    alike: dict[tuple[int, int, int, bool], dict[Place, None]] = defaultdict(dict)
    for box, place in zip(boxes, layout.places, strict=True):
        alike[place.page, box.width, box.height, box.may_turn][place] = None
    swaps: dict[Place, Place] = {}
    for places in alike.values():
        swaps.update(zip(places, sorted(places, key=lambda at: (at.y, at.x)), strict=True))
    return layout._replace(places=tuple(map(swaps.__getitem__, layout.places)))
