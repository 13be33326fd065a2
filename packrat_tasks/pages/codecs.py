"""Whole pages in the image types other than banded PNG."""

import io
from typing import Any, NamedTuple

from PIL import Image, features

from packrat_tasks.errors import BadArtError
from packrat_tasks.limits import MAX_PAGE_SIDE
from packrat_tasks.model import Effort


class _Needs(NamedTuple):
    codec: str | None  # as Pillow's `features` names it
    longest_side: int


_NEEDS = {
    "png8": _Needs(None, MAX_PAGE_SIDE),
    "webp": _Needs("webp", 16_383),
    "webp-lossless": _Needs("webp", 16_383),
    "avif": _Needs("avif", 16_384),
    "jpeg": _Needs("jpg", MAX_PAGE_SIDE),
}


def encode_page(
    pixels: Image.Image, image: str, quality: int, dither: bool, effort: Effort
) -> bytes:
    """The file for an RGBA page. Raises `BadArtError` if this type cannot hold it."""
    _check(pixels, image)
    match image:
        case "png8":
            return _saved(pixels.quantize(), "PNG")
        case "webp":
            return _saved(pixels, "WEBP", quality=quality)
        case "webp-lossless":
            return _saved(pixels, "WEBP", lossless=True, exact=True)
        case "avif":
            return _saved(pixels, "AVIF", quality=quality, max_threads=1)
        case _:
            return _saved(pixels.convert("RGB"), "JPEG", quality=quality)


def _check(pixels: Image.Image, image: str) -> None:
    codec, longest = _NEEDS[image]
    if codec and not features.check(codec):
        raise BadArtError(
            f"this build of Pillow cannot write {image}",
            "Install Pillow from its official wheel, or choose another `image`",
        )
    if max(pixels.size) > longest:
        raise BadArtError(
            f"the page is {pixels.width}x{pixels.height}, and {image} allows {longest} a side",
            f"Set `max_size` to {longest} or less, or choose another `image`",
        )


def _saved(pixels: Image.Image, container: str, **options: Any) -> bytes:
    file = io.BytesIO()
    pixels.save(file, container, **options)
    return file.getvalue()
