"""Throwaway doit projects, run as a user would run them."""

import json
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Self

from benchmarks.process import REPOSITORY, BenchmarkError, Cost, measure

DOIT = (sys.executable, "-m", "doit")
SHORT_RUNS = 3  # in each round, of a run that is brief enough for a hiccup to double
PEERS_SETTINGS = """\
max_size = 2048
padding = 2
trim = true
rotate = true
keep_together = false
extrude = 0
alpha = "clear"
"""

_DODO = "from packrat_tasks import atlas_tasks\n\ntask_atlas = atlas_tasks()\n"
_EMPTY_DODO = 'def task_empty():\n    return {"actions": []}\n'


@dataclass(frozen=True)
class Bake(Cost):
    sources: int


@dataclass(frozen=True)
class Project:
    """A project whose sources are a copy in the folder `art`.

    Each method that times `doit` refuses the figure unless Packrat reports the work that it is for.
    """

    root: Path

    @classmethod
    def create(cls, root: Path, art: Path, settings: str, *, each: bool = False) -> Self:
        """One atlas, or one for `each` subfolder. `settings` are lines of TOML."""
        _compile_packrat()
        project = cls(root)
        copy_art(art, project.art)
        (root / "dodo.py").write_text(_DODO)
        finding = 'each = "art/*"' if each else 'sources = "art"'
        (root / "packrat.toml").write_text(f"[atlas.bench]\n{finding}\n{settings}")
        return project

    @property
    def art(self) -> Path:
        return self.root / "art"

    @property
    def build(self) -> Path:
        return self.root / "build"

    def forget(self) -> None:
        """Remove the outputs and the cache."""
        wipe(self.build, self.root / ".packrat")

    def cold(self) -> Bake:
        self.forget()
        return self._timed("baked")

    def no_op(self) -> Bake:
        return self._timed("up-to-date")

    def edited(self, number: int | None = None) -> Bake:
        """After an `edit`, which must have one atlas baked."""
        edit(self.art, number)
        return self._timed("up-to-date", baked=1)

    def restored(self) -> Bake:
        """In what CI starts from: new timestamps, the cache, no outputs, no state of doit's."""
        with scratch_folder() as root:
            for folder in ("art", ".packrat"):
                copy_art(self.root / folder, root / folder)
            for file in ("dodo.py", "packrat.toml"):
                shutil.copyfile(self.root / file, root / file)
            return Project(root)._timed("restored")

    def _timed(self, outcome: str, baked: int = 0) -> Bake:
        """Every atlas but so many `baked` ones must have this outcome."""
        log = self.root / "report.jsonl"
        log.write_text("")
        cost = measure(DOIT, self.root, PACKRAT_REPORT=str(log))
        lines = [json.loads(line) for line in log.read_bytes().splitlines()]
        due = Counter([outcome] * (len(lines) - baked) + ["baked"] * baked)
        expected = dict(due), "baked" in due, due.keys() != {"up-to-date"}
        found = (
            dict(Counter(line["outcome"] for line in lines)),
            any(line["decoded"] for line in lines),
            any(line["written"] for line in lines),
        )
        if found != expected:
            raise BenchmarkError(f"outcomes, decoding and writing were {found}, not {expected}")
        return Bake(cost.seconds, cost.mib, cost.processor, sum(line["sources"] for line in lines))


def edit(art: Path, number: int | None = None) -> None:
    """Repaint a sprite, or make the edit that has this number in a series."""
    series = [] if number is None else [str(number)]
    measure([sys.executable, "-m", "benchmarks.edit", art, *series], REPOSITORY)


def empty_doit(folder: Path) -> Cost:
    """What doit itself costs: a run of one task that does nothing."""
    if not folder.exists():
        folder.mkdir()
        (folder / "dodo.py").write_text(_EMPTY_DODO)
    return measure(DOIT, folder)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="packrat-benchmark-") as folder:
        yield Path(folder)


def copy_art(source: Path, target: Path) -> None:
    """The copy has new timestamps, and can be changed even if the source is read-only."""
    shutil.copytree(source, target, copy_function=shutil.copyfile, ignore_dangling_symlinks=True)
    for folder in target.glob("**/"):
        folder.chmod(0o755)


def wipe(*folders: Path) -> None:
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)


@cache
def _compile_packrat() -> None:
    """pip compiles what it installs, but not an editable checkout."""
    spec = find_spec("packrat_tasks")
    if spec is None or spec.origin is None:
        raise BenchmarkError(f"Packrat is not installed for {sys.executable}")
    measure([sys.executable, "-m", "compileall", "-q", Path(spec.origin).parent], Path.cwd())
