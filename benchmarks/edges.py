"""What the default `extrude` and `alpha` cost, over pages with bare edges.

Each is a cold `doit` process. The three settings take turns, and a time is the median of each
round's ratio, as a shared machine's speed drifts by more than they differ.
"""

from pathlib import Path
from statistics import median

from benchmarks.arguments import Parser, run
from benchmarks.project import Project, scratch_folder
from benchmarks.race import pages_in
from benchmarks.table import figure, markdown, mean_ratio, show

_BARE = 'extrude = 0\nalpha = "clear"\n'
_SETTINGS = {"`extrude`": 'alpha = "clear"\n', "Both": ""}


def ratios(folder: Path, scratch: Path, runs: int) -> list[float]:
    """The bytes and the time under each of the settings."""
    settings = enumerate((_BARE, *_SETTINGS.values()))
    projects = [Project.create(scratch / str(number), folder, lines) for number, lines in settings]
    rounds = [[project.cold().seconds for project in projects] for _ in range(runs)]
    times = (median(each[n] / each[0] for each in rounds) for n in range(len(projects)))
    bare, *others = zip((pages_in(project.build)[1] for project in projects), times, strict=True)
    return [cost / least for costs in others for cost, least in zip(costs, bare, strict=True)]


def main() -> None:
    parser = Parser("edges", __doc__)
    parser.add_folders()
    parser.add_count("--runs", 21, "the median of N")
    arguments = parser.parse_args()
    found = []
    for folder in arguments.folders:
        with scratch_folder() as scratch:
            found.append((folder.name, ratios(folder, scratch, arguments.runs)))
    means = map(mean_ratio, zip(*(row for _, row in found), strict=True))
    rows = [[name, *(figure(ratio, 3) for ratio in row)] for name, row in found]
    rows.append(["Geometric mean", *(figure(mean, 4) for mean in means)])
    header = ["Set", *(f"{name}, {cost}" for name in _SETTINGS for cost in ("bytes", "time"))]
    show(markdown(header, rows), f"Median of {arguments.runs} round(s).")


if __name__ == "__main__":
    run(main)
