"""Arithmetic on samples that Pillow would truncate. It needs NumPy, which is slow to import."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Samples = NDArray[np.integer[Any]]
"""Rows by columns by channels; wide enough for the product of two 16-bit samples."""


def samples_of(image: Image.Image) -> Samples:
    """Return the image's samples, with a channel axis even if it has one channel."""
    return np.atleast_3d(np.asarray(image)).astype(np.uint32)


def join_bytes(high: Image.Image, low: Image.Image) -> Samples:
    """Make 16-bit samples from two decodings, as Pillow's colour modes hold only 8 bits."""
    return samples_of(high) * 256 + samples_of(low)


def to_image(samples: Samples, mode: str, peak: int) -> Image.Image:
    """Scale samples from 0..peak to the nearest of 0..255."""
    height, width, _ = samples.shape
    scaled = (samples * 255 + peak // 2) // peak
    return Image.frombytes(mode, (width, height), scaled.astype(np.uint8).tobytes())


def mask_out(samples: Samples, key: tuple[int, ...]) -> Image.Image:
    """Return an alpha channel that is clear exactly where a pixel equals `key`."""
    return Image.fromarray((samples != key).any(axis=2).astype(np.uint8) * 255)


def split_words(words: Image.Image, masks: tuple[int, ...]) -> Image.Image:
    """Make RGBA from one word for each pixel and a mask for each channel. No mask gives 0."""
    packed = samples_of(words)
    channels = []
    for mask in masks:
        # Keep at most the top 16 bits of the channel, which is all that `to_image` can scale.
        shift = max(0, (mask & -mask).bit_length() - 1, mask.bit_length() - 16)
        channels.append(to_image((packed & mask) >> shift, "L", mask >> shift or 1))
    return Image.merge("RGBA", channels)
