"""The image types of pages, and art that shows how lossy each is."""

import numpy as np

from support.game import flat

FILES = {
    "png8": ("png", "PNG"),
    "webp": ("webp", "WEBP"),
    "webp-lossless": ("webp", "WEBP"),
    "avif": ("avif", "AVIF"),
    "jpeg": ("jpg", "JPEG"),
}


def glow(side=24):
    """Smooth and translucent, with a colour for each pixel."""
    y, x = np.mgrid[:side, :side] * 240 // side
    return np.dstack([x, y, 255 - x, 255 - y]).astype(np.uint8)


def opaque(pixels):
    return pixels | flat((0, 0, 0, 255), 1, 1)


def error(baked, original):
    return abs(baked.astype(int) - original).mean()
