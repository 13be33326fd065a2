"""What `packrat import` costs, over a cold bake of the config that it writes.

The folder's sprites are dealt out to many TexturePacker projects, each with an old atlas.
With --real, the folder is a game whose .tps files and atlases are taken as they are.
"""

import shutil
import sys
from pathlib import Path

from benchmarks.arguments import Parser, run
from benchmarks.process import BenchmarkError, Cost, best, measure
from benchmarks.project import DOIT, copy_art, scratch_folder, wipe
from benchmarks.table import figure, markdown, show

_PACKRAT = (sys.executable, "-m", "packrat_tasks")
_TARGET = 2
_PROJECT = """\
<data version="1.0"><struct type="Settings">
<key>fileFormatVersion</key><int>4</int>
<key>dataFormat</key><string>json-array</string>
<key>dataFileName</key><filename>out/{name}-{{n}}.json</filename>
<key>multiPack</key><true/>
<key>shapePadding</key><uint>{padding}</uint>
<key>fileList</key><array><filename>art/{name}</filename></array>
</struct></data>
"""


def make_game(art: Path, root: Path, count: int) -> None:
    """The old atlases are Packrat's, with another padding and without their manifests."""
    sprites = sorted(art.rglob("*.png"))
    if len(sprites) < count:
        raise BenchmarkError(f"{art} has fewer than {count} PNG files")
    names = [f"sheet{number:02}" for number in range(count)]
    for number, sprite in enumerate(sprites):
        copy = root / "art" / names[number * count // len(sprites)] / sprite.relative_to(art)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(sprite, copy)

    def write_projects(padding: int) -> None:
        for name in names:
            (root / f"{name}.tps").write_text(_PROJECT.format(name=name, padding=padding))

    write_projects(padding=3)
    measure([*_PACKRAT, "import", "--replace", *_projects(root)], root)
    write_projects(padding=2)
    for file in (*root.glob("out/*.manifest.json"), root / "packrat.toml", root / "dodo.py"):
        file.unlink()
    wipe(root / ".packrat")


def _projects(root: Path) -> list[Path]:
    return [path.relative_to(root) for path in sorted(root.rglob("*.tps"))]


def costs(game: Path) -> tuple[Cost, Cost]:
    """Of an import, and of a cold bake into an empty folder."""
    with scratch_folder() as scratch:
        copy_art(game, root := scratch / "game")
        importing = measure([*_PACKRAT, "import", *_projects(root)], root)
        wipe(root / ".packrat")
        return importing, measure(DOIT, root, PACKRAT_OUTPUT=str(scratch / "out"))


def main() -> None:
    parser = Parser("importing", __doc__)
    parser.add_folders()
    parser.add_count("--projects", 35, "how many to make")
    parser.add_flag("--real", "import the folder's own .tps files")
    parser.add_runs()
    arguments, rows = parser.parse_args(), []
    for folder in arguments.folders:
        with scratch_folder() as scratch:
            if not arguments.real:
                make_game(folder, scratch, arguments.projects)
            game = folder if arguments.real else scratch
            importing, cold = map(
                best, zip(*(costs(game) for _ in range(arguments.runs)), strict=True)
            )
            times = importing.seconds, cold.seconds
            ratios = importing.seconds / cold.seconds, importing.processor / cold.processor
            rows.append(
                [folder.name, str(len(_projects(game))), *(figure(n, 2) for n in (*times, *ratios))]
            )
    header = ["Set", "Projects", "Import (s)", "Cold bake (s)", "Ratio", "In processor time"]
    show(markdown(header, rows), f"Best of {arguments.runs}. The target is a ratio of {_TARGET}.")


if __name__ == "__main__":
    run(main)
