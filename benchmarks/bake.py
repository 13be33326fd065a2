"""Time whole `doit` processes on folders of sprites, beside two yardsticks.

  cold        no cache and no outputs
  no-op       nothing has changed
  repaint     64 pixels of one sprite have changed
  restored    a fresh checkout at another path, with only `.packrat` carried over

  empty doit  doit with one task that does nothing
  peer        PyTexturePacker with equal settings, installed by pip on first use

Each round runs them all in turn on a new copy of the folder, so that noise from the machine falls
on Packrat and the yardsticks alike. The folders themselves are only read.
"""

import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from benchmarks import py_texture_packer
from benchmarks.arguments import Parser, run
from benchmarks.process import BenchmarkError, Cost, best
from benchmarks.project import PEERS_SETTINGS, SHORT_RUNS, Project, empty_doit, scratch_folder
from benchmarks.py_texture_packer import PyTexturePacker
from benchmarks.table import figure, markdown, mean_ratio, show

_TIMES = ("cold", "no-op", "repaint", "restored", "empty doit", "peer")
_PEAKS = ("cold", "no-op", "repaint", "restored", "peer")
_TARGETS = {("cold", "peer"): 0.5, ("no-op", "empty doit"): 1.5}


class Race:
    """Every run so far on one folder."""

    def __init__(self, folder: Path, peer: PyTexturePacker | None) -> None:
        self.folder, self.sources = folder, 0
        self._peer = peer
        self._costs: defaultdict[str, list[Cost]] = defaultdict(list)

    def run_round(self, scratch: Path) -> None:
        costs = self._costs
        project = Project.create(scratch / "project", self.folder, PEERS_SETTINGS)
        costs["cold"].append(cold := project.cold())
        self.sources = cold.sources
        self._run_peer(project.art)
        for _ in range(SHORT_RUNS):
            costs["empty doit"].append(empty_doit(scratch / "empty"))
            costs["no-op"].append(project.no_op())
        costs["repaint"].append(project.edited())
        costs["restored"].append(project.restored())

    def seconds(self, scenario: str) -> float | None:
        return best(costs).seconds if (costs := self._costs[scenario]) else None

    def mib(self, scenario: str) -> float | None:
        return best(costs).mib if (costs := self._costs[scenario]) else None

    def ratio(self, scenario: str, yardstick: str) -> float | None:
        ours, theirs = self.seconds(scenario), self.seconds(yardstick)
        return ours / theirs if ours and theirs else None

    def _run_peer(self, art: Path) -> None:
        """Art that the peer cannot pack still gets Packrat's own figures."""
        if self._peer is None:
            return
        try:
            self._costs["peer"].append(self._peer.pack(art, art.with_name("peer"), self.sources))
        except BenchmarkError as error:
            print(f"warning: no figure for the peer on {self.folder}: {error}", file=sys.stderr)
            self._peer = None


def results(races: Sequence[Race]) -> str:
    header = [
        "Set",
        "Sources",
        *(f"{scenario.capitalize()}, s" for scenario in _TIMES),
        *(f"{scenario.capitalize()}, MiB" for scenario in _PEAKS),
        *(" / ".join(pair).capitalize() for pair in _TARGETS),
    ]
    rows = [
        [
            race.folder.name,
            str(race.sources),
            *(figure(race.seconds(scenario), 3) for scenario in _TIMES),
            *(figure(race.mib(scenario), 0) for scenario in _PEAKS),
            *(figure(race.ratio(*pair)) for pair in _TARGETS),
        ]
        for race in races
    ]
    gap = [""] * (len(header) - len(_TARGETS) - 1)
    means = (mean_ratio(race.ratio(*pair) for race in races) for pair in _TARGETS)
    rows.append(["Geometric mean", *gap, *map(figure, means)])
    rows.append(["Target, at most", *gap, *map(figure, _TARGETS.values())])
    return markdown(header, rows)


def main() -> None:
    parser = Parser("bake", __doc__)
    parser.add_folders()
    parser.add_runs()
    parser.add_flag("--no-peer", "leave PyTexturePacker out")
    arguments = parser.parse_args()
    peer = None if arguments.no_peer else PyTexturePacker()
    races = [Race(folder, peer) for folder in arguments.folders]
    for number in range(1, arguments.runs + 1):
        for race in races:
            print(f"round {number} of {arguments.runs}: {race.folder.name}", file=sys.stderr)
            with scratch_folder() as scratch:
                race.run_round(scratch)

    legend = f"Best wall time and highest peak memory of {arguments.runs} round(s)."
    if peer:
        legend += f" Peer: {py_texture_packer.NAME} {py_texture_packer.VERSION}, cold."
    show(results(races), legend)


if __name__ == "__main__":
    run(main)
