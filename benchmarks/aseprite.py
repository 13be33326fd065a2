"""Time the compositing of a folder's Aseprite files beside the PyPI package `aseprite`.

  Packrat    from each file's bytes to the RGBA bytes of all its frames, on one thread
  peer       the same with `aseprite`, which pip installs on first use; it needs Python 3.12
  cold bake  a whole `doit` process on these files, with no cache and no outputs

Each round runs them all in turn, in new processes. The first two leave out imports and the reading
of files. The folder itself is only read.
"""

import json
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

from benchmarks.arguments import Parser, run
from benchmarks.process import REPOSITORY, BenchmarkError, best, measure
from benchmarks.project import Project, scratch_folder
from benchmarks.table import figure, markdown, show

_PEER = "aseprite==0.1.0"
_TARGET = 8

_OURS = """\
import packrat_tasks.sources.decode.aseprite.read
from packrat_tasks.model.tags import Selection
from packrat_tasks.sources.decode.aseprite import read_aseprite

def frames(data):
    (part,) = read_aseprite(data, Selection())
    return (image.tobytes() for image, _ in part.frames)
"""
_THEIRS = """\
from aseprite import Sprite

def frames(data):
    sprite = Sprite.from_bytes(data)
    return map(sprite.flatten, range(len(sprite.frames)))
"""
_STOPWATCH = """
import json, pathlib, time

files = [path.read_bytes() for path in sorted(pathlib.Path("art").iterdir())]
start = time.perf_counter()
sizes = [len(frame) for data in files for frame in frames(data)]
result = time.perf_counter() - start, len(sizes), sum(sizes) // 4
pathlib.Path("result.json").write_text(json.dumps(result))
"""
_INSTALL = f"""\
import pathlib, sys
from benchmarks.peer_venv import peer_python

pathlib.Path(sys.argv[1]).write_text(str(peer_python({_PEER!r})))
"""


class Timing(NamedTuple):
    seconds: float
    frames: int
    pixels: int


def _composite(python: str, reader: str, scratch: Path) -> Timing:
    measure([python, "-c", reader + _STOPWATCH], scratch)
    return Timing(*json.loads((scratch / "result.json").read_bytes()))


def _install_peer(python: str, scratch: Path) -> str:
    """`peer_python` makes an environment of the Python that calls it, so let that one call it."""
    found = shutil.which(python)
    if found is None:
        raise BenchmarkError(f"there is no {python}; give --python a Python 3.12 or later")
    measure([Path(found).absolute(), "-c", _INSTALL, scratch / "peer.txt"], REPOSITORY)
    return (scratch / "peer.txt").read_text()


def _gather(folder: Path, art: Path) -> int:
    """Copy only the Aseprite files, since an export beside one would clash with it by name."""
    files = sorted(path for path in folder.rglob("*") if path.suffix in (".ase", ".aseprite"))
    if not files:
        raise BenchmarkError(f"there are no Aseprite files in {folder}")
    art.mkdir()
    for number, path in enumerate(files):
        shutil.copyfile(path, art / f"{number}-{path.name}")
    return len(files)


def race(folder: Path, python: str, runs: int, scratch: Path) -> str:
    files = _gather(folder, scratch / "art")
    peer = _install_peer(python, scratch)
    our_runs, their_runs, bakes = [], [], []
    for number in range(1, runs + 1):
        print(f"round {number} of {runs}", file=sys.stderr)
        our_runs.append(_composite(sys.executable, _OURS, scratch))
        their_runs.append(_composite(peer, _THEIRS, scratch))
        project = Project.create(scratch / f"project{number}", scratch / "art", "")
        bakes.append(project.cold())

    ours, theirs, bake = min(our_runs), min(their_runs), best(bakes)
    if (ours.frames, ours.pixels) != (theirs.frames, theirs.pixels):
        raise BenchmarkError(f"the readers did different work: {ours} and {theirs}")
    row = {
        "Set": folder.name,
        "Files": str(files),
        "Frames": str(ours.frames),
        "Packrat, s": figure(ours.seconds, 3),
        "Peer, s": figure(theirs.seconds, 3),
        "Peer / Packrat": figure(theirs.seconds / ours.seconds, 1),
        "Target, at least": str(_TARGET),
        "Cold bake, s": figure(bake.seconds, 3),
        "Cold bake, MiB": figure(bake.mib, 0),
    }
    return markdown(list(row), [list(row.values())])


def main() -> None:
    parser = Parser("aseprite", __doc__)
    parser.add_folder()
    parser.add_runs()
    parser.add_argument("--python", default="python3.12", help="for the peer (default python3.12)")
    arguments = parser.parse_args()
    with scratch_folder() as scratch:
        table = race(arguments.folder, arguments.python, arguments.runs, scratch)
    show(table, f"Best of {arguments.runs} round(s). Peer: {_PEER}.")


if __name__ == "__main__":
    run(main)
