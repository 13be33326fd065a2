"""Throwaway doit projects, run as a user would run them."""

import json
import shutil
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

from benchmarks.process import BenchmarkError, Cost, measure

_DOIT = (sys.executable, "-m", "doit")
DODO = "from packrat_tasks import atlas_tasks\n\ntask_atlas = atlas_tasks()\n"
_EMPTY_DODO = 'def task_empty():\n    return {"actions": []}\n'
PEERS_SETTINGS = """\
max_size = 2048
padding = 2
trim = true
rotate = true
keep_together = false
"""


def repaint(art: Path) -> None:
    """Give a few pixels of one sprite a colour that they have not had yet."""
    measure([sys.executable, Path(__file__).resolve().with_name("repaint.py"), art], art)


def compile_packrat() -> None:
    """pip compiles what it installs, but not an editable checkout."""
    spec = find_spec("packrat_tasks")
    if spec is None or spec.origin is None:
        raise BenchmarkError(f"Packrat is not installed for {sys.executable}")
    measure([sys.executable, "-m", "compileall", "-q", Path(spec.origin).parent], Path.cwd())


def empty_doit(folder: Path) -> Cost:
    """What doit itself costs: a run of one task that does nothing."""
    if not folder.exists():
        folder.mkdir()
        (folder / "dodo.py").write_text(_EMPTY_DODO)
    return measure(_DOIT, folder)


@dataclass(frozen=True)
class Bake:
    cost: Cost
    report: dict[str, Any]  # the atlas's line in PACKRAT_REPORT


@dataclass(frozen=True)
class Project:
    """A project whose sources are a copy in the folder `art`."""

    root: Path

    @classmethod
    def create(cls, root: Path, art: Path, settings: str, *, each: bool = False) -> Self:
        """One atlas, or one for `each` subfolder. `settings` are lines of TOML."""
        project = cls(root)
        copy_art(art, project.art)
        (root / "dodo.py").write_text(DODO)
        finding = 'each = "art/*"' if each else 'sources = "art"'
        (root / "packrat.toml").write_text(f"[atlas.bench]\n{finding}\n{settings}")
        return project

    @property
    def art(self) -> Path:
        return self.root / "art"

    def checkout(self, root: Path) -> Self:
        """What CI starts from: new timestamps, Packrat's cache, no outputs, no state of doit's."""
        for folder in ("art", ".packrat"):
            copy_art(self.root / folder, root / folder)
        for file in ("dodo.py", "packrat.toml"):
            shutil.copyfile(self.root / file, root / file)
        return type(self)(root)

    def run(self) -> tuple[Cost, list[dict[str, Any]]]:
        """Time `doit`, and give the lines of its report."""
        log = self.root / "report.jsonl"
        log.write_text("")
        cost = measure(_DOIT, self.root, PACKRAT_REPORT=str(log))
        return cost, [json.loads(line) for line in log.read_text(encoding="utf-8").splitlines()]

    def bake(self, outcome: str, *, decodes: bool, writes: bool) -> Bake:
        """Time `doit`, and refuse the figure unless Packrat reports the work described."""
        cost, lines = self.run()
        found = [(line["outcome"], line["decoded"] > 0, bool(line["written"])) for line in lines]
        if found != [(outcome, decodes, writes)]:
            raise BenchmarkError(
                f"expected {outcome!r} with {decodes=} and {writes=}, but Packrat reported {lines}"
            )
        return Bake(cost, lines[0])


def copy_art(source: Path, target: Path) -> None:
    """The copy has new timestamps, and can be changed even if the source is read-only."""
    shutil.copytree(source, target, copy_function=shutil.copyfile, ignore_dangling_symlinks=True)
    for folder in target.glob("**/"):
        folder.chmod(0o755)
