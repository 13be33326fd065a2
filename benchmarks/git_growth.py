"""Measure how a git repository of baked atlases grows as the art is edited.

Each commit follows one edit. Repaints (64 pixels of a sprite) and additions (a mirrored and tinted
copy of a sprite) take turns. Packrat bakes with `stable = true` and commits its outputs and its
lock. PyTexturePacker, installed by pip on first use, packs the same art with equal settings into a
repository of its own. Neither repository holds the art.

Growth is the size of git's pack after the last commit, less its size after the first bake. The
folders themselves are only read.
"""

import os
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks import py_texture_packer
from benchmarks.arguments import Parser, run
from benchmarks.process import BenchmarkError, measure
from benchmarks.project import PEERS_SETTINGS, Project, scratch_folder
from benchmarks.py_texture_packer import PyTexturePacker
from benchmarks.table import figure, markdown

_SETTINGS = f"{PEERS_SETTINGS}stable = true\n"
_TARGET = 0.1

# git's own defaults and one fixed author, so that every run gives the same sizes.
_GIT_VARIABLES = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"} | {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (
        ("NAME", "Artist"),
        ("EMAIL", "artist@example.com"),
        ("DATE", "2020-01-01T00:00:00Z"),
    )
}


class History:
    """A new repository that tracks some paths of a folder."""

    def __init__(self, root: Path, *tracked: str) -> None:
        self._root, self._tracked = root, tracked
        self.first: int | None = None
        """The packed size after the first commit, in bytes."""
        root.mkdir(exist_ok=True)
        self._git("init")

    def commit(self) -> None:
        self._git("add", "--all", *self._tracked)
        self._git("commit", "--allow-empty", "--message", "Bake")
        self.first = self.first or self._packed_size()

    def growth(self) -> int | None:
        return self._packed_size() - self.first if self.first else None

    def _packed_size(self) -> int:
        self._git("repack", "-a", "-d", "-f", "--threads=1")
        return sum(pack.stat().st_size for pack in self._root.glob(".git/objects/pack/*.pack"))

    def _git(self, *arguments: str) -> None:
        command = ["git", "--git-dir=.git", "--work-tree=.", *arguments]
        measure(command, self._root, **_GIT_VARIABLES)


@dataclass(frozen=True)
class Result:
    """Sizes are in bytes."""

    name: str
    sources: int
    first: int | None
    growth: int | None
    peer_first: int | None
    peer_growth: int | None


def grow(folder: Path, commits: int, peer: PyTexturePacker | None, scratch: Path) -> Result:
    project = Project.create(scratch / "project", folder, _SETTINGS)
    ours = History(project.root, "build", "packrat-layouts")
    theirs, peer_output = History(scratch / "peer", "build"), scratch / "peer/build"
    sources = []
    for number in range(commits + 1):
        sources.append((project.edited(number) if number else project.cold()).sources)
        ours.commit()
        if peer:
            peer.pack(project.art, peer_output, sources[-1])
            theirs.commit()
    return Result(folder.name, sources[0], ours.first, ours.growth(), theirs.first, theirs.growth())


def table(results: Sequence[Result]) -> str:
    sizes = ("First commit", "Growth", "Peer's first commit", "Peer's growth")
    header = ["Set", "Sources", *(f"{size}, KiB" for size in sizes), "Growth / peer's"]
    rows = [
        [
            r.name,
            str(r.sources),
            *(
                figure(size and size / 1024, 0)
                for size in (r.first, r.growth, r.peer_first, r.peer_growth)
            ),
            figure(r.growth / r.peer_growth if r.growth and r.peer_growth else None, 3),
        ]
        for r in results
    ]
    rows.append(["Target, at most", *[""] * (len(header) - 2), figure(_TARGET, 3)])
    return markdown(header, rows)


def main() -> None:
    parser = Parser("git_growth", __doc__)
    parser.add_folders()
    parser.add_count("--commits", 50, "each of one edit")
    parser.add_flag("--no-peer", "leave PyTexturePacker out")
    arguments = parser.parse_args()
    if not shutil.which("git"):
        raise BenchmarkError("git is not installed")
    peer = None if arguments.no_peer else PyTexturePacker()
    results = []
    for folder in arguments.folders:
        print(f"{arguments.commits} commits: {folder.name}", file=sys.stderr)
        with scratch_folder() as scratch:
            results.append(grow(folder, arguments.commits, peer, scratch))

    legend = f"Packed size over {arguments.commits} one-sprite commit(s)."
    if peer:
        legend += f" Peer: {py_texture_packer.NAME} {py_texture_packer.VERSION}."
    print(table(results), "", legend, sep="\n")


if __name__ == "__main__":
    run(main)
