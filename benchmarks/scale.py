"""Time large projects, as multiples of a `doit` with one empty task.

Each subfolder of FOLDER is an atlas, with default settings; with --one-atlas the whole of it is.

  cold        no cache and no outputs
  no-op       nothing has changed
  repaint     64 pixels of one sprite have changed
  restored    a fresh checkout at another path, with only `.packrat` carried over

Memory is the peak of the largest process. The folders themselves are only read.
"""

import sys
from collections import defaultdict
from pathlib import Path

from benchmarks.arguments import Parser, run
from benchmarks.process import Cost, best
from benchmarks.project import SHORT_RUNS, Project, empty_doit, scratch_folder
from benchmarks.table import figure, markdown, show

_SCENARIOS = ("cold", "no-op", "repaint", "restored")


def row(folder: Path, scratch: Path, runs: int, settings: str, each: bool) -> list[str]:
    project = Project.create(scratch / "project", folder, settings, each=each)
    costs: defaultdict[str, list[Cost]] = defaultdict(list)

    def note(scenario: str, cost: Cost) -> None:
        costs[scenario].append(cost)
        costs["empty"].append(empty_doit(scratch / "empty"))

    for number in range(1, runs + 1):
        print(f"round {number} of {runs}: {folder}", file=sys.stderr)
        note("cold", cold := project.cold())
        for _ in range(SHORT_RUNS):
            note("no-op", project.no_op())
        for _ in range(SHORT_RUNS):
            note("repaint", project.edited())
        note("restored", project.restored())

    seconds = {scenario: best(taken).seconds for scenario, taken in costs.items()}
    return [
        f"{cold.sources:,}",
        figure(seconds["empty"], 3),
        *(f"{seconds[s]:.2f} ({seconds[s] / seconds['empty']:.1f})" for s in _SCENARIOS),
        figure(seconds["restored"] / seconds["cold"]),
        figure(best(cost for taken in costs.values() for cost in taken).mib, 0),
    ]


def main() -> None:
    parser = Parser("scale", __doc__)
    parser.add_folders()
    parser.add_runs()
    parser.add_flag("--one-atlas", "bake each FOLDER as one atlas")
    parser.add_count("--max-size", 2048, "the longest side of a page")
    arguments = parser.parse_args()
    settings, rows = f"max_size = {arguments.max_size}\n", []
    for folder in arguments.folders:
        with scratch_folder() as scratch:
            each = not arguments.one_atlas
            rows.append(row(folder, scratch, arguments.runs, settings, each))
    times = (f"{scenario.capitalize()}, s" for scenario in _SCENARIOS)
    header = ["Sprites", "Empty doit, s", *times, "Restored / cold", "Peak, MiB"]
    legend = f"Best of {arguments.runs} round(s); in brackets, multiples of the empty doit."
    show(markdown(header, rows), legend)


if __name__ == "__main__":
    run(main)
