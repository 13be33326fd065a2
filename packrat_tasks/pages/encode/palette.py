"""`png8`: a page as a palette of at most 256 colours, and an index for each pixel."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from packrat_tasks.model.settings import Alpha, Effort
from packrat_tasks.pages.encode import png
from packrat_tasks.pages.encode.clusters import Ints
from packrat_tasks.pages.encode.quantise import quantise

# An ordered dither carries no error from one sprite to the next, and its pattern compresses.
_BAYER = np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]], np.uint8)
_EDGE = 24  # the least step in a channel, from pixel to pixel, that is not part of a gradient


def encode(pixels: Image.Image, effort: Effort, alpha: Alpha, dither: bool) -> bytes:
    colours, counts, which = _count_colours(pixels)
    palette, entry, other, share = quantise(colours, counts, dither, effort, alpha)
    indices = entry[which]
    if share.any():
        height, width = which.shape
        thresholds = np.tile(_BAYER, (height // 4 + 1, width // 4 + 1))[:height, :width]
        indices = np.where((thresholds < share[which]) & _smooth(pixels), other[which], indices)
    depth = next(bits for bits in (1, 2, 4, 8) if len(palette) <= 1 << bits)
    return png.indexed(
        pixels.width, _packed(indices, depth), depth, palette.tobytes(), effort, alpha
    )


def _count_colours(pixels: Image.Image) -> tuple[Ints, Ints, Ints]:
    """The distinct colours in order of alpha, their counts, and which of them each pixel has."""
    # Sorting each colour with its place attached is several times quicker than `np.unique`.
    keys = np.arange(pixels.width * pixels.height, dtype="<u8")
    places, values = keys.view("<u4").reshape(-1, 2).T
    values[:] = np.frombuffer(pixels.tobytes(), "<u4")
    keys.sort()
    starts = np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1]]))
    counts = np.diff(starts, append=len(keys))
    which = np.empty(len(keys), np.uint32)
    which[places] = np.arange(len(starts), dtype=np.uint32).repeat(counts)
    return values[starts].view(np.uint8).reshape(-1, 4), counts, which.reshape(-1, pixels.width)


def _smooth(pixels: Image.Image) -> NDArray[np.bool_]:
    """Where there is no edge. Dither would fray one, and bands show only in gradients."""
    smooth = np.ones((pixels.height, pixels.width), bool)
    for band in pixels.split():
        values = np.asarray(band).astype(np.int16)
        for axis, view in ((0, smooth), (1, smooth.T)):
            gentle = (abs(np.diff(values, axis=axis)) < _EDGE).swapaxes(0, axis)
            view[1:] &= gentle
            view[:-1] &= gentle
    return smooth


def _packed(indices: Ints, depth: int) -> Image.Image:
    """Rows of bytes, each holding its leftmost pixel in its highest bits."""
    per_byte = 8 // depth
    padded = np.pad(indices, ((0, 0), (0, -indices.shape[1] % per_byte)))
    rows = padded[:, ::per_byte]
    for place in range(1, per_byte):
        rows = rows << depth | padded[:, place::per_byte]
    return Image.fromarray(rows)
