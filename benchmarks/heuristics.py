"""Measure what each method of the layout search contributes, on generated sets of sizes.

  wins      pages whose final packing, in a search for a smaller one, came from this method
  without   the change in area when the other methods get its steps: in the mean, and on the set
            that misses it most

The figures are the same on every machine.
"""

import sys
from collections import Counter
from collections.abc import Sequence
from statistics import geometric_mean
from typing import Any
from unittest.mock import patch

from benchmarks.arguments import Parser
from benchmarks.shapes import Job, jobs
from benchmarks.table import markdown
from packrat_tasks.layout.packing import pack
from packrat_tasks.layout.search import methods, one_page
from packrat_tasks.layout.search.methods import Method
from packrat_tasks.layout.search.objectives import Objective, SmallestPage
from packrat_tasks.layout.search.page_search import PageSearch


def areas(work: Sequence[Job]) -> list[int]:
    return [sum(width * height for width, height in pack(*job).pages) for job in work]


def areas_and_wins(work: Sequence[Job]) -> tuple[list[int], Counter[Method]]:
    winners: dict[Objective, Method] = {}

    class Watched(PageSearch):
        def _try(self, candidate: Any, plan: Any, bin_size: tuple[int, int]) -> None:
            before = self.objective.best
            super()._try(candidate, plan, bin_size)
            if isinstance(self.objective, SmallestPage) and self.objective.best is not before:
                winners[self.objective] = plan.method

    with patch.object(one_page, "PageSearch", Watched):
        return areas(work), Counter(winners.values())


def areas_without(method: Method, work: Sequence[Job]) -> list[int]:
    with patch.multiple(
        methods,
        SKYLINES=[other for other in methods.SKYLINES if other != method],
        RECTPACK=[other for other in methods.RECTPACK if other != method],
    ):
        return areas(work)


def table(work: Sequence[Job], only_wins: bool) -> str:
    whole, wins = areas_and_wins(work)
    rows = []
    for method in [*methods.SKYLINES, *methods.RECTPACK]:
        name = f"`{method.placer.__name__}`, {method.key.__name__.replace('_', ' ')}"
        changes = ["-", "-"]
        if not only_wins:
            print(f"without {name}", file=sys.stderr)
            ratios = [a / b for a, b in zip(areas_without(method, work), whole, strict=True)]
            changes = [f"{ratio - 1:+.2%}" for ratio in (geometric_mean(ratios), max(ratios))]
        rows.append([name, str(wins[method]), *changes])
    return markdown(["Placer and order", "Wins", "Without, mean", "Without, worst"], rows)


def main() -> None:
    parser = Parser("heuristics", __doc__)
    parser.add_argument("--effort", choices=methods.EFFORTS, default="normal")
    parser.add_count("--rounds", 24, "of 8 sets each")
    parser.add_argument("--most-boxes", type=int, metavar="N", help="leave out larger sets")
    parser.add_flag("--only-wins", "pack each set just once")
    arguments = parser.parse_args()
    work = [
        job._replace(rules=job.rules._replace(effort=arguments.effort))
        for job in jobs(arguments.rounds)
        if arguments.most_boxes is None or len(job.boxes) <= arguments.most_boxes
    ]
    if not work:
        parser.error("--most-boxes leaves no set")
    legend = f"{len(work)} sets at effort {arguments.effort}."
    print(table(work, arguments.only_wins), "", legend, sep="\n")


if __name__ == "__main__":
    main()
