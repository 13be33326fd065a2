"""What meshes save in drawn area, and what they add to a cold bake.

Each bake is a cold `doit` process. Bakes with and without meshes take turns, and the ratio is the
median of each round's, as a shared machine's speed drifts.
"""

import json
from pathlib import Path
from statistics import median

from benchmarks.arguments import Parser, run
from benchmarks.project import Project, scratch_folder
from benchmarks.table import figure, markdown, show
from packrat_tasks.model.geometry import Mesh


def drawn_share(project: Project) -> float:
    """The meshes' area over that of the trimmed rectangles."""
    files = (json.loads(path.read_bytes()) for path in project.build.rglob("*.json"))
    frames = [frame for file in files for frame in file.get("frames", ())]
    drawn = sum(Mesh(frame["vertices"], frame["triangles"]).area for frame in frames)
    return drawn / int(sum(frame["frame"]["w"] * frame["frame"]["h"] for frame in frames))


def row(folder: Path, scratch: Path, corners: int, runs: int) -> list[str]:
    plain = Project.create(scratch / "plain", folder, "")
    meshed = Project.create(scratch / "meshed", folder, f"mesh = {corners}\n")
    rounds = [(plain.cold().seconds, meshed.cold().seconds) for _ in range(runs)]
    times = (figure(median(column)) for column in zip(*rounds, strict=True))
    ratio = median(with_meshes / without for without, with_meshes in rounds)
    return [folder.name, figure(drawn_share(meshed), 3), *times, figure(ratio)]


def main() -> None:
    parser = Parser("meshes", __doc__)
    parser.add_folders()
    parser.add_count("--corners", 16, "the most corners of a mesh")
    parser.add_count("--runs", 7, "the median of N")
    arguments = parser.parse_args()
    rows = []
    for folder in arguments.folders:
        with scratch_folder() as scratch:
            rows.append(row(folder, scratch, arguments.corners, arguments.runs))
    header = ["Set", "Share drawn", "Without (s)", "With (s)", "Time ratio"]
    legend = f"At most {arguments.corners} corners. Median of {arguments.runs} round(s)."
    show(markdown(header, rows), legend)


if __name__ == "__main__":
    run(main)
