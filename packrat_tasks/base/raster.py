"""Pixels, and Pillow operations that obey no process-wide switch that `dodo.py` may have set."""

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
    """As `Image.crop`, clear beyond the image, but without Pillow's own limit on size."""
    left, top, right, bottom = edges
    part = Image.new(image.mode, (right - left, bottom - top))
    part.paste(image, (-left, -top))
    return part


def visible_mask(size: tuple[int, int], alpha: bytes) -> Image.Image:
    """Where alpha is not 0. A mask of mode 1 copies pixels; any other would blend them."""
    return Image.frombytes("1", size, alpha, "raw", "1;8")
