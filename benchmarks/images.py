"""Bytes, encoding time and fidelity of each image type, at each `effort`.

A folder is baked once, and its pages are then encoded in this process. PSNR is over the pixels
that are not clear, as drawn on black and on white. JPEG holds no alpha, so it is given the art
drawn on grey, and is compared with that.
"""

import io
import math
import time
from collections.abc import Iterable
from pathlib import Path
from typing import get_args

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from benchmarks.arguments import Parser, run
from benchmarks.project import PEERS_SETTINGS, Project, scratch_folder
from benchmarks.table import markdown, show
from packrat_tasks.model.atlas import BAND_ROWS
from packrat_tasks.model.settings import Effort, ImageType, Settings
from packrat_tasks.pages.encode import CONTAINERS, ENCODERS, png

_QUALITY = Settings._field_defaults["quality"]


def baked_pages(folder: Path) -> list[Image.Image]:
    with scratch_folder() as scratch:
        project = Project.create(scratch / "project", folder, PEERS_SETTINGS)
        project.cold()
        return [_decoded(path.read_bytes()) for path in project.build.rglob("*.png")]


def row(pages: list[Image.Image], image: ImageType, dither: bool) -> list[str]:
    if image == "jpeg":
        pages = [_on_grey(page) for page in pages]
    cells = [f"`{image}`" + ", `dither`" * dither]
    for effort in get_args(Effort):
        start = time.process_time()
        files = [_encoded(page, image, dither, effort) for page in pages]
        seconds = time.process_time() - start
        cells.append(f"{sum(map(len, files)) / 1024:.0f}, {seconds:.1f} s, {_psnr(pages, files)}")
    return cells


def _encoded(page: Image.Image, image: ImageType, dither: bool, effort: Effort) -> bytes:
    if image != "png":
        settings, encoder = Settings(effort=effort, dither=dither, alpha="clear"), ENCODERS[image]
        return bytes(
            encoder.load().encode(page, **{k: getattr(settings, k) for k in encoder.options})
        )
    width, height = page.size
    boxes = ((0, top, width, min(top + BAND_ROWS, height)) for top in range(0, height, BAND_ROWS))
    bands = [png.encode_band(page.crop(box), effort) for box in boxes]
    return b"".join(png.assemble(width, height, bands))


def _decoded(file: bytes) -> Image.Image:
    return Image.open(io.BytesIO(file)).convert("RGBA")


def _on_grey(page: Image.Image) -> Image.Image:
    """Every pixel that is not clear is made opaque."""
    flat = Image.alpha_composite(Image.new("RGBA", page.size, "grey"), page)
    flat.putalpha(page.getchannel("A").point(lambda alpha: 255 * (alpha > 0)))
    return flat


def _psnr(pages: list[Image.Image], files: list[bytes]) -> str:
    ratio = decibels(pages, map(_decoded, files))
    return "exact" if math.isinf(ratio) else f"{ratio:.1f} dB"


def decibels(pages: Iterable[Image.Image], decoded: Iterable[Image.Image]) -> float:
    """The PSNR."""
    error, count = 0.0, 0
    for page, copy in zip(pages, decoded, strict=True):
        before, after = np.asarray(page), np.asarray(copy)
        seen = before[..., 3] > 0
        difference = _drawn(before[seen]) - _drawn(after[seen])
        error += float(np.square(difference).sum(dtype=np.float64))
        count += difference.size
    return 10 * math.log10(255**2 * count / error) if error else math.inf


def _drawn(pixels: NDArray[np.uint8]) -> NDArray[np.float32]:
    alpha = pixels[:, 3:].astype(np.float32)
    on_black = pixels[:, :3] * alpha / 255
    return np.hstack([on_black, on_black + 255 - alpha], dtype=np.float32)


def main() -> None:
    parser = Parser("images", __doc__)
    parser.add_folders()
    arguments = parser.parse_args()
    kinds = [(image, False) for image in get_args(ImageType) if image not in CONTAINERS]
    kinds.insert(kinds.index(("png8", False)) + 1, ("png8", True))
    tables = []
    for folder in arguments.folders:
        pages = baked_pages(folder)
        header = [folder.name, *(f"`{effort}`" for effort in get_args(Effort))]
        tables.append(markdown(header, (row(pages, *kind) for kind in kinds)))
        tables.append("Pages: " + ", ".join(sorted(f"{p.width}x{p.height}" for p in pages)))
    show("\n\n".join(tables), f"One run of each at quality {_QUALITY}: KiB, processor time, PSNR.")


if __name__ == "__main__":
    run(main)
