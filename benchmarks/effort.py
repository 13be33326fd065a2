"""What each `effort` buys, beside oxipng, which pip installs on first use.

Each is a cold `doit` process. oxipng runs at its default level on the pages of `normal`; it may
also change a page's colour type, and its result can no longer be updated band by band.
"""

import tempfile
from pathlib import Path

from benchmarks.arguments import parser_for, run
from benchmarks.peer_venv import peer_python
from benchmarks.process import measure
from benchmarks.project import PEERS_SETTINGS, Project, compile_packrat
from benchmarks.race import pages_in
from benchmarks.table import figure, machine, markdown

_PEER = "pyoxipng==9.1.1"
_OPTIMISE = "import oxipng, pathlib; [oxipng.optimize(p) for p in pathlib.Path().rglob('*.png')]"


def row(folder: Path, scratch: Path, python: Path) -> list[str]:
    results = {}
    for effort in ("fast", "normal", "best"):
        project = Project.create(scratch / effort, folder, f'{PEERS_SETTINGS}effort = "{effort}"')
        seconds = project.bake("baked", decodes=True, writes=True).cost.seconds
        results[effort] = (seconds, *pages_in(project.root / "build"))
    pages = scratch / "normal/build"
    results["oxipng"] = (measure([python, "-c", _OPTIMISE], pages).seconds, *pages_in(pages))
    seconds, area, size = results.pop("normal")
    others = (f"{s:.1f} s, {a / area:.3f}, {b / size:.3f}" for s, a, b in results.values())
    return [folder.name, f"{figure(seconds, 1)} s", *others]


def main() -> None:
    arguments = parser_for("effort", __doc__, runs=False).parse_args()
    compile_packrat()
    python, rows = peer_python(_PEER), []
    for folder in arguments.folders:
        with tempfile.TemporaryDirectory(prefix="packrat-effort-") as scratch:
            rows.append(row(folder, Path(scratch), python))
    header = ["Set", "`normal`", "`fast`", "`best`", "oxipng after `normal`"]
    legend = f"One run of each: time, then area and bytes over those of `normal`. {_PEER}."
    print(markdown(header, rows), "", legend, machine(), sep="\n")


if __name__ == "__main__":
    run(main)
