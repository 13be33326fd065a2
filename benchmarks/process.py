"""Time a whole process, start-up included. Needs `os.wait4`, so Linux or macOS."""

import os
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]
_MAXRSS_PER_MIB = 2**20 if sys.platform == "darwin" else 2**10


class BenchmarkError(Exception):
    """A run failed, or did other work than its figure would claim."""


@dataclass(frozen=True)
class Cost:
    """Wall time, and the peak resident memory of the largest process in the tree.

    Linux never reports less for a child than its parent has used. So benchmarks that report memory
    leave pixels to helper processes, and import neither Pillow nor NumPy themselves.
    """

    seconds: float
    mib: float
    processor: float  # seconds, of the whole tree


def best(costs: Iterable[Cost]) -> Cost:
    """The shortest time, since noise only adds to it, with the highest peak."""
    runs = list(costs)
    seconds, processor = min(run.seconds for run in runs), min(run.processor for run in runs)
    return Cost(seconds, max(run.mib for run in runs), processor)


def environment(**extra: str) -> dict[str, str]:
    """Ours, without what would stop bytecode being kept or steer Packrat and doit."""
    unwanted = ("PYTHONDONTWRITEBYTECODE", "PACKRAT_", "DOIT_")
    return {k: v for k, v in os.environ.items() if not k.startswith(unwanted)} | extra


def measure(command: Sequence[str | Path], folder: Path, **variables: str) -> Cost:
    """Run a command in a folder. Its output is shown only if it fails."""
    env = environment(**variables)
    start = time.perf_counter()
    with subprocess.Popen(
        command,
        cwd=folder,
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as child:
        assert child.stdout
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise BenchmarkError(
            f"`{' '.join(map(str, command))}` exited with {child.returncode}:\n"
            + output.decode(errors="replace").rstrip()
        )
    return Cost(seconds, usage.ru_maxrss / _MAXRSS_PER_MIB, usage.ru_utime + usage.ru_stime)
