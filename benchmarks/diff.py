"""What `packrat diff` costs after one repaint, beside a `doit` with nothing to do.

Each folder is committed to a new repository and baked. Then one sprite is repainted, and the diff
is timed before that is baked, after it is, and between the two commits.
"""

import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from benchmarks.arguments import Parser, run
from benchmarks.process import BenchmarkError, Cost, best, environment, measure
from benchmarks.project import SHORT_RUNS, Project, edit, scratch_folder

_DIFF = (sys.executable, "-m", "packrat_tasks", "diff")
_GIT = ("git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid")
_TARGET = 3


def _commit(project: Project) -> None:
    measure([*_GIT, "add", "art", "dodo.py", "packrat.toml"], project.root)
    measure([*_GIT, "commit", "-qm", "art"], project.root)


def _diff(project: Project, *words: str, options: Sequence[str] = ()) -> Cost:
    """Only the first run is timed, as it leaves its work in the cache."""
    cost = measure([*_DIFF, *words, *options], project.root)
    command = [*_DIFF, *words, "--json"]
    listed = subprocess.run(command, cwd=project.root, env=environment(), capture_output=True)
    changes = [each["change"] for each in json.loads(listed.stdout)["changes"]]
    if changes != [["pixels"]]:
        raise BenchmarkError(f"the diff found {changes}, not one repaint")
    return cost


def _costs(art: Path, runs: int) -> dict[str, Cost]:
    rounds = []
    with scratch_folder() as root:
        project = Project.create(root, art, "")
        measure([*_GIT, "init", "-q"], root)
        project.cold()
        _commit(project)
        for _ in range(runs):
            costs = {"no-op `doit`": best(project.no_op() for _ in range(SHORT_RUNS))}
            edit(project.art)
            costs["not baked yet"] = _diff(project)
            measure([sys.executable, "-m", "doit"], root)
            costs["baked"] = _diff(project)
            costs["baked, `--markdown`"] = _diff(project, options=["--markdown"])
            _commit(project)
            costs["two commits"] = _diff(project, "HEAD~1", "HEAD")
            rounds.append(costs)
    return {case: best(costs[case] for costs in rounds) for case in rounds[0]}


def main() -> None:
    parser = Parser("diff", __doc__)
    parser.add_folders()
    parser.add_runs()
    arguments = parser.parse_args()
    print(
        "| Art | Run | Seconds | Ratio | Ratio in processor time |\n| --- | --- | --: | --: | --: |"
    )
    for folder in arguments.folders:
        costs = _costs(folder, arguments.runs)
        no_op = next(iter(costs.values()))
        for case, cost in costs.items():
            ratios = f"{cost.seconds / no_op.seconds:.2f} | {cost.processor / no_op.processor:.2f}"
            print(f"| {folder.name} | {case} | {cost.seconds:.3f} | {ratios} |")
    print(f"\nThe target is a ratio of {_TARGET} for 850 sprites.")


if __name__ == "__main__":
    run(main)
