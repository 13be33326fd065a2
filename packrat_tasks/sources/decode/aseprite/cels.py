"""A cel's pixels, inflated on demand, clipped to the canvas, and with tiles laid out."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from zlib_ng import zlib_ng

from packrat_tasks.sources.decode.aseprite.cursor import damaged
from packrat_tasks.sources.decode.aseprite.document import Cel, Depth, Document, Raster, Tiling

_PATCH_PIXELS = 1 << 15  # keeps the temporary arrays of blending in the processor's cache


class Patch(NamedTuple):
    """Some rows of a cel."""

    region: tuple[slice, slice]  # of the canvas
    pixels: NDArray[Any]  # packed RGBA, or palette indices
    cleared: NDArray[np.bool_] | None  # where the canvas is to be zeroed


def visible_span(document: Document, cel: Cel) -> tuple[range, range]:
    """The rows and the columns of the canvas that a cel covers."""
    width, height = cel.raster.width, cel.raster.height
    if cel.tiling:
        width *= cel.tiling.tileset.tile_width
        height *= cel.tiling.tileset.tile_height
    return (
        range(max(cel.y, 0), min(cel.y + height, document.height)),
        range(max(cel.x, 0), min(cel.x + width, document.width)),
    )


class CelReader:
    """Reads these cels, and holds the pixels that some of them share until their last use."""

    def __init__(self, document: Document, cels: Iterable[Cel]) -> None:
        self._document = document
        self._uses_left = Counter(cel.raster for cel in cels)
        self._shared: dict[Raster, NDArray[Any]] = {}
        self._tiles = cache(_inflate)

    def patches(self, cel: Cel) -> Iterator[Patch]:
        """What the canvas shows of a cel, from the top."""
        rows, columns = visible_span(self._document, cel)
        if not rows or not columns or (cel.tiling and not cel.tiling.tileset.tiles.height):
            return
        stored = self._pixels(cel.raster)
        left, right = columns.start - cel.x, columns.stop - cel.x
        step = max(_PATCH_PIXELS // len(columns), 1)
        for start in rows[::step]:
            stop = min(start + step, rows.stop)
            top, bottom = start - cel.y, stop - cel.y
            if cel.tiling:
                ys = np.arange(top, bottom, dtype=np.int32)
                xs = np.arange(left, right, dtype=np.int32)
                pixels, cleared = self._lay_tiles(stored, cel.tiling, ys, xs)
            else:
                pixels, cleared = stored[top:bottom, left:right], None
            if self._document.depth == Depth.GRAY:
                pixels = _gray_to_rgba(pixels)
            yield Patch(np.s_[start:stop, columns.start : columns.stop], pixels, cleared)

    def _pixels(self, raster: Raster) -> NDArray[Any]:
        pixels = self._shared.pop(raster) if raster in self._shared else _inflate(raster)
        self._uses_left[raster] -= 1
        if self._uses_left[raster]:
            self._shared[raster] = pixels
        return pixels

    def _lay_tiles(
        self, grid: NDArray[Any], tiling: Tiling, ys: NDArray[Any], xs: NDArray[Any]
    ) -> tuple[NDArray[Any], NDArray[np.bool_] | None]:
        """Look up each pixel, so that the cost is that of what shows, however large the tiles."""
        tileset = tiling.tileset
        width, height = tileset.tile_width, tileset.tile_height
        tiles = self._tiles(tileset.tiles)

        # What holds for a whole column of a tile is worked out once, and then `spread` downwards.
        rows = ys // height
        words = grid[rows[0] : rows[-1] + 1].take(xs // width, axis=1)
        spread = partial(np.take, indices=rows - rows[0], axis=0)
        ids = (words & tiling.id_mask) // (tiling.id_mask & -tiling.id_mask or 1)
        known = (words != tileset.empty_word) & (ids < len(tiles) // height)
        turned = _has(words, tiling.diagonal_flip) & known
        x = np.where(_has(words, tiling.x_flip), width - 1 - xs % width, xs % width)
        y = (ys % height)[:, None]
        if (mirrored := _has(words, tiling.y_flip)).any():
            y = np.where(spread(mirrored), height - 1 - y, y)
        start = (ids * known).astype(np.int32) * (height * width) + np.where(turned, x * width, x)
        stride = np.where(turned, np.int32(1), np.int32(width))
        pixels = tiles.take(spread(start) + y * spread(stride), mode="clip")

        drawn, cleared = spread(known), None
        if width != height and turned.any():
            # An oblong tile does not fit its cell when turned. Aseprite zeroes what is left over.
            cleared = spread(turned) & (spread(x >= height) | (y >= width))
            drawn &= ~cleared
        indexed = self._document.depth == Depth.INDEXED
        np.copyto(pixels, self._document.transparent_index if indexed else 0, where=~drawn)
        return pixels, cleared


def _has(words: NDArray[Any], mask: int) -> NDArray[np.bool_]:
    found: NDArray[np.bool_] = words & mask == mask if mask else np.zeros(words.shape, bool)
    return found


def _gray_to_rgba(pixels: NDArray[Any]) -> NDArray[np.uint32]:
    value, alpha = pixels & 0xFF, pixels >> 8
    return np.asarray(value * np.uint32(0x010101) | alpha * np.uint32(1 << 24))


def _inflate(raster: Raster) -> NDArray[Any]:
    """The raster's rows. Like Aseprite, ignore any surplus, which is then never inflated."""
    count, size, data = raster.width * raster.height, raster.depth // 8, raster.data
    if raster.compressed:
        try:
            data = zlib_ng.decompressobj().decompress(data, count * size)
        except zlib_ng.error:  # type: ignore[misc]  # its stub declares an instance
            raise damaged("some pixels cannot be inflated") from None
    if len(data) < count * size:
        raise damaged("a cel or tileset has fewer pixels than it claims")
    return np.frombuffer(data, f"<u{size}", count).reshape(raster.height, raster.width)
