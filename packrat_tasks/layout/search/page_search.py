"""Local search on one page: try many starting points, then improve the best of them.

Each phase first tries its methods at several page widths. The best candidates then each try a small
change of order or of width, and keep it if it is no worse. The worse half is dropped after each
round (successive halving), so most steps go to the best candidates.

The result is the same everywhere. Randomness comes from `Random.random` with a fixed seed, which
Python promises never to change, and scores use only arithmetic that IEEE 754 defines exactly.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, cycle
from math import inf, isqrt
from random import Random
from typing import NamedTuple

from packrat_tasks.layout.search.methods import Effort, Method, Phase
from packrat_tasks.layout.search.objectives import SQUARE, Objective
from packrat_tasks.layout.search.packing import SizeCounts, is_symmetric
from packrat_tasks.layout.search.placer import Orientation, Placer

# Multiples of this, modulo 1, spread evenly however many are taken.
_GOLDEN_RATIO = 0.6180339887
# The steps that it takes to choose a try and to score it.
_OVERHEAD = 20
# Sampling stops after this many widths in a row that cannot win or were already tried.
_MAX_MISSES = 60
_FEW_SIZES = 16

# The probability of each move. Results hardly depend on the values.
_START_AT_ROW_WIDTH = 0.6
_CHANGE_WIDTH = 0.35
_FOLLOW_ROW_WIDTH = 0.3
_PROMOTE_UNPLACED = 0.3
_SWAP = 0.5


class _Plan(NamedTuple):
    """A method's placer, the order that it was made with, and whether its rows are columns."""

    method: Method
    placer: Placer
    order: list[Orientation]
    transposed: bool


@dataclass
class _Candidate:
    """A plan at a width, its score, and how many of each size it left out."""

    plan: _Plan
    width: int
    score: float = inf
    left: Sequence[int] = ()


class PageSearch:
    """Optimises one objective. The result is `objective.best`."""

    def __init__(self, counts: SizeCounts, objective: Objective, effort: Effort) -> None:
        self.objective, self.effort = objective, effort
        self.sizes = sorted(counts)
        self.counts = [counts[size] for size in self.sizes]
        self.random = Random(0).random
        self.fractions = ((SQUARE + n * _GOLDEN_RATIO) % 1 for n in count())
        self.steps = 0.0

    @property
    def is_done(self) -> bool:
        """Whether to stop. With few sizes tries are cheap, so it goes on until it is optimal."""
        negligible = self.effort.negligible if len(self.sizes) > _FEW_SIZES else 0
        return self.objective.possible_gain <= negligible

    def _spend(self, steps: int) -> None:
        """Steps count for more when there is little left to gain, so tight pages finish early."""
        self.steps += steps * self.effort.step_weight(self.objective.possible_gain)

    def run(self, phase: Phase) -> None:
        """Spend a phase's steps, or stop when there is too little left to gain."""
        end = self.steps + phase.steps
        candidates = self._sample(phase)
        keep = isqrt(2 * len(candidates))
        for rounds_left in range(keep.bit_length(), 0, -1):
            candidates = sorted(candidates, key=lambda candidate: candidate.score)[:keep]
            round_end = self.steps + (end - self.steps) / rounds_left
            for candidate in cycle(candidates):
                if self.steps >= round_end or self.is_done:
                    break
                self._improve(candidate)
            keep //= 2

    def _sample(self, phase: Phase) -> list[_Candidate]:
        """Try each method in turn, in rows and in columns, each time at another width."""
        # Useful widths soon run out, so a long phase spends more of its steps improving.
        end = self.steps + min(phase.steps * 0.35, phase.steps * 0.1 + 20_000)
        starts = [(method, way) for way in self._directions() for method in phase.methods]
        plans: dict[tuple[Method, bool], _Plan] = {}
        candidates: dict[tuple[Method, bool, int], _Candidate] = {}
        misses = 0
        for method, transposed in cycle(starts):
            spent = self.steps >= end and len(candidates) >= phase.least_tries
            if spent or self.is_done or misses > _MAX_MISSES:
                break
            if (method, transposed) not in plans:
                plans[method, transposed] = self._first_plan(method, transposed)
            plan = plans[method, transposed]
            width = self.objective.sample_width(next(self.fractions), transposed)
            if self.random() < _START_AT_ROW_WIDTH:
                width = self._row_width(plan.order, width)
            bin_size = self.objective.bin_for(width, transposed)
            if bin_size is None or (method, transposed, bin_size[0]) in candidates:
                self._spend(_OVERHEAD // 3)
                misses += 1
            else:
                candidate = _Candidate(plan, bin_size[0])
                candidates[method, transposed, bin_size[0]] = candidate
                self._try(candidate, plan, bin_size)
                misses = 0
        return list(candidates.values())

    def _directions(self) -> list[bool]:
        """Rows and columns, unless the one is only a mirror image of the other."""
        mirrored = is_symmetric(self.sizes) and len(set(self.objective.limit)) == 1
        return [False] if mirrored else [False, True]

    def _first_plan(self, method: Method, transposed: bool) -> _Plan:
        order = [(size.width, size.height, size, n) for n, size in enumerate(self.sizes)]
        if transposed:
            order = [(h, w, size, n) for w, h, size, n in order]
        order += [(h, w, size, n) for w, h, size, n in order if size.may_turn]
        order.sort(key=method.key, reverse=True)
        self._spend(len(order) * 3 // 2)
        return _Plan(method, method.placer(self.counts, order), order, transposed)

    def _improve(self, candidate: _Candidate) -> None:
        """Try a candidate at a nearby width, or else in a slightly different order."""
        method, _, order, transposed = candidate.plan
        bin_size = self.objective.bin_for(candidate.width, transposed)
        if bin_size is None or self.random() < _CHANGE_WIDTH:
            change = (2 * self.random() - 1) * self.random() * (candidate.width / 20 + 2)
            nearby = self.objective.bin_for(round(candidate.width + change), transposed)
            if nearby is not None and nearby != bin_size:
                self._try(candidate, candidate.plan, nearby)
                return
        if bin_size is None:
            self._spend(_OVERHEAD)
            return
        order = self._reordered(order, candidate.left)
        if self.random() < _FOLLOW_ROW_WIDTH:
            width = self._row_width(order, candidate.width)
            bin_size = self.objective.bin_for(width, transposed) or bin_size
        self._spend(len(order) * 2 // 3)
        plan = _Plan(method, method.placer(self.counts, order), order, transposed)
        self._try(candidate, plan, bin_size)

    def _reordered(self, order: list[Orientation], left: Sequence[int]) -> list[Orientation]:
        """Move or swap one item: an unplaced one forward, or any, most often to near the front."""
        order = order.copy()
        if any(left) and self.random() < _PROMOTE_UNPLACED:
            unplaced = [n for n, item in enumerate(order) if left[item[3]]]
            source = unplaced[self._random_below(len(unplaced))]
            target = self._random_below(source)
        else:
            source = self._random_below(len(order))
            target = self._random_below(min(self._random_below(len(order)) + 2, len(order)))
        if self.random() < _SWAP:
            order[source], order[target] = order[target], order[source]
        else:
            order.insert(target, order.pop(source))
        return order

    def _row_width(self, order: list[Orientation], width: int) -> int:
        """The nearest width at which the first row, taken in order, comes out exactly."""
        row = 0
        for side, _, _, number in order:
            if row + side * self.counts[number] >= width:
                return row + (width - row + side // 2) // side * side
            row += side * self.counts[number]
        return row

    def _random_below(self, limit: int) -> int:
        return int(self.random() * limit)

    def _try(self, candidate: _Candidate, plan: _Plan, bin_size: tuple[int, int]) -> None:
        """Run a plan. The candidate adopts it if the score is no worse."""
        packing, left, steps = plan.placer.fill(*bin_size)
        self._spend(steps + _OVERHEAD)
        score = self.objective.score(packing, bin_size, plan.transposed)
        if score <= candidate.score:
            candidate.plan, candidate.width = plan, bin_size[0]
            candidate.score, candidate.left = score, left
