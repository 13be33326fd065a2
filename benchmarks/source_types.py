"""A cold bake of many files of each editor's type, over what their library alone takes."""

import io
import sys
from collections.abc import Callable
from pathlib import Path
from zipfile import ZipFile

import numpy as np
from PIL import Image

from benchmarks.arguments import Parser, run
from benchmarks.process import measure
from benchmarks.project import Project, scratch_folder
from benchmarks.table import figure, markdown, show

_SIDE = 128
_PILLOW = "from PIL import Image\nfor p in paths: Image.open(p).convert('RGBA')"
_ZIP = (
    "from PIL import Image; from zipfile import ZipFile\n"
    "for p in paths: Image.open(ZipFile(p).open('mergedimage.png')).convert('RGBA')"
)
_PSD_TOOLS = "from psd_tools import PSDImage\nfor p in paths: PSDImage.open(p)."
_LAYERS = _PSD_TOOLS + "composite(layer_filter=lambda layer: layer.name != 'sketch')"
_RESVG = "import resvg_py as r\nfor p in paths: r.svg_to_bytes(svg_path=p, skip_system_fonts=True)"


def _picture(seed: int) -> Image.Image:
    """Patches of colour with soft edges, some of them clear."""
    patches = np.random.default_rng(seed).integers(0, 256, (8, 8, 4), np.uint8)
    patches[..., 3] = np.where(patches[..., 3] < 64, 0, 255)
    large = Image.fromarray(patches).resize((_SIDE // 2,) * 2, Image.Resampling.NEAREST)
    return large.resize((_SIDE, _SIDE), Image.Resampling.BILINEAR)


def _plain(path: Path, seed: int) -> None:
    _picture(seed).save(path, speed=10)


def _zipped(path: Path, seed: int) -> None:
    _picture(seed).save(merged := io.BytesIO(), "PNG")
    with ZipFile(path, "w") as archive:
        archive.writestr("mergedimage.png", merged.getvalue())
        if path.suffix == ".kra":
            archive.writestr("maindoc.xml", f'<DOC><IMAGE width="{_SIDE}" height="{_SIDE}"/></DOC>')
        else:
            archive.writestr("stack.xml", f'<image w="{_SIDE}" h="{_SIDE}"/>')


def _psd(path: Path, seed: int) -> None:
    from psd_tools import PSDImage

    document = PSDImage.new("RGBA", (_SIDE, _SIDE))
    for number, name in enumerate(("body", "hat", "sketch")):
        document.create_pixel_layer(_picture(3 * seed + number), name)
    document.save(path)


def _svg(path: Path, seed: int) -> None:
    discs = "".join(
        f'<circle cx="{x}" cy="{y}" r="{r // 4}" fill="rgb({x},{y},{r})"/>'
        for x, y, r in np.random.default_rng(seed).integers(0, _SIDE, (40, 3))
    )
    size = f'width="{_SIDE}" height="{_SIDE}"'
    path.write_text(f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{discs}</svg>')


# Each with its extension, its writer, Packrat's settings, and the library's own loop.
_TYPES: dict[str, tuple[str, Callable[[Path, int], None], str, str]] = {
    "PNG": ("png", _plain, "", _PILLOW),
    "AVIF": ("avif", _plain, "", _PILLOW),
    "Krita": ("kra", _zipped, "", _ZIP),
    "OpenRaster": ("ora", _zipped, "", _ZIP),
    "PSD": ("psd", _psd, "", _PSD_TOOLS + "topil(apply_icc=False)"),
    "PSD layers": ("psd", _psd, 'exclude_layers = ["sketch"]', _LAYERS),
    "SVG": ("svg", _svg, "", _RESVG),
}


def row(name: str, files: int) -> list[str]:
    extension, write, settings, loop = _TYPES[name]
    with scratch_folder() as art, scratch_folder() as scratch:
        for number in range(files):
            write(art / f"{number}-sprite.{extension}", number)
        project = Project.create(scratch, art, settings)
        script = f"import glob; paths = glob.glob('art/*')\n{loop}"
        alone = measure((sys.executable, "-c", script), project.root).seconds
        bake = project.cold().seconds
    return [name, figure(bake), figure(alone), figure(bake / alone)]


def main() -> None:
    parser = Parser("source_types", __doc__)
    parser.add_count("--files", 200, "files of each type")
    files = parser.parse_args().files
    rows = [row(name, files) for name in _TYPES]
    legend = "Seconds, each for a process of its own. The library only decodes. Due: at most 1.3."
    show(markdown(["Type", "Cold bake", "Library alone", "Ratio"], rows), legend)


if __name__ == "__main__":
    run(main)
