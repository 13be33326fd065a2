"""How long a cold build takes to end after Ctrl-C, at moments spread evenly over it."""

import os
import signal
import subprocess
import time
from pathlib import Path

from benchmarks.arguments import Parser, run
from benchmarks.process import environment
from benchmarks.project import DOIT, Project, scratch_folder
from benchmarks.table import figure, markdown, show

_WAYS = {
    "PNG": "",
    "`best`": 'effort = "best"',
    "png8, bleed": 'image = "png8"\nalpha = "bleed"',
    "WebP at 2x": 'image = "webp"\nscales = [2]',
    "AVIF": 'image = "avif"',
}


def delay(project: Project, moment: float) -> float:
    project.forget()
    with subprocess.Popen(
        DOIT,
        cwd=project.root,
        env=environment(),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as process:
        time.sleep(moment)
        pressed = time.perf_counter()
        os.killpg(process.pid, signal.SIGINT)
    return time.perf_counter() - pressed


def cell(folder: Path, settings: str, moments: int) -> str:
    with scratch_folder() as scratch:
        project = Project.create(scratch, folder, f"max_size = 4096\n{settings}")
        whole = project.cold().seconds
        worst = max(delay(project, whole * (n + 0.5) / moments) for n in range(moments))
    return f"{figure(worst)} of {figure(whole, 1)}"


def main() -> None:
    parser = Parser("interrupt", __doc__)
    parser.add_folders()
    parser.add_count("--moments", 6, "stops in each build")
    arguments = parser.parse_args()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job would ignore it.
    rows = [
        [folder.name, *(cell(folder, settings, arguments.moments) for settings in _WAYS.values())]
        for folder in arguments.folders
    ]
    legend = f"Seconds: the longest of {arguments.moments} stops, and the whole build."
    show(markdown(["Set", *_WAYS], rows), legend)


if __name__ == "__main__":
    run(main)
