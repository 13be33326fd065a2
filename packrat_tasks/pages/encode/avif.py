"""AVIF, with lossless alpha."""

import numpy as np
from PIL import Image

from packrat_tasks.model.settings import Alpha, Effort
from packrat_tasks.pages.encode.pillow import for_lossy_codec, save

_SPEEDS = {"fast": 9, "normal": 8, "best": 6}


def encode(pixels: Image.Image, effort: Effort, alpha: Alpha, quality: int) -> bytes:
    return save(
        without_halves(for_lossy_codec(pixels, alpha)),
        "avif",
        alpha,
        quality=quality,
        speed=_SPEEDS[effort],
        subsampling="4:4:4",
        codec="aom",
        advanced={"alpha:lossless": "1", "color:tune": "psnr"},
        max_threads=1,  # Pillow's default is the core count, which changes the bytes
    )


def without_halves(pixels: Image.Image) -> Image.Image:
    """The page, with red moved by one wherever Y, Cb or Cr would lie halfway between two values.

    libavif finds those in floating point, and ARM and x86 round a half differently.
    """
    rows = np.array(pixels)
    for row in rows:
        red, green, blue, _ = row.T.astype(np.int32)
        luma = 299 * red + 587 * green + 114 * blue  # in thousandths, by BT.601
        cb, cr = 1000 * blue - luma, 1000 * red - luma  # in 1772nds, and in 1402nds
        row[:, 0] ^= (luma % 1000 == 500) | (cb % 1772 == 886) | (cr % 1402 == 701)
    return Image.fromarray(rows)
