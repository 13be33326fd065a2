"""A page for the GPU, made from bands that can be compressed, and reused, one by one.

A band gives the blocks of its share of the largest levels, and then the pixels of its share of the
next. The smaller levels are made from those pixels, joined, and are compressed in strips that are
reused likewise. With `bottom_up`, a band is turned over first, and all the rest follows.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from PIL import Image

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.base.machine import machine
from packrat_tasks.base.raster import Pixels, crop
from packrat_tasks.cache.keys import digest, digest_of_texts
from packrat_tasks.model.settings import Alpha, Effort
from packrat_tasks.pages.edges import with_hidden_colour
from packrat_tasks.pages.encode import BLOCK, level_sizes
from packrat_tasks.pages.encode.gpu import blocks, containers
from packrat_tasks.pages.encode.gpu.mark import Mark

_STRIP_ROWS = 16
_LAST_BLED_LEVEL = 2  # the smallest that the usual padding keeps sprites apart in


class Band(NamedTuple):
    data: bytes  # the blocks of its levels, and then any pixels
    ends: Sequence[int] = ()  # of each level's blocks
    content: str = ""  # a hash of the pixels that it was made from


class GpuPage(NamedTuple):
    """How one page is encoded."""

    encoding: str
    container: str
    width: int
    height: int
    effort: Effort
    alpha: Alpha
    mipmaps: bool
    bottom_up: bool

    def check(self) -> None:
        if self.width % BLOCK or self.height % BLOCK:
            cause = f"the page is {self.width}x{self.height}, and {self.encoding} needs"
            raise BadArtError(f"{cause} multiples of {BLOCK}", f"Set `multiple_of` to {BLOCK}")

    @property
    def levels_in_bands(self) -> int:
        """A band must start on a block, which the others would not after a short one."""
        return 2 if self.mipmaps and not (self.bottom_up and self.height % (2 * BLOCK)) else 1

    def encode_band(self, pixels: Image.Image) -> Band:
        content, data, ends = digest(pixels.tobytes()), b"", []
        if self.bottom_up:
            pixels = pixels.transpose(Image.Transpose.FLIP_TOP_BOTTOM)
        for _ in range(self.levels_in_bands):
            data += blocks.compress(pixels, self.encoding, self.effort)
            ends.append(len(data))
            pixels = self._halved(pixels) if self.mipmaps else pixels
        return Band(data + pixels.tobytes() if self.mipmaps else data, ends, content)

    def encode_strip(self, strip: Pixels) -> Band:
        return Band(blocks.compress(strip.image(), self.encoding, self.effort))

    def assemble(
        self, bands: Sequence[Band], encode_strips: Callable[[list[Pixels]], list[Band]]
    ) -> list[bytes]:
        """The parts of the file, to be joined. The bands come from the top down."""
        content = digest_of_texts(map(str, self), (band.content for band in bands))
        bands = bands[::-1] if self.bottom_up else bands
        levels = [
            [band.data[[0, *band.ends][level] : band.ends[level]] for band in bands]
            for level in range(self.levels_in_bands)
        ]
        if self.mipmaps:
            smaller = [_strips(pixels) for pixels in self._smaller_levels(bands)]
            encoded = iter(encode_strips([strip for level in smaller for strip in level]))
            levels += ([strip.data for strip in islice(encoded, len(level))] for level in smaller)
        mark = Mark(self.alpha == "premultiply", self.bottom_up, content, machine())
        texture = containers.Texture(self.encoding, self.width, self.height, levels, mark)
        return containers.write(self.container, texture)

    def _smaller_levels(self, bands: Sequence[Band]) -> Iterator[Image.Image]:
        first, *rest = level_sizes(self.width, self.height, True)[self.levels_in_bands :]
        pixels = Image.frombytes("RGBA", first, b"".join(b.data[b.ends[-1] :] for b in bands))
        yield self._without_fringes(pixels, self.levels_in_bands)
        for level, _ in enumerate(rest, self.levels_in_bands + 1):
            pixels = self._halved(pixels)
            yield self._without_fringes(pixels, level)

    def _without_fringes(self, pixels: Image.Image, level: int) -> Image.Image:
        """At small levels, a sprite's pixels reach past the colour that was put around it.

        While that colour still reaches, it is kept, since a neighbour's might replace it.
        """
        is_bled = self.alpha == "bleed" and level <= _LAST_BLED_LEVEL
        return (
            pixels
            if is_bled or self.alpha in ("premultiply", "keep")
            else with_hidden_colour(pixels)
        )

    def _halved(self, pixels: Image.Image) -> Image.Image:
        from packrat_tasks.pages.encode.gpu.mipmaps import halved  # NumPy is slow to import.

        return halved(pixels, self.alpha == "premultiply")


def _strips(pixels: Image.Image) -> list[Pixels]:
    width, height = pixels.size
    edges = ((0, y, width, min(y + _STRIP_ROWS, height)) for y in range(0, height, _STRIP_ROWS))
    return [Pixels(width, crop(pixels, each).tobytes()) for each in edges]
