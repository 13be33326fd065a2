"""Detecting premultiplied alpha in a page, and converting it back to straight alpha."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from packrat_tasks.base.raster import crop
from packrat_tasks.descriptors.records import ParsedPage

_VISIBLE = 8  # the smallest difference in colour that counts, out of 255
_LOSSY_TOLERANCE = 0.1
_ROWS = 256  # examined at a time, to save memory


class Evidence(NamedTuple):
    """What a page's pixels show about its kind of alpha."""

    is_straight: bool  # whether colours exceed their alpha, which premultiplying rules out
    matters: bool  # whether guessing wrong would visibly change the picture


def examine(image: Image.Image, *, exact: bool) -> Evidence:
    """Unless `exact`, allow for a palette or lossy compression lifting colours above alpha."""
    counts = np.zeros(1 << 16, np.int64)
    for top in range(0, image.height, _ROWS):
        rows = np.asarray(crop(image, (0, top, image.width, top + _ROWS)))
        brightest = np.maximum(np.maximum(rows[..., 0], rows[..., 1]), rows[..., 2])
        pairs = brightest.astype(np.uint16) << 8 | rows[..., 3]
        counts += np.bincount(pairs.ravel(), minlength=counts.size)
    colour, alpha = np.divmod(np.arange(counts.size), 256)
    counts[alpha == 0] = 0  # Fully transparent pixels can have any colour.
    excess, difference = np.maximum(colour - alpha, 0), colour * (255 - alpha) // 255
    allowed = 0 if exact else _LOSSY_TOLERANCE * (counts @ difference)
    return Evidence(bool(counts @ excess > allowed), bool(counts[difference >= _VISIBLE].any()))


def check(pages: Sequence[ParsedPage], found: Sequence[Evidence]) -> None:
    """Fail if the kind of alpha is in doubt. One clearly straight page decides for all."""
    is_straight = any(evidence.is_straight for evidence in found)
    fix = "Pass --premultiplied or --straight, to match how the game draws it"
    for page, evidence in zip(pages, found, strict=True):
        if page.premultiplied and evidence.is_straight:
            cause = "says that the page is premultiplied, but it has colours above their alpha"
            page.field.fail(cause, fix)
        if page.premultiplied is None and evidence.matters and not is_straight:
            cause = (
                "does not say that the page is premultiplied, but its colours suggest that it is"
            )
            page.field.fail(cause, fix)


def unpremultiply(image: Image.Image) -> Image.Image:
    """Pillow truncates. This rounds, so that premultiplying again gives the same page."""
    pixels = np.array(image, np.uint16)
    colour, alpha = pixels[..., :3], pixels[..., 3:]
    colour[:] = (np.minimum(colour, alpha) * 255 + alpha // 2) // np.maximum(alpha, 1)
    return Image.fromarray(pixels.astype(np.uint8))
