"""Whole pages in the image types other than banded PNG."""

import io
from typing import Any, NamedTuple

from PIL import Image, features

from packrat_tasks.errors import BadArtError
from packrat_tasks.limits import MAX_PAGE_SIDE
from packrat_tasks.model import Effort
from packrat_tasks.pages.palette import encode_png8
from packrat_tasks.pages.underpaint import underpainted


class _Needs(NamedTuple):
    codec: str | None  # as Pillow's `features` names it
    longest_side: int


_NEEDS = {
    "png8": _Needs(None, MAX_PAGE_SIDE),
    "webp": _Needs("webp", 16_383),
    "webp-lossless": _Needs("webp", 16_383),
    "avif": _Needs("avif", 16_384),  # libavif's decoder refuses more than this, squared
    "jpeg": _Needs("jpg", MAX_PAGE_SIDE),
}
_WEBP_METHODS = {"fast": 2, "normal": 4, "best": 5}  # 6 takes 40 times as long over alpha
_LOSSLESS_WEBP_WORK = {"fast": (1, 25), "normal": (4, 75), "best": (5, 90)}  # method, quality
_AVIF_SPEEDS = {"fast": 9, "normal": 8, "best": 6}


def encode_page(
    pixels: Image.Image,
    image: str,
    quality: int,
    dither: bool,
    effort: Effort,
    *,
    premultiplied: bool = False,
) -> bytes:
    """The file for an RGBA page. Raises `BadArtError` if this type cannot hold it.

    Colour under alpha 0 would glow on a `premultiplied` page, so none is put there.
    """
    _check(pixels, image)
    if image == "png8":
        return encode_png8(pixels, dither, effort, premultiplied)
    if image == "webp-lossless":
        method, work = _LOSSLESS_WEBP_WORK[effort]
        return _saved(pixels, "WEBP", lossless=True, exact=True, method=method, quality=work)
    if image == "jpeg":
        return _as_jpeg(underpainted(pixels).convert("RGB"), quality, effort)
    if not premultiplied:
        pixels = underpainted(pixels)
    if image == "avif":
        return _as_avif(pixels, quality, effort)
    # Without `exact`, libwebp would replace the colours under clear pixels with worse ones.
    return _saved(pixels, "WEBP", quality=quality, method=_WEBP_METHODS[effort], exact=True)


def _as_avif(pixels: Image.Image, quality: int, effort: Effort) -> bytes:
    return _saved(
        pixels,
        "AVIF",
        quality=quality,
        speed=_AVIF_SPEEDS[effort],
        subsampling="4:4:4",
        codec="aom",
        advanced={"alpha:lossless": "1", "color:tune": "psnr"},
        max_threads=1,  # Pillow's default is the core count, which changes the bytes
    )


def _as_jpeg(pixels: Image.Image, quality: int, effort: Effort) -> bytes:
    plain = _saved(pixels, "JPEG", quality=quality, subsampling="4:4:4")
    # Pillow fails to optimise a file that outgrows both a byte for each pixel and the
    # process-wide `ImageFile.MAXBLOCK`, so one that comes near the first is left as it is.
    if effort == "fast" or len(plain) * 9 // 8 + 1024 > pixels.width * pixels.height:
        return plain
    tighter = (
        _saved(pixels, "JPEG", quality=quality, subsampling="4:4:4", **{way: True})
        for way in (("optimize", "progressive") if effort == "best" else ("optimize",))
    )
    return min(tighter, key=len)


def _check(pixels: Image.Image, image: str) -> None:
    codec, longest = _NEEDS[image]
    if codec and not _can_write(codec):
        raise BadArtError(
            f"this build of Pillow cannot write {image}",
            "Install Pillow from its official wheel, or choose another `image`",
        )
    if max(pixels.size) > longest:
        raise BadArtError(
            f"the page is {pixels.width}x{pixels.height}, and {image} allows {longest} a side",
            f"Set `max_size` to {longest} or less, or choose another `image`",
        )


def _can_write(codec: str) -> bool:
    if not features.check(codec):
        return False
    if codec == "avif":  # It may have been built with only a decoder, or with another encoder.
        from PIL import _avif

        return bool(_avif.encoder_codec_available("aom"))
    return True


def _saved(pixels: Image.Image, container: str, **options: Any) -> bytes:
    file = io.BytesIO()
    pixels.save(file, container, **options)
    return file.getvalue()
