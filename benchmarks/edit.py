"""`python -m benchmarks.edit FOLDER [N]`: repaint one sprite, or make the Nth edit of a series.

In a series, odd edits repaint a PNG sprite and even ones add one. N alone decides which that is.
This is a program, so that decoding adds nothing to the memory of the process that measures.
"""

import sys
from collections.abc import Collection
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image

_PIXELS = 64
_SUFFIXES = {".png", ".gif", ".webp", ".jpg", ".jpeg", ".bmp", ".tga", ".tif", ".tiff"}


def repaint(path: Path) -> bool:
    """Change the red of the first visible pixels, if this is a still that has any."""
    with Image.open(path) as image:
        if getattr(image, "is_animated", False):
            return False
        pixels = np.array(image.convert("RGBA"))
    rows, columns = np.nonzero(pixels[..., 3])
    if not rows.size:
        return False
    pixels[rows[:_PIXELS], columns[:_PIXELS], 0] += 37
    painted = Image.fromarray(pixels)
    (painted if pixels[..., 3].min() < 255 else painted.convert("RGB")).save(path)
    return True


def add_sibling(path: Path, number: int) -> None:
    """Save a mirrored and tinted copy: as large and as detailed as real art, and equal to none."""
    with Image.open(path) as image:
        pixels = np.array(image.convert("RGBA"))[:, ::-1].copy()
    pixels[pixels[..., 3] > 0] ^= np.array([number % 256, 0x55, 0x2A, 0], np.uint8)
    Image.fromarray(pixels).save(path.with_name(f"{path.stem}-new{number}x.png"))


def sprites_in(folder: Path, suffixes: Collection[str]) -> list[Path]:
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in suffixes
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )


def main(folder: Path, number: int = 0) -> None:
    paths = sprites_in(folder, [".png"] if number else _SUFFIXES)
    first = int((Random(number).random() if number else 0.5) * len(paths))
    if paths and number and number % 2 == 0:
        add_sibling(paths[first], number)
    elif not any(map(repaint, paths[first:] + paths[:first])):
        sys.exit(f"there is no still {'PNG' if number else 'image'} with a visible pixel to edit")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
