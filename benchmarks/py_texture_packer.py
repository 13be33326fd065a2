"""PyTexturePacker as a yardstick. It has no cache, so every run of it is cold."""

from importlib.metadata import version
from pathlib import Path

from benchmarks.peer_venv import check_packed, peer_python
from benchmarks.process import Cost, measure
from benchmarks.project import wipe

NAME = "PyTexturePacker"
VERSION = "1.2.1"

# The settings equal `PEERS_SETTINGS` as far as they can: the peer's pages are always powers
# of two, and it never lets equal sprites share a rectangle.
_DRIVER = """\
import sys
from pathlib import Path

from PyTexturePacker import Packer

art, output = sys.argv[1:]
suffixes = {".png", ".jpg", ".jpeg", ".bmp"}
files = sorted(str(path) for path in Path(art).rglob("*") if path.suffix.lower() in suffixes)
Packer.create(
    max_width=2048,
    max_height=2048,
    shape_padding=2,
    border_padding=0,
    trim_mode=1,
    enable_rotated=True,
    atlas_format="json",
).pack(files, "page%d", output, input_base_path=art)
"""


class PyTexturePacker:
    def __init__(self) -> None:
        # With our version of Pillow, a ratio compares packers and not releases of a codec.
        self._python = peer_python(f"{NAME}=={VERSION}", f"pillow=={version('pillow')}")

    def command(self, art: Path, output: Path) -> list[str]:
        return [str(self._python), "-c", _DRIVER, str(art), str(output)]

    def pack(self, art: Path, output: Path, sources: int) -> Cost:
        """Time a run into an emptied folder. It must pack this many files."""
        wipe(output)
        output.mkdir()
        cost = measure(self.command(art, output), output)
        check_packed(output, sources)
        return cost
