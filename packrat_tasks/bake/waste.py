"""The warning that a stable layout has grown much larger than a fresh one."""

from collections.abc import Iterator
from math import prod
from typing import Protocol

from packrat_tasks.base.errors import PackratError, Problem
from packrat_tasks.layout.page_size import could_fit_within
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
    """Warn if starting afresh would save much."""
    if not _could_save_much(layout, search.boxes, search.rules):
        return
    try:
        saving = 1 - _area(search.run(None)) / _area(layout)
    except PackratError:  # A fresh search misses a tight fit that the lock has.
        return
    if saving > _MOST_WASTE:
        yield Problem(
            job.workspace.shown(layout_lock.lock_path(job)),
            f"keeping these places wastes {saving:.0%} of the pages{variant.at_scale}",
            f"Run `packrat repack {job.recipe.name}` when every sprite may move",
        )


def _could_save_much(layout: Layout, boxes: list[Box], rules: LayoutSettings) -> bool:
    """Whether a fresh search, which is slow, is worth running.

    The pages must have that much free room. A lone page must also have a legal size to shrink to,
    which a half-empty power of two may lack. Splitting it into several would be no saving.
    """
    gap, goal = rules.padding, _area(layout) * (1 - _MOST_WASTE)
    sizes = dict(zip(layout.places, boxes, strict=True)).values()
    if sum((box.width + gap) * (box.height + gap) for box in sizes) >= goal:
        return False
    return len(layout.pages) > 1 or could_fit_within(goal, boxes, rules)


def _area(layout: Layout) -> int:
    return sum(map(prod, layout.pages))
