"""Raw pixels, and Pillow operations that ignore the global settings that `dodo.py` may change."""

from functools import cache
from typing import NamedTuple

from PIL import Image


class Pixels(NamedTuple):
    """Rows of RGBA. Plain bytes take less memory than an image, and pass between processes."""

    width: int
    data: bytes

    def image(self) -> Image.Image:
        """A view, without a copy."""
        size = (self.width, len(self.data) // (4 * self.width))
        return Image.frombuffer("RGBA", size, self.data, "raw", "RGBA", 0, 1)


def crop(image: Image.Image, edges: tuple[int, int, int, int]) -> Image.Image:
    """Like `Image.crop`, with transparency outside the image, but without Pillow's size limit."""
    left, top, right, bottom = edges
    part = Image.new(image.mode, (right - left, bottom - top))
    part.paste(image, (-left, -top))
    return part


def visible_mask(size: tuple[int, int], alpha: bytes) -> Image.Image:
    """A mask of where alpha is not 0. Its mode is "1", which copies pixels without blending."""
    mask = Image.new("1", size, None)  # `Image.frombytes` would fill it first.
    mask.frombytes(alpha, "raw", "1;8")
    return mask


@cache
def reuse_large_blocks() -> None:
    """Until glibc has seen a large block freed, it returns smaller ones to the system at once.

    Each band, large sprite and blended patch would then get its memory anew, which is slow.
    """
    bytes(8 << 20)
