"""JPEG, which has no alpha."""

from functools import partial

from PIL import Image

from packrat_tasks.model.settings import Alpha, Effort
from packrat_tasks.pages.encode.fill_transparent import fill_transparent
from packrat_tasks.pages.encode.pillow import save


def encode(pixels: Image.Image, effort: Effort, alpha: Alpha, quality: int) -> bytes:
    opaque = fill_transparent(pixels).convert("RGB")
    saved = partial(save, opaque, "jpeg", alpha, quality=quality, subsampling="4:4:4")
    plain = saved()
    # Pillow fails to optimise a file that outgrows both a byte for each pixel and the
    # process-wide `ImageFile.MAXBLOCK`, so one that comes near the first is left as it is.
    if effort == "fast" or len(plain) * 9 // 8 + 1024 > pixels.width * pixels.height:
        return plain
    ways = ("optimize", "progressive") if effort == "best" else ("optimize",)
    return min((saved(**{way: True}) for way in ways), key=len)
