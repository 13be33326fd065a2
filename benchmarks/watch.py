"""Time watch mode from the end of a save to finished outputs, beside AssetPack's.

  repaint     one sprite gets new colours
  resize      one sprite grows by a column, so its atlas is laid out again

Each is timed on FOLDER as one atlas; on FOLDER as WebP at two scales; and on many tinted copies of
its PNG files, both as one atlas and 200 to an atlas. Every save is of another sprite, with pixels
that no cache has seen. The first project also takes many more saves, to show what memory does. The
preview's server is on.
"""

import argparse
import io
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from statistics import median

import numpy as np
from PIL import Image

from benchmarks import assetpack
from benchmarks.arguments import Parser, run
from benchmarks.process import BenchmarkError, environment
from benchmarks.project import PEERS_SETTINGS, Project, copy_art, scratch_folder, wipe
from benchmarks.table import figure, markdown, show

_PACKRAT = (sys.executable, "-m", "packrat_tasks", "watch", "--serve", "0")
_BAKED = ": baked (changed "
_SPRITES_IN_AN_ATLAS = 200
_SLOW = PEERS_SETTINGS + 'scales = [1, 0.5]\nimage = "webp"\n'
_PAUSE = 0.3  # between timed saves
_PATIENCE = 600
_TINTS = count(1)


class Watcher:
    """A process that prints a line with `finished` in it once a save has been built."""

    def __init__(self, process: subprocess.Popen[str], sprites: list[Path], finished: str) -> None:
        self._process, self._sprites, self._finished = process, sprites, finished
        self._saves = 0
        self._lines: queue.Queue[tuple[float, str]] = queue.Queue()
        threading.Thread(target=self._listen, daemon=True).start()

    def wait_for(self, text: str) -> float:
        """The time at which the next line with this text was printed."""
        heard = []
        try:
            while True:
                moment, line = self._lines.get(timeout=_PATIENCE)
                if text in line:
                    return moment
                heard.append(line)
                if not line or line.startswith("error"):
                    raise queue.Empty
        except queue.Empty:
            raise BenchmarkError(f"no line with {text!r} came:\n{''.join(heard)}") from None

    def save(self, *, resize: bool = False, pause: float = _PAUSE) -> float:
        self._saves += 1
        sprite = self._sprites[self._saves * 7919 % len(self._sprites)]
        data = _tinted(sprite, resize)
        time.sleep(pause)
        sprite.write_bytes(data)
        saved = time.perf_counter()
        return self.wait_for(self._finished) - saved

    def mib(self) -> float:
        command = ["ps", "-o", "rss=", "-p", str(self._process.pid)]
        return int(subprocess.check_output(command)) / 1024

    def _listen(self) -> None:
        for line in self._process.stdout or ():
            self._lines.put((time.perf_counter(), line))
        self._lines.put((0, ""))


@contextmanager
def watching(command: Sequence[str], root: Path, ready: str, finished: str) -> Iterator[Watcher]:
    """Run a watcher in a folder whose only PNG files so far are its art."""
    sprites = sorted(root.rglob("*.png"))
    process = subprocess.Popen(
        command,
        cwd=root,
        env=environment(),
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    try:
        watcher = Watcher(process, sprites, finished)
        watcher.wait_for(ready)
        time.sleep(1)
        yield watcher
    finally:
        process.terminate()
        process.wait()


def _tinted(sprite: Path, resize: bool = False) -> bytes:
    with Image.open(sprite) as image:
        pixels = np.array(image.convert("RGBA"))
    pixels[..., :3] ^= np.frombuffer(next(_TINTS).to_bytes(3), np.uint8)
    if resize:
        pixels = np.concatenate([pixels, np.full_like(pixels[:, :1], 255)], axis=1)
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG", compress_level=1)
    return file.getvalue()


def _many_copies(folder: Path, sprites: int, art: Path) -> Path:
    originals = sorted(folder.rglob("*.png"))
    for n in range(sprites):
        path = art / f"zone{n // _SPRITES_IN_AN_ATLAS}x/sprite{n}x.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(_tinted(originals[n * 7919 % len(originals)]))
    return art


def _medians(watcher: Watcher, saves: int, pause: float = _PAUSE) -> list[float]:
    """Of repaints and of resizes, which can take seconds."""
    counts = {False: saves, True: min(saves, 5)}
    return [
        median(watcher.save(resize=r, pause=pause) for _ in range(n)) for r, n in counts.items()
    ]


def _time_peer(folder: Path, saves: int, root: Path) -> list[float]:
    copy_art(folder, root / "raw/art")
    with watching(assetpack.watch_command(), root, *[assetpack.FINISHED] * 2) as watcher:
        return [*_medians(watcher, min(saves, 5), pause=1), watcher.mib()]


def _memory_over(watcher: Watcher, saves: int) -> list[float]:
    """Before, and after each quarter of so many quick saves."""
    memory = [watcher.mib()]
    for _ in range(4):
        for _ in range(saves // 4):
            watcher.save(pause=0.02)
        memory.append(watcher.mib())
    return memory


def race(arguments: argparse.Namespace, scratch: Path) -> None:
    folder, saves = arguments.folder, arguments.saves
    peer = None if arguments.no_peer else _time_peer(folder, saves, scratch / "peer")

    def timed(project: Project, saves: int, soak: int = 0) -> list[float]:
        with watching(_PACKRAT, project.root, "Watching", _BAKED) as watcher:
            figures = _medians(watcher, saves)
            time.sleep(_PAUSE)
            figures.append(watcher.mib())
            memory.extend(_memory_over(watcher, soak) if soak else ())
        wipe(project.root)
        return figures

    memory: list[float] = []
    root, many = scratch / "project", f"{arguments.sprites} sprites"
    art = _many_copies(folder, arguments.sprites, scratch / "copies")
    results = {
        folder.name: timed(Project.create(root, folder, PEERS_SETTINGS), saves, arguments.soak),
        f"{many} in one atlas": timed(Project.create(root, art, PEERS_SETTINGS), saves),
        f"{many} in many": timed(Project.create(root, art, PEERS_SETTINGS, each=True), saves),
        f"{folder.name}, two WebP scales": timed(
            Project.create(root, folder, _SLOW), min(saves, 5)
        ),
    }
    first = results[folder.name][0]
    rows = [
        _row(f"Packrat, {name}", figures, first, peer[0] if peer else None)
        for name, figures in results.items()
    ]
    if peer:
        rows.append(_row(f"{assetpack.NAME} {assetpack.VERSION}, {folder.name}", peer, first, None))
    header = [
        "Median",
        "Repaint, s",
        "Resize, s",
        "Idle, MiB",
        "Repaint / first row",
        "Repaint / peer",
    ]
    quarters = ", ".join(figure(mib, 0) for mib in memory)
    show(
        markdown(header, rows),
        f"Targets: 0.06 s and {1 / 150:.4f} of the peer; in the second row, twice the first.\n"
        f"Resident MiB before and after each quarter of {arguments.soak} saves: {quarters}",
    )


def _row(name: str, figures: list[float], first: float, peer: float | None) -> list[str]:
    repaint, resize, mib = figures
    ratios = figure(repaint / first), figure(repaint / peer if peer else None, 4)
    return [name, figure(repaint, 3), figure(resize, 3), figure(mib, 0), *ratios]


def main() -> None:
    parser = Parser("watch", __doc__)
    parser.add_folder()
    parser.add_count("--saves", 21, "for each median")
    parser.add_count("--sprites", 20_000, "in the large projects")
    parser.add_count("--soak", 1000, "saves for memory")
    parser.add_flag("--no-peer", "leave AssetPack out")
    arguments = parser.parse_args()
    if not any(arguments.folder.rglob("*.png")):
        parser.error(f"{arguments.folder} holds no PNG file")
    with scratch_folder() as scratch:
        race(arguments, scratch)


if __name__ == "__main__":
    run(main)
