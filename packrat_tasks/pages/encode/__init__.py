"""The image types that pages are written in. Importing this table loads no imaging library."""

from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import NamedTuple

from packrat_tasks.cache.keys import toolchain
from packrat_tasks.model.limits import MAX_PAGE_SIDE

BLOCK = 4  # The types for the GPU store squares of this side, in 16 bytes each.
CONTAINERS = {  # those that can hold each encoding, the usual one first
    "astc": ("ktx", "ktx2"),
    "bc7": ("dds", "ktx", "ktx2"),
    "bc3": ("dds", "ktx", "ktx2"),
    "etc2": ("ktx", "ktx2"),
}


class Plugin(NamedTuple):
    code: str  # a hash of its version and its source
    encode: Callable[..., bytes]


class Encoder(NamedTuple):
    """An image type.

    Its `module` in this package has `encode(pixels, **options)`, which takes an RGBA page and
    gives the file's bytes, or raises BadArtError. `options` names the settings that it receives.
    They and the versions of its `libraries` go into the key of each page.

    A `banded` type has `encode_band`, `assemble` and `Band` instead, as `png.py` shows. Then an
    edit encodes only the rows that it touches.

    A type for the GPU has an `encoding` and a `container`, and is named for both: `bc7.dds`. Its
    pages are banded too, and their sides must be multiples of `BLOCK`.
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
    encoding: str | None = None
    container: str | None = None
    plugin: Plugin | None = None  # in place of a module

    def made_with(self) -> str:
        """What else decides its bytes. Only the atlases that use the type have it in their keys."""
        if self.encoding:
            from packrat_tasks.base.machine import machine

            library = "astc_encoder_py" if self.encoding == "astc" else "etcpak"
            return f"{machine()} {toolchain((library,))}"
        return self.plugin.code if self.plugin else ""

    def load(self) -> ModuleType:
        return import_module(f"{__name__}.{self.module}")

    def memory(self, width: int, height: int, mipmaps: bool = False) -> int:
        """The bytes that a page takes in a game. `mipmaps` counts only for a type that has them."""
        side = BLOCK if self.encoding else 1
        sizes = level_sizes(width, height, mipmaps and "mipmaps" in self.options)
        return sum(-(-w // side) * -(-h // side) for w, h in sizes) * side**2 * self.bytes_per_pixel


def level_sizes(width: int, height: int, mipmaps: bool) -> list[tuple[int, int]]:
    """The size of a page, and then that of each of its mipmaps."""
    count = max(width, height).bit_length() if mipmaps else 1
    return [(max(width >> level, 1), max(height >> level, 1)) for level in range(count)]


def _for_gpu(encoding: str, container: str) -> Encoder:
    return Encoder(
        "gpu.bands",
        f".{encoding}.{container}",
        "image/vnd-ms.dds" if container == "dds" else f"image/{container}",
        (*_EXACT, "mipmaps", "bottom_up"),
        bytes_per_pixel=1,
        banded=True,
        encoding=encoding,
        container=container,
    )


class _Table(dict[str, Encoder]):
    """It lists Packrat's own types, but answers for a plugin's too."""

    def __missing__(self, name: str) -> Encoder:
        from packrat_tasks.pages.encode import plugins

        return plugins.load(name)


_EXACT = ("effort", "alpha")
_LOSSY = ("effort", "alpha", "quality")
_WITH_ZLIB = ("numpy", "pillow", "zlib_ng")

ENCODERS = _Table({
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
})  # fmt: skip
ENCODERS |= {f"{e}.{c}": _for_gpu(e, c) for e, containers in CONTAINERS.items() for c in containers}


def find_encoder(name: str) -> Encoder | None:
    """The type of this name, be it Packrat's or a plugin's. A faulty plugin raises PackratError."""
    return ENCODERS[name] if name in ENCODERS or name in plugin_names() else None


def plugin_names() -> set[str]:
    """The types that installed plugins offer."""
    from packrat_tasks.pages.encode import plugins

    return plugins.installed()
