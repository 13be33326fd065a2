"""The search of one page: many starting points are tried, and the promising ones improved.

A heat first surveys its methods at different widths. The best entries then take turns to try a
small change, of order or of width, and keep it if it is no worse. The worse half drops out after
each round, so that most steps go to the entries that earn them.

Chance comes from `Random.random` with a fixed seed, which Python promises never to change, and
scores use only arithmetic that IEEE 754 defines exactly.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, cycle
from math import inf, isqrt
from random import Random
from typing import NamedTuple

from packrat_tasks.layout.goals import SQUARE, Goal
from packrat_tasks.layout.methods import Effort, Heat, Method
from packrat_tasks.layout.packing import Stock, is_symmetric
from packrat_tasks.layout.placer import Placer, Pose

# Multiples of this, modulo 1, spread evenly however many are taken.
_GOLDEN_RATIO = 0.6180339887
# The steps that it takes to choose a try and to judge it.
_OVERHEAD = 20
# The survey ends early when this many widths in a row are hopeless, or have been tried.
_PATIENCE = 60
_FEW_SIZES = 16

# The chances of each move. Results hardly depend on the values.
_START_AT_ROW_WIDTH = 0.6
_CHANGE_WIDTH = 0.35
_FOLLOW_ROW_WIDTH = 0.3
_PROMOTE_STRANDED = 0.3
_SWAP = 0.5


class _Plan(NamedTuple):
    """A method's placer, the order that it was made with, and whether its rows are columns."""

    method: Method
    placer: Placer
    order: list[Pose]
    transposed: bool


@dataclass
class _Entry:
    """A plan at a width, its score, and how many of each size it left out."""

    plan: _Plan
    width: int
    score: float = inf
    left: Sequence[int] = ()


class PageSearch:
    """Pursues a goal for one stock. The result is the goal's best sheet."""

    def __init__(self, stock: Stock, goal: Goal, effort: Effort) -> None:
        self.goal, self.effort = goal, effort
        self.sizes = sorted(stock)
        self.counts = [stock[size] for size in self.sizes]
        self.random = Random(0).random
        self.fractions = ((SQUARE + n * _GOLDEN_RATIO) % 1 for n in count())
        self.steps = 0.0

    @property
    def satisfied(self) -> bool:
        """With few sizes a try costs next to nothing, and the next may give a squarer page."""
        return self.goal.promise <= (self.effort.negligible if len(self.sizes) > _FEW_SIZES else 0)

    def _spend(self, steps: int) -> None:
        """Steps count for more when there is little left to gain, so tight pages finish early."""
        self.steps += steps * self.effort.haste(self.goal.promise)

    def run(self, heat: Heat) -> None:
        """Spend a heat's steps, or stop when there is too little left to gain."""
        end = self.steps + heat.steps
        entries = self._survey(heat)
        finalists = isqrt(2 * len(entries))
        for rounds_left in range(finalists.bit_length(), 0, -1):
            entries = sorted(entries, key=lambda entry: entry.score)[:finalists]
            round_end = self.steps + (end - self.steps) / rounds_left
            for entry in cycle(entries):
                if self.steps >= round_end or self.satisfied:
                    break
                self._improve(entry)
            finalists //= 2

    def _survey(self, heat: Heat) -> list[_Entry]:
        """Try each method in turn, in rows and in columns, each time at another width."""
        # Widths worth a look are soon used up, so a long heat spends more of its steps improving.
        end = self.steps + min(heat.steps * 0.35, heat.steps * 0.1 + 20_000)
        starts = [(method, way) for way in self._directions() for method in heat.methods]
        plans: dict[tuple[Method, bool], _Plan] = {}
        entries: dict[tuple[Method, bool, int], _Entry] = {}
        misses = 0
        for method, transposed in cycle(starts):
            spent = self.steps >= end and len(entries) >= heat.least_tries
            if spent or self.satisfied or misses > _PATIENCE:
                break
            if (method, transposed) not in plans:
                plans[method, transposed] = self._first_plan(method, transposed)
            plan = plans[method, transposed]
            width = self.goal.some_width(next(self.fractions), transposed)
            if self.random() < _START_AT_ROW_WIDTH:
                width = self._row_width(plan.order, width)
            frame = self.goal.frame(width, transposed)
            if frame is None or (method, transposed, frame[0]) in entries:
                self._spend(_OVERHEAD // 3)
                misses += 1
            else:
                entry = entries[method, transposed, frame[0]] = _Entry(plan, frame[0])
                self._try(entry, plan, frame)
                misses = 0
        return list(entries.values())

    def _directions(self) -> list[bool]:
        """Rows and columns, unless the one is only a mirror image of the other."""
        mirrored = is_symmetric(self.sizes) and len(set(self.goal.limit)) == 1
        return [False] if mirrored else [False, True]

    def _first_plan(self, method: Method, transposed: bool) -> _Plan:
        order = [(size.width, size.height, size, n) for n, size in enumerate(self.sizes)]
        if transposed:
            order = [(h, w, size, n) for w, h, size, n in order]
        order += [(h, w, size, n) for w, h, size, n in order if size.may_turn]
        order.sort(key=method.key, reverse=True)
        self._spend(len(order) * 3 // 2)
        return _Plan(method, method.placer(self.counts, order), order, transposed)

    def _improve(self, entry: _Entry) -> None:
        """Try an entry at a nearby width, or else in a slightly different order."""
        method, _, order, transposed = entry.plan
        frame = self.goal.frame(entry.width, transposed)
        if frame is None or self.random() < _CHANGE_WIDTH:
            change = (2 * self.random() - 1) * self.random() * (entry.width / 20 + 2)
            nearby = self.goal.frame(round(entry.width + change), transposed)
            if nearby is not None and nearby != frame:
                self._try(entry, entry.plan, nearby)
                return
        if frame is None:
            self._spend(_OVERHEAD)
            return
        order = self._reordered(order, entry.left)
        if self.random() < _FOLLOW_ROW_WIDTH:
            frame = self.goal.frame(self._row_width(order, entry.width), transposed) or frame
        self._spend(len(order) * 2 // 3)
        self._try(entry, _Plan(method, method.placer(self.counts, order), order, transposed), frame)

    def _reordered(self, order: list[Pose], left: Sequence[int]) -> list[Pose]:
        """Move or swap one pose: a stranded one forward, or any, most often to near the front."""
        order = order.copy()
        if any(left) and self.random() < _PROMOTE_STRANDED:
            stranded = [n for n, pose in enumerate(order) if left[pose[3]]]
            source = stranded[self._below(len(stranded))]
            target = self._below(source)
        else:
            source = self._below(len(order))
            target = self._below(min(self._below(len(order)) + 2, len(order)))
        if self.random() < _SWAP:
            order[source], order[target] = order[target], order[source]
        else:
            order.insert(target, order.pop(source))
        return order

    def _row_width(self, order: list[Pose], width: int) -> int:
        """The nearest width at which the first row, taken in order, comes out exactly."""
        row = 0
        for side, _, _, number in order:
            if row + side * self.counts[number] >= width:
                return row + (width - row + side // 2) // side * side
            row += side * self.counts[number]
        return row

    def _below(self, limit: int) -> int:
        return int(self.random() * limit)

    def _try(self, entry: _Entry, plan: _Plan, frame: tuple[int, int]) -> None:
        """Carry out a plan, and make it the entry's own if it is no worse."""
        packing, left, steps = plan.placer.fill(*frame)
        self._spend(steps + _OVERHEAD)
        score = self.goal.judge(packing, frame, plan.transposed)
        if score <= entry.score:
            entry.plan, entry.width, entry.score, entry.left = plan, frame[0], score, left
