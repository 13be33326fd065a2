"""Race Packrat against three peers on folders of PNG sprites: time, page area and file size.

All get equal settings: pages of at most 2048 pixels, 2 between sprites, trimming and turning. Each
run is a whole process. The peers are installed by pip and npm on first use.

  cold      no cache and no outputs, over the fastest peer's time
  repaint   64 pixels of one sprite have changed, over AssetPack's time; no other has a cache
  area      of all pages, over the least of any peer
  bytes     of all pages, over the fewest of any peer but AssetPack, which changes pixels

A peer that fails, or leaves sprites out, does not count. The folders themselves are only read.
"""

import struct
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks import assetpack, free_tex_packer, py_texture_packer
from benchmarks.arguments import Parser, run
from benchmarks.chart import bar_chart
from benchmarks.peer_venv import check_packed
from benchmarks.process import BenchmarkError, best, measure
from benchmarks.project import PEERS_SETTINGS, Project, copy_art, edit, scratch_folder, wipe
from benchmarks.table import figure, markdown, mean_ratio, show

_US = "Packrat"
_RATIOS = ("cold", "repaint", "area", "bytes")


@dataclass
class Result:
    cold: float
    area: int
    size: int
    repaint: float | None = None


def pages_in(folder: Path) -> tuple[int, int]:
    """The area and the bytes of the PNG files in a folder."""
    files = [path.read_bytes() for path in folder.rglob("*.png")]
    sizes = (struct.unpack_from(">II", data, 16) for data in files)
    return sum(width * height for width, height in sizes), sum(map(len, files))


def run_packrat(folder: Path, scratch: Path, runs: int) -> tuple[Result, int]:
    project = Project.create(scratch / _US, folder, PEERS_SETTINGS)
    cold = [project.cold() for _ in range(runs)]
    pages = pages_in(project.build)
    repaint = min(project.edited().seconds for _ in range(runs))
    return Result(best(cold).seconds, *pages, repaint), cold[0].sources


def run_peer(name: str, command: Sequence[str], root: Path, runs: int, sources: int) -> Result:
    """Every peer packs `raw/art` into `out`."""
    cold = []
    for _ in range(runs):
        wipe(root / "out", root / "cache")
        (root / "out").mkdir()
        cold.append(measure(command, root).seconds)
    check_packed(root / "out", sources)
    result = Result(min(cold), *pages_in(root / "out"))
    if name == assetpack.NAME:
        edit(root / "raw/art")
        result.repaint = measure(command, root).seconds
    return result


def race(folder: Path, peers: dict[str, list[str]], runs: int) -> dict[str, Result]:
    with scratch_folder() as scratch:
        ours, sources = run_packrat(folder, scratch, runs)
        results = {_US: ours}
        for name, command in peers.items():
            print(f"{folder.name}: {name}", file=sys.stderr)
            root = scratch / name
            copy_art(folder, root / "raw/art")
            try:
                results[name] = run_peer(name, command, root, runs, sources)
            except BenchmarkError as error:
                print(f"warning: no figure for {name} on {folder}: {error}", file=sys.stderr)
    return results


def ratios(results: dict[str, Result]) -> list[float | None]:
    ours, peers = results[_US], {n: r for n, r in results.items() if n != _US}
    pairs: list[tuple[float | None, Sequence[float | None]]] = [
        (ours.cold, [r.cold for r in peers.values()]),
        (ours.repaint, [r.repaint for r in peers.values()]),
        (ours.area, [r.area for r in peers.values()]),
        (ours.size, [r.size for name, r in peers.items() if name != assetpack.NAME]),
    ]
    return [us / min(filter(None, them)) if us and any(them) else None for us, them in pairs]


def tables(races: dict[str, dict[str, Result]]) -> str:
    header = ["Set", "Packer", "Cold, s", "Repaint, s", "Area, px", "Bytes"]
    rows = [
        [folder, name, figure(r.cold), figure(r.repaint), f"{r.area:,}", f"{r.size:,}"]
        for folder, results in races.items()
        for name, r in results.items()
    ]
    shares = {folder: ratios(results) for folder, results in races.items()}
    shares["Geometric mean"] = list(map(mean_ratio, zip(*shares.values(), strict=True)))
    summary = [[name, *(figure(ratio, 3) for ratio in row)] for name, row in shares.items()]
    titles = ["Packrat over the best peer", *map(str.capitalize, _RATIOS)]
    return f"{markdown(header, rows)}\n\n{markdown(titles, summary)}"


def _peers(densest: bool) -> dict[str, list[str]]:
    python_peer = py_texture_packer.PyTexturePacker()
    peers = {
        py_texture_packer.NAME: python_peer.command(Path("raw/art"), Path("out")),
        free_tex_packer.NAME: free_tex_packer.command(),
        assetpack.NAME: assetpack.command(),
    }
    slow = {f"{free_tex_packer.NAME}, optimal": free_tex_packer.command(densest=True)}
    return peers | slow if densest else peers


def main() -> None:
    parser = Parser("race", __doc__)
    parser.add_folders()
    parser.add_runs()
    parser.add_flag("--no-peer", "run Packrat alone")
    told = "add free-tex-packer's optimal mode, which takes minutes on thousands of sprites"
    parser.add_flag("--densest", told)
    parser.add_argument("--chart", type=Path, metavar="FILE", help="draw the cold times as SVG")
    arguments = parser.parse_args()
    peers = {} if arguments.no_peer else _peers(arguments.densest)
    races = {folder.name: race(folder, peers, arguments.runs) for folder in arguments.folders}
    versions = (f"{p.NAME} {p.VERSION}" for p in (py_texture_packer, free_tex_packer, assetpack))
    legend = f"Best of {arguments.runs}; AssetPack's repaint runs once. {', '.join(versions)}."
    show(tables(races), legend)
    if arguments.chart:
        cold = {folder: {n: r.cold for n, r in rs.items()} for folder, rs in races.items()}
        arguments.chart.write_text(bar_chart("Seconds for a cold build", cold), encoding="utf-8")


if __name__ == "__main__":
    run(main)
