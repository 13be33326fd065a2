"""rectpack's algorithms, as placers. The library is imported only when one of them runs."""

from collections.abc import Sequence

from packrat_tasks.layout.search.packing import Packing, Run
from packrat_tasks.layout.search.placer import FillResult, Orientation


class _Rectpack:
    """Adds rectangles in order, using the rectpack algorithm that the subclass is named after."""

    def __init__(self, counts: Sequence[int], order: Sequence[Orientation]) -> None:
        self.counts, self.order = counts, order
        # rectpack turns all or none. If only some may turn, the order decides their orientation.
        self.may_turn = all(size.may_turn or w == h for w, h, size, _ in order)

    @staticmethod
    def steps_to_add(placed: int) -> int:
        raise NotImplementedError

    def fill(self, width: int, height: int) -> FillResult:
        import rectpack

        page = getattr(rectpack, type(self).__name__)(width, height, rot=self.may_turn)
        left = list(self.counts)
        runs: list[Run] = []
        area = steps = 0
        for w, h, size, number in self.order:
            while left[number]:
                steps += self.steps_to_add(len(runs))
                placed = page.add_rect(w, h)
                if placed is None:
                    break
                left[number] -= 1
                area += w * h
                runs.append((size, placed.x, placed.y, placed.width, placed.height, 1))
        return FillResult(Packing(runs, area), left, steps)


class SkylineBl(_Rectpack):
    """The only one whose time is linear, provided that the tallest come first."""

    def __init__(self, counts: Sequence[int], order: Sequence[Orientation]) -> None:
        super().__init__(counts, order)
        self.may_turn = False  # Its own turns make the skyline ragged, and so slow.

    @staticmethod
    def steps_to_add(placed: int) -> int:
        return 130


class MaxRectsBl(_Rectpack):
    @staticmethod
    def steps_to_add(placed: int) -> int:
        return 25 + 6 * placed + placed * placed // 30


class MaxRectsBssf(MaxRectsBl):
    """Picks the empty rectangle by its best short side fit, at the same cost."""
