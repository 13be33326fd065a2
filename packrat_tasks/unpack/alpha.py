"""Telling premultiplied pages from straight ones, and undoing the premultiplying."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from packrat_tasks.base.raster import crop
from packrat_tasks.unpack.records import Page

_VISIBLE = 8  # levels of 255
_LOSSY_SHARE = 0.1
_ROWS = 256  # at a time


class Signs(NamedTuple):
    """What a page's pixels show."""

    is_straight: bool  # Premultiplying leaves no colour above its alpha.
    matters: bool  # whether the two readings draw visibly different pictures


def signs(image: Image.Image, *, exact: bool) -> Signs:
    """A palette or lossy compression lifts some premultiplied colours a little above alpha."""
    counts = np.zeros(1 << 16, np.int64)
    for top in range(0, image.height, _ROWS):
        rows = np.asarray(crop(image, (0, top, image.width, top + _ROWS)))
        brightest = np.maximum(np.maximum(rows[..., 0], rows[..., 1]), rows[..., 2])
        pairs = brightest.astype(np.uint16) << 8 | rows[..., 3]
        counts += np.bincount(pairs.ravel(), minlength=counts.size)
    colour, alpha = np.divmod(np.arange(counts.size), 256)
    counts[alpha == 0] = 0  # Encoders and packers leave anything there.
    excess, difference = np.maximum(colour - alpha, 0), colour * (255 - alpha) // 255
    allowed = 0 if exact else _LOSSY_SHARE * (counts @ difference)
    return Signs(bool(counts @ excess > allowed), bool(counts[difference >= _VISIBLE].any()))


def check(pages: Sequence[Page], found: Sequence[Signs]) -> None:
    """Refuse to guess. All of an atlas's pages are of one kind, so any of them can settle it."""
    is_straight = any(sign.is_straight for sign in found)
    fix = "Pass --premultiplied or --straight, whichever the game draws it as"
    for page, sign in zip(pages, found, strict=True):
        if page.premultiplied and sign.is_straight:
            cause = "says that the page is premultiplied, but it has colours above their alpha"
            page.field.refuse(cause, fix)
        if page.premultiplied is None and sign.matters and not is_straight:
            cause = "does not say that the page is premultiplied, but its colours look so"
            page.field.refuse(cause, fix)


def straight(image: Image.Image) -> Image.Image:
    """Rounds, as Pillow does not, so that premultiplying again gives the same page."""
    pixels = np.array(image, np.uint16)
    colour, alpha = pixels[..., :3], pixels[..., 3:]
    colour[:] = (np.minimum(colour, alpha) * 255 + alpha // 2) // np.maximum(alpha, 1)
    return Image.fromarray(pixels.astype(np.uint8))
