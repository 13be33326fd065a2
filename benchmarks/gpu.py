"""Pages for the GPU from a folder of PNG sprites: processor time and fidelity, against AssetPack.

All get the settings of `benchmarks.race`, and their encoders' own defaults. Each run is a whole
process, with those that it starts. A repaint changes 64 pixels of one sprite. PSNR is that of
`benchmarks.images`, against the same pages as PNG. AssetPack is installed by npm on first use, and
runs once.
"""

from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from benchmarks import assetpack
from benchmarks.arguments import Parser, run
from benchmarks.images import decibels
from benchmarks.peer_venv import check_packed
from benchmarks.process import BenchmarkError, best, measure
from benchmarks.project import PEERS_SETTINGS, Project, copy_art, edit, scratch_folder
from benchmarks.table import figure, markdown, show
from packrat_tasks.pages.decode import decode_page
from packrat_tasks.pages.encode import CONTAINERS

_SETTINGS = PEERS_SETTINGS + "multiple_of = 4\n"


@dataclass(frozen=True)
class Result:
    cold: float
    repaint: float
    psnr: float


def run_packrat(folder: Path, encoding: str, mipmaps: bool, runs: int) -> Result:
    settings = _SETTINGS + "mipmaps = true\n" * mipmaps
    with scratch_folder() as scratch:
        exact = Project.create(scratch / "png", folder, settings)
        exact.cold()
        project = Project.create(scratch / "gpu", folder, f'{settings}image = "{encoding}"\n')
        cold = best(project.cold() for _ in range(runs))
        psnr = decibels(_pages(exact.build, "*.png"), _pages(project.build, f"*.{encoding}.*"))
        repaint = best(project.edited() for _ in range(runs))
    return Result(cold.processor, repaint.processor, psnr)


def run_assetpack(folder: Path) -> Result:
    command = assetpack.astc_command()
    with scratch_folder() as root:
        copy_art(folder, root / "raw/art")
        cold, out = measure(command, root), root / "out"
        check_packed(out, len(list(folder.rglob("*.png"))), "*.astc.json")
        before = _pages(out, "*.astc.ktx")
        psnr = decibels(_pages(out, "*.png"), before)
        edit(root / "raw/art")
        repaint = measure(command, root)
        if _pages(out, "*.astc.ktx") == before:
            raise BenchmarkError(f"{assetpack.NAME} did not encode the repaint")
    return Result(cold.processor, repaint.processor, psnr)


def _pages(folder: Path, pattern: str) -> list[Image.Image]:
    return [decode_page(path.read_bytes()) for path in sorted(folder.rglob(pattern))]


def main() -> None:
    parser = Parser("gpu", __doc__)
    parser.add_folder()
    parser.add_runs()
    parser.add_flag("--no-peer", "run Packrat alone")
    arguments = parser.parse_args()
    kinds = [("astc", True), *((encoding, False) for encoding in CONTAINERS)]
    results = {
        f"`{encoding}`" + ", `mipmaps`" * mipmaps: run_packrat(
            arguments.folder, encoding, mipmaps, arguments.runs
        )
        for encoding, mipmaps in sorted(kinds)
    }
    ours, peer = results["`astc`"], None if arguments.no_peer else run_assetpack(arguments.folder)
    results |= {f"{assetpack.NAME} {assetpack.VERSION}, ASTC": peer} if peer else {}
    rows = [[n, figure(r.cold), figure(r.repaint), figure(r.psnr, 1)] for n, r in results.items()]
    if peer:
        shares = figure(ours.cold / peer.cold, 3), figure(ours.repaint / peer.repaint, 3)
        rows.append([f"`astc` against {assetpack.NAME}", *shares, f"{ours.psnr - peer.psnr:+.2f}"])
        rows.append(["Target", "0.125", "0.020", "-1.50"])
    header = [arguments.folder.name, "Cold, s", "Repaint, s", "PSNR, dB"]
    show(markdown(header, rows), f"Processor time; Packrat's is the best of {arguments.runs}.")


if __name__ == "__main__":
    run(main)
