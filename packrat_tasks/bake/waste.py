"""The warning that a stable layout has grown much larger than a fresh one."""

from collections.abc import Iterator
from math import prod
from typing import Protocol

from packrat_tasks.base.errors import PackratError, Problem
from packrat_tasks.layout.records import Box, Layout, LayoutSettings
from packrat_tasks.model.settings import Job, Variant
from packrat_tasks.outputs import layout_lock

_MOST_WASTE = 0.25


class Search(Protocol):
    """The place step's cached search."""

    boxes: list[Box]
    rules: LayoutSettings

    def run(self, lock: None) -> Layout: ...


def waste(job: Job, variant: Variant, layout: Layout, search: Search) -> Iterator[Problem]:
    """Warn if starting afresh would save much. Only pages with that much free room can."""
    gap, area = search.rules.padding, _area(layout)
    sizes = dict(zip(layout.places, search.boxes, strict=True)).values()
    filled = sum((box.width + gap) * (box.height + gap) for box in sizes)
    if filled < area * (1 - _MOST_WASTE):
        try:
            saving = 1 - _area(search.run(None)) / area
        except PackratError:  # A fresh search misses a tight fit that the lock has.
            return
        if saving > _MOST_WASTE:
            yield Problem(
                job.workspace.shown(layout_lock.lock_path(job)),
                f"keeping these places wastes {saving:.0%} of the pages{variant.at_scale}",
                f"Run `packrat repack {job.recipe.name}` when every sprite may move",
            )


def _area(layout: Layout) -> int:
    return sum(map(prod, layout.pages))
