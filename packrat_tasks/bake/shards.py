"""Splitting the atlases between machines, the same way on each."""

import heapq
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress

from packrat_tasks.base.names import joined
from packrat_tasks.cache.keys import digest
from packrat_tasks.model.settings import Job, Recipe, Workspace
from packrat_tasks.sources.find.discovery import find_art

_BYTES_THAT_A_FILE_COSTS = 1000  # opening and decoding even the smallest takes as long as these


def own_share(workspace: Workspace, recipes: Sequence[Recipe]) -> list[Recipe]:
    """The atlases that this machine's shard bakes.

    The heaviest go first, each to the shard that has least so far. One whose art another task
    makes cannot be weighed alike everywhere, so it goes by its name.
    """
    shard = workspace.shard
    if shard.total == 1:
        return list(recipes)
    generated = (recipe.name for recipe in recipes if recipe.after)
    numbers = {name: int(digest(name.encode()), 16) % shard.total + 1 for name in generated}
    weights = {r.name: _weigh(Job(workspace, r)) for r in recipes if not r.after}
    loads = [(0, number) for number in range(1, shard.total + 1)]
    for name in sorted(weights, key=lambda name: (-weights[name], name)):
        load, number = loads[0]
        numbers[name] = number
        heapq.heapreplace(loads, (load + weights[name], number))
    return [recipe for recipe in recipes if numbers[recipe.name] == shard.number]


def weight(job: Job, paths: Iterable[str]) -> int:
    """How much work an atlas of these sources is, in bytes."""
    total = 1
    for path in paths:
        with suppress(OSError):
            total += os.path.getsize(joined(job.workspace.root, path))
        total += _BYTES_THAT_A_FILE_COSTS
    return total


def _weigh(job: Job) -> int:
    return weight(job, (path for _, path in find_art(job).art))
