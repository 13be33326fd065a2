"""What each `effort` buys, beside oxipng, which pip installs on first use.

Each is a cold `doit` process. oxipng runs at its default level on the pages of `normal`; it may
also change a page's colour type, and its result can no longer be updated band by band.
"""

from pathlib import Path

from benchmarks.arguments import Parser, run
from benchmarks.peer_venv import peer_python
from benchmarks.process import measure
from benchmarks.project import PEERS_SETTINGS, Project, scratch_folder
from benchmarks.race import pages_in
from benchmarks.table import figure, markdown, show

_PEER = "pyoxipng==9.1.1"
_OPTIMISE = "import oxipng, pathlib; [oxipng.optimize(p) for p in pathlib.Path().rglob('*.png')]"


def row(folder: Path, scratch: Path, python: Path) -> list[str]:
    results = {}
    for effort in ("fast", "normal", "best"):
        project = Project.create(scratch / effort, folder, f'{PEERS_SETTINGS}effort = "{effort}"')
        results[effort] = (project.cold().seconds, *pages_in(project.build))
    pages = scratch / "normal/build"
    results["oxipng"] = (measure([python, "-c", _OPTIMISE], pages).seconds, *pages_in(pages))
    seconds, area, size = results.pop("normal")
    others = (f"{s:.1f} s, {a / area:.3f}, {b / size:.3f}" for s, a, b in results.values())
    return [folder.name, f"{figure(seconds, 1)} s", *others]


def main() -> None:
    parser = Parser("effort", __doc__)
    parser.add_folders()
    arguments = parser.parse_args()
    python, rows = peer_python(_PEER), []
    for folder in arguments.folders:
        with scratch_folder() as scratch:
            rows.append(row(folder, scratch, python))
    header = ["Set", "`normal`", "`fast`", "`best`", "oxipng after `normal`"]
    legend = f"One run of each: time, then area and bytes over those of `normal`. {_PEER}."
    show(markdown(header, rows), legend)


if __name__ == "__main__":
    run(main)
