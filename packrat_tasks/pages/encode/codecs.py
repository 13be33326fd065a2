"""Whole pages in the image types other than banded PNG."""

import io
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, features

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.model.atlas import PREMULTIPLIED_MARK, XMP_MARK
from packrat_tasks.model.limits import MAX_PAGE_SIDE
from packrat_tasks.model.settings import Alpha, Effort
from packrat_tasks.pages.encode.fill_transparent import underpainted
from packrat_tasks.pages.encode.palette import encode_png8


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


def check_page(width: int, height: int, image: str) -> None:
    """Raise `BadArtError` unless a page of this size can be written in this type."""
    codec, longest = _NEEDS[image]
    if codec and not _can_write(codec):
        raise BadArtError(
            f"this build of Pillow cannot write {image}",
            "Install Pillow from its official wheel, or choose another `image`",
        )
    if max(width, height) > longest:
        raise BadArtError(
            f"the page is {width}x{height}, and {image} allows {longest} a side",
            f"Set `max_size` to {longest} or less, or choose another `image`",
        )


def encode_page(
    pixels: Image.Image,
    image: str,
    quality: int,
    dither: bool,
    effort: Effort,
    *,
    alpha: Alpha = "clear",
) -> bytes:
    """The file for an RGBA page that `check_page` admits. Raises `BadArtError` if a codec fails.

    Colour under alpha 0 would glow on a premultiplied page, so none is put there.
    """
    if image == "png8":
        return encode_png8(pixels, dither, effort, alpha)
    mark = XMP_MARK + PREMULTIPLIED_MARK * (alpha == "premultiply") + b'"/>'
    if image == "webp-lossless":
        method, work = _LOSSLESS_WEBP_WORK[effort]
        return _saved(
            pixels, "WEBP", xmp=mark, lossless=True, exact=True, method=method, quality=work
        )
    if image == "jpeg":
        return _as_jpeg(underpainted(pixels).convert("RGB"), quality, effort, mark)
    if alpha != "premultiply":
        pixels = underpainted(pixels)
    if image == "avif":
        return _as_avif(pixels, quality, effort, mark)
    # Without `exact`, libwebp would replace the colours under clear pixels with worse ones.
    return _saved(
        pixels, "WEBP", xmp=mark, quality=quality, method=_WEBP_METHODS[effort], exact=True
    )


def _as_avif(pixels: Image.Image, quality: int, effort: Effort, mark: bytes) -> bytes:
    return _saved(
        untied(pixels),
        "AVIF",
        xmp=mark,
        quality=quality,
        speed=_AVIF_SPEEDS[effort],
        subsampling="4:4:4",
        codec="aom",
        advanced={"alpha:lossless": "1", "color:tune": "psnr"},
        max_threads=1,  # Pillow's default is the core count, which changes the bytes
    )


def untied(pixels: Image.Image) -> Image.Image:
    """The page, with red moved by one wherever Y, Cb or Cr would lie halfway between two values.

    libavif finds those in floating point, and ARM and x86 round a half differently.
    """
    rows = np.array(pixels)
    for row in rows:
        red, green, blue, _ = row.T.astype(np.int32)
        luma = 299 * red + 587 * green + 114 * blue  # in thousandths, by BT.601
        cb, cr = 1000 * blue - luma, 1000 * red - luma  # in 1772nds, and in 1402nds
        row[:, 0] ^= (luma % 1000 == 500) | (cb % 1772 == 886) | (cr % 1402 == 701)
    return Image.fromarray(rows)


def _as_jpeg(pixels: Image.Image, quality: int, effort: Effort, mark: bytes) -> bytes:
    plain = _saved(pixels, "JPEG", xmp=mark, quality=quality, subsampling="4:4:4")
    # Pillow fails to optimise a file that outgrows both a byte for each pixel and the
    # process-wide `ImageFile.MAXBLOCK`, so one that comes near the first is left as it is.
    if effort == "fast" or len(plain) * 9 // 8 + 1024 > pixels.width * pixels.height:
        return plain
    tighter = (
        _saved(pixels, "JPEG", xmp=mark, quality=quality, subsampling="4:4:4", **{way: True})
        for way in (("optimize", "progressive") if effort == "best" else ("optimize",))
    )
    return min(tighter, key=len)


def _can_write(codec: str) -> bool:
    if not features.check(codec):
        return False
    if codec == "avif":  # It may have been built with only a decoder, or with another encoder.
        from PIL import _avif

        return bool(_avif.encoder_codec_available("aom"))
    return True


def _saved(pixels: Image.Image, container: str, **options: Any) -> bytes:
    file = io.BytesIO()
    try:
        pixels.save(file, container, **options)
    except (OSError, RuntimeError, ValueError) as error:  # Each codec raises another.
        raise BadArtError(
            f"the {container} encoder failed on a page of {pixels.width}x{pixels.height} ({error})",
            "Lower `max_size` or PACKRAT_JOBS, or choose another `image`",
        ) from error
    return file.getvalue()
