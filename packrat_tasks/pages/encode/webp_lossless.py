"""Lossless WebP."""

from PIL import Image

from packrat_tasks.model.settings import Alpha, Effort
from packrat_tasks.pages.encode.pillow import save

_METHOD_AND_QUALITY = {"fast": (1, 25), "normal": (4, 75), "best": (5, 90)}


def encode(pixels: Image.Image, effort: Effort, alpha: Alpha) -> bytes:
    method, quality = _METHOD_AND_QUALITY[effort]
    return save(pixels, "webp", alpha, lossless=True, exact=True, method=method, quality=quality)
