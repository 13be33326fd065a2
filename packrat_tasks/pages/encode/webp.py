"""Lossy WebP."""

from PIL import Image

from packrat_tasks.model.settings import Alpha, Effort
from packrat_tasks.pages.encode.pillow import for_lossy_codec, save

_METHODS = {"fast": 2, "normal": 4, "best": 5}  # 6 takes 40 times as long over alpha


def encode(pixels: Image.Image, effort: Effort, alpha: Alpha, quality: int) -> bytes:
    # Without `exact`, libwebp would replace the colours under clear pixels with worse ones.
    pixels = for_lossy_codec(pixels, alpha)
    return save(pixels, "webp", alpha, quality=quality, method=_METHODS[effort], exact=True)
