"""Which pixels of a picture are visible. A mesh depends on nothing else of the picture."""

from typing import NamedTuple

from PIL import Image

from packrat_tasks.base.raster import visible_mask
from packrat_tasks.cache.keys import digest
from packrat_tasks.model.geometry import Size


class Mask(NamedTuple):
    width: int
    height: int
    data: bytes  # a bit for each pixel, lowest first; each row is padded to whole bytes

    def hash(self) -> str:
        return f"{self.width}-{digest(self.data)}"

    def visible_count(self) -> int:
        return int.from_bytes(self.data, "little").bit_count()

    def visible_size(self) -> Size:
        image = Image.frombytes("1", (self.width, self.height), self.data, "raw", "1;R")
        left, top, right, bottom = image.getbbox() or (0, 0, 0, 0)
        return right - left, bottom - top

    def rows(self) -> list[bytes]:
        data, length = self.data, len(self.data) // self.height
        return [data[start : start + length] for start in range(0, len(data), length)]


def mask_of(image: Image.Image, alpha_threshold: int) -> Mask:
    alpha = image.tobytes("raw", "A")
    if alpha_threshold:
        alpha = alpha.translate(bytes(alpha_threshold + 1).ljust(256, b"\1"))
    return Mask(*image.size, visible_mask(image.size, alpha).tobytes("raw", "1;R"))
