"""Which pixels of a picture are visible. A mesh depends on nothing else of the picture."""

from typing import NamedTuple

from packrat_tasks.base.raster import Pixels, visible_mask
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
        """Of the box around the visible pixels. There must be one."""
        stride, bits = 8 * len(self.data) // self.height, int.from_bytes(self.data, "little")
        top, bottom = ((bits & -bits).bit_length() - 1) // stride, (bits.bit_length() - 1) // stride
        for power in reversed(range(bottom.bit_length())):  # Fold all the rows into one.
            bits = bits >> (stride << power) | bits & (1 << (stride << power)) - 1
        return bits.bit_length() - (bits & -bits).bit_length() + 1, bottom - top + 1

    def rows(self) -> list[bytes]:
        data, length = self.data, len(self.data) // self.height
        return [data[start : start + length] for start in range(0, len(data), length)]


def mask_of(pixels: Pixels, alpha_threshold: int) -> Mask:
    alpha = pixels.data[3::4]
    size = pixels.width, len(alpha) // pixels.width
    if alpha_threshold:
        alpha = alpha.translate(bytes(alpha_threshold + 1).ljust(256, b"\1"))
    return Mask(*size, visible_mask(size, alpha).tobytes("raw", "1;R"))
