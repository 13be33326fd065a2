"""The image types that pages are written in. Importing this table loads no imaging library."""

from importlib import import_module
from types import ModuleType
from typing import NamedTuple

from packrat_tasks.model.limits import MAX_PAGE_SIDE


class Encoder(NamedTuple):
    """An image type.

    Its `module` in this package has `encode(pixels, **options)`, which takes an RGBA page and
    gives the file's bytes, or raises BadArtError. `options` names the settings that it receives.
    They and the versions of its `libraries` go into the key of each page.

    A `banded` type has `encode_band`, `assemble` and `Band` instead, as `png.py` shows. Then an
    edit encodes only the rows that it touches.
    """

    module: str
    extension: str
    media_type: str
    options: tuple[str, ...] = ()
    libraries: tuple[str, ...] = ("numpy", "pillow")
    longest_side: int = MAX_PAGE_SIDE
    bytes_per_pixel: int = 4  # in a game's memory
    lossless: bool = False
    has_alpha: bool = True
    banded: bool = False

    def load(self) -> ModuleType:
        return import_module(f"{__name__}.{self.module}")


_EXACT = ("effort", "alpha")
_LOSSY = ("effort", "alpha", "quality")
_WITH_ZLIB = ("numpy", "pillow", "zlib_ng")

ENCODERS = {
    "png": Encoder(
        "png", ".png", "image/png", (*_EXACT, "palette"), _WITH_ZLIB, lossless=True, banded=True
    ),
    "png8": Encoder("palette", ".png", "image/png", (*_EXACT, "dither"), _WITH_ZLIB),
    "webp": Encoder("webp", ".webp", "image/webp", _LOSSY, longest_side=16_383),
    "webp-lossless": Encoder(
        "webp_lossless", ".webp", "image/webp", _EXACT, longest_side=16_383, lossless=True
    ),
    # libavif's decoder refuses more pixels than this side squared.
    "avif": Encoder("avif", ".avif", "image/avif", _LOSSY, longest_side=16_384),
    "jpeg": Encoder("jpeg", ".jpg", "image/jpeg", _LOSSY, has_alpha=False),
}
