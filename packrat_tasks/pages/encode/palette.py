"""`png8`: a page as a palette of at most 256 colours, and an index for each pixel."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from packrat_tasks.model.settings import Alpha, Effort
from packrat_tasks.pages.encode import png
from packrat_tasks.pages.encode.clusters import Ints
from packrat_tasks.pages.encode.quantise import quantise

# An ordered dither spreads no error from one sprite to the next, and it compresses well.
_BAYER = np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]], np.uint8)
_EDGE = 24  # A channel that changes by this much between neighbours is an edge, not a gradient.


def encode(pixels: Image.Image, effort: Effort, alpha: Alpha, dither: bool) -> bytes:
    colours, counts, colour_of = _count_colours(pixels)
    palette, entry, other, share = quantise(colours, counts, dither, effort, alpha)
    indices = entry[colour_of]
    if share.any():
        height, width = colour_of.shape
        thresholds = np.tile(_BAYER, (height // 4 + 1, width // 4 + 1))[:height, :width]
        takes_other = (thresholds < share[colour_of]) & _gradient_mask(pixels)
        indices = np.where(takes_other, other[colour_of], indices)
    depth = png.index_depth(len(palette))
    return png.indexed(
        pixels.width, _pack_bits(indices, depth), depth, palette.tobytes(), effort, alpha
    )


def _count_colours(pixels: Image.Image) -> tuple[Ints, Ints, Ints]:
    """The distinct colours sorted by alpha, their counts, and each pixel's index among them."""
    # Sorting the colours with their positions attached is several times quicker than `np.unique`.
    keys = np.arange(pixels.width * pixels.height, dtype="<u8")
    positions, values = keys.view("<u4").reshape(-1, 2).T
    values[:] = np.frombuffer(pixels.tobytes(), "<u4")
    keys.sort()
    starts = np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1]]))
    counts = np.diff(starts, append=len(keys))
    colour_of = np.empty(len(keys), np.uint32)
    colour_of[positions] = np.arange(len(starts), dtype=np.uint32).repeat(counts)
    return values[starts].view(np.uint8).reshape(-1, 4), counts, colour_of.reshape(-1, pixels.width)


def _gradient_mask(pixels: Image.Image) -> NDArray[np.bool_]:
    """The pixels away from edges. Dither would fray an edge, and only gradients show banding."""
    smooth = np.ones((pixels.height, pixels.width), bool)
    for band in pixels.split():
        values = np.asarray(band).astype(np.int16)
        for axis, view in ((0, smooth), (1, smooth.T)):
            gentle = (abs(np.diff(values, axis=axis)) < _EDGE).swapaxes(0, axis)
            view[1:] &= gentle
            view[:-1] &= gentle
    return smooth


def _pack_bits(indices: Ints, depth: int) -> Image.Image:
    """Pack the indices into rows of bytes, with the leftmost pixel in the highest bits."""
    per_byte = 8 // depth
    padded = np.pad(indices, ((0, 0), (0, -indices.shape[1] % per_byte)))
    rows = padded[:, ::per_byte]
    for offset in range(1, per_byte):
        rows = rows << depth | padded[:, offset::per_byte]
    return Image.fromarray(rows)
