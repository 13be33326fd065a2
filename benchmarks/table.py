"""Results as Markdown."""

import os
import platform
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path
from statistics import geometric_mean

_MISSING = "-"


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table with names in its first column and figures in the others."""
    lines = [header, *([cell.replace("|", r"\|") for cell in row] for row in rows)]
    first, *widths = (max(3, *map(len, column)) for column in zip(*lines, strict=True))
    lines.insert(1, ["-" * first, *("-" * (width - 1) + ":" for width in widths)])
    return "\n".join(
        f"| {' | '.join([name.ljust(first), *map(str.rjust, figures, widths)])} |"
        for name, *figures in lines
    )


def show(tables: str, legend: str) -> None:
    """Print timings with what is needed to judge them."""
    print(tables, "", legend, _machine(), sep="\n")


def figure(value: float | None, decimals: int = 2) -> str:
    return _MISSING if value is None else f"{value:.{decimals}f}"


def mean_ratio(ratios: Iterable[float | None]) -> float | None:
    """The geometric mean of the ratios that were measured."""
    measured = [ratio for ratio in ratios if ratio is not None]
    return geometric_mean(measured) if measured else None


def _machine() -> str:
    """A high load average means that the figures are noisy."""
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count()
    packages = ", ".join(f"{name} {version(name)}" for name in ("doit", "Pillow", "NumPy"))
    return (
        f"Machine: {_processor()}, {cores} cores, {platform.system()} {platform.machine()}, "
        f"load average {os.getloadavg()[0]:.1f}; Python {platform.python_version()}, {packages}."
    )


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    for line in info.read_text().splitlines() if info.exists() else ():
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.processor() or "unknown processor"
