"""Time watch mode from the end of a save to finished outputs, beside AssetPack's.

  repaint     one sprite gets new colours
  resize      one sprite grows by a column, so its atlas is laid out again

Each is timed on FOLDER as one atlas, and in a large project of tinted copies of its PNG files, 200
to an atlas. Every save is of another sprite, with pixels that no cache has seen. Then the first
project takes many more saves, with the preview's server on, to show what memory does.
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
from benchmarks.project import PEERS_SETTINGS, Project, copy_art, scratch_folder
from benchmarks.table import figure, markdown, show

_PACKRAT = (sys.executable, "-m", "packrat_tasks", "watch", "--serve", "0")
_BAKED = ": baked (changed "
_SPRITES_IN_AN_ATLAS = 200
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
    return [
        median(watcher.save(resize=r, pause=pause) for _ in range(saves)) for r in (False, True)
    ]


def _time_peer(folder: Path, saves: int, root: Path) -> list[float]:
    copy_art(folder, root / "raw/art")
    with watching(assetpack.watch_command(), root, *[assetpack.FINISHED] * 2) as watcher:
        return _medians(watcher, min(saves, 5), pause=1)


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

    project = Project.create(scratch / "one", folder, PEERS_SETTINGS)
    with watching(_PACKRAT, project.root, "Watching", _BAKED) as watcher:
        one, memory = _medians(watcher, saves), _memory_over(watcher, arguments.soak)

    art = _many_copies(folder, arguments.sprites, scratch / "copies")
    project = Project.create(scratch / "large", art, PEERS_SETTINGS, each=True)
    with watching(_PACKRAT, project.root, "Watching", _BAKED) as watcher:
        large = _medians(watcher, saves)

    times = {
        f"Packrat, {folder.name}": one,
        f"Packrat, {arguments.sprites} sprites": large,
        **({f"{assetpack.NAME} {assetpack.VERSION}, {folder.name}": peer} if peer else {}),
    }
    rows = [
        [name, *(figure(s, 3) for s in pair), figure(pair[0] / peer[0] if peer else None, 4)]
        for name, pair in times.items()
    ]
    quarters = ", ".join(figure(mib, 0) for mib in memory)
    show(
        markdown(["Median", "Repaint, s", "Resize, s", "Repaint / peer"], rows),
        f"Targets: {1 / 40} of the peer; in the large project, twice the first row's time.\n"
        f"Large project / one atlas: {figure(large[0] / one[0])}\n"
        f"Resident MiB before and after each quarter of {arguments.soak} saves: {quarters}",
    )


def main() -> None:
    parser = Parser("watch", __doc__)
    parser.add_folder()
    parser.add_count("--saves", 21, "for each median")
    parser.add_count("--sprites", 20_000, "in the large project")
    parser.add_count("--soak", 1000, "saves for memory")
    parser.add_flag("--no-peer", "leave AssetPack out")
    arguments = parser.parse_args()
    if not any(arguments.folder.rglob("*.png")):
        parser.error(f"{arguments.folder} holds no PNG file")
    with scratch_folder() as scratch:
        race(arguments, scratch)


if __name__ == "__main__":
    run(main)
